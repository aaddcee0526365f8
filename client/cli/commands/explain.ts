export interface ExplainOptions {
  json?: boolean;
}
export function explain(files: string[], options: ExplainOptions): number {
  throw new Error("unfinished" + files.length + options.json);
}
