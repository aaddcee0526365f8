// The bundler gathers imported styles into panel.css.
declare module "*.css";
