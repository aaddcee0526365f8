// One file of TypeScript or JavaScript, to JavaScript that Node runs. Types are not checked.
import ts from "typescript";
import type { CompiledModule, CompileRequest } from "../compiled";
import { exportedNamesOf, exportedTypesOf } from "./exports";
import { formatOf, surveyModule } from "./format";
import { importsOf } from "./imports";
import { provideModuleGlobals } from "./module-globals";
import { checkOutput, checkSource } from "./syntax";
import { exposeThis } from "./this-arrows";

export function compile({ file, text, options, loadedBy }: CompileRequest): CompiledModule {
  // A script without an extension is read as TypeScript.
  const fileName = /\.[cm]?[jt]sx?$/.test(file) ? file : `${file}.ts`;
  const source = ts.createSourceFile(fileName, text, ts.ScriptTarget.Latest, true);
  const survey = surveyModule(source);
  const format = formatOf(source, survey, loadedBy);

  const { outputText, diagnostics = [] } = ts.transpileModule(text, {
    // The compiler would go by the extension, and make an ES module of a ".mts" that is required.
    fileName,
    reportDiagnostics: true,
    compilerOptions: compilerOptionsFor(format, options, fileName),
    transformers: { before: [exposeThis], after: [provideModuleGlobals(format, survey)] },
  });
  checkSource(diagnostics, file);
  const output = checkOutput(outputText, format, file);

  return {
    format,
    code: outputText,
    imports: importsOf(source, file),
    exportedNames: format === "commonjs" ? exportedNamesOf(output) : [],
    exportedTypes: exportedTypesOf(source),
  };
}

function compilerOptionsFor(
  format: CompiledModule["format"],
  options: CompileRequest["options"],
  fileName: string,
): ts.CompilerOptions {
  const project = ts.convertCompilerOptionsFromJson(options, ".").options;
  const isJavaScript = /jsx?$/.test(fileName);
  return {
    ...project,
    // Node 20 runs ES2022 as it is. Decorators and `using` are later, and so are rewritten.
    target: ts.ScriptTarget.ES2022,
    module: format === "module" ? ts.ModuleKind.Preserve : ts.ModuleKind.CommonJS,
    moduleDetection: format === "module" ? ts.ModuleDetectionKind.Force : ts.ModuleDetectionKind.Legacy,
    jsx: project.jsx === ts.JsxEmit.React ? project.jsx : ts.JsxEmit.ReactJSX,
    inlineSourceMap: true,
    // JavaScript must mean what it means to Node.
    ...(isJavaScript && { alwaysStrict: false, useDefineForClassFields: true }),
  };
}
