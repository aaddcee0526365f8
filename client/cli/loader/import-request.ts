import { createRequire, isBuiltin, type ResolveFnOutput } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Import } from "./compiled";
import { adapterUrl, isAdapterUrl } from "./facades";
import { compiledModule, exportsType } from "./modules";
import { isSource, type Program } from "./program";
import { isModuleForNode } from "./project";
import { findFile, findSource } from "./resolve";

/** One `import`, on its way through Node's resolver: what to ask, what to try next, and what to load. */
export class ImportRequest {
  /** What to ask Node for. */
  readonly specifier: string;
  /** Set only if the import stands in one of the user's files. */
  private readonly importer: string | undefined;

  constructor(
    private readonly written: string,
    parentUrl: string | undefined,
    private readonly program: Program,
  ) {
    const parent = parentUrl?.startsWith("file:") && !isAdapterUrl(parentUrl) && fileURLToPath(parentUrl);
    this.importer = parent && isSource(parent, program) ? parent : undefined;
    const file =
      written === "stagelight" ? program.library.import : this.importer && findSource(written, this.importer);
    this.specifier = file ? pathToFileURL(file).href : written;
  }

  /** Finds what only TypeScript or `require` would, such as `lodash/chunk`, or throws the error again. */
  recover(error: unknown): string {
    if (!this.importer) throw error;
    const { url } = error as { url?: string };
    const file = this.requiredFile() ?? (url && findFile(fileURLToPath(url), this.importer));
    if (file) return pathToFileURL(file).href;
    throw Object.assign(error as Error, { site: this.statement()?.site });
  }

  /** Puts an adapter before a module that may lack, as an ES module, names that TypeScript lets one import. */
  adapt(resolved: ResolveFnOutput): ResolveFnOutput {
    const statement = this.statement();
    if (!statement || !resolved.url.startsWith("file:")) return resolved;
    const file = fileURLToPath(resolved.url);
    const compiled = compiledModule(file, "import", this.program);
    const { names, reexported } = statement;

    let supplied = names;
    if (compiled?.format === "module") {
      supplied = reexported.filter((name) => exportsType(file, name, this.program));
    } else if (!compiled && resolved.format === "module") {
      supplied = reexported;
    }
    if (supplied.length === 0) return resolved;

    const url = adapterUrl(resolved.url, {
      supplied,
      forwardsDefault: names.includes("default") && !supplied.includes("default"),
      unwrapsDefault: supplied.includes("default") && !isModuleForNode(this.importer!),
    });
    return { url, format: "module", shortCircuit: true };
  }

  private statement(): Import | undefined {
    if (!this.importer || isBuiltin(this.written)) return undefined;
    const imports = compiledModule(this.importer, "import", this.program)?.imports;
    return imports?.find(({ specifier }) => specifier === this.written);
  }

  private requiredFile(): string | undefined {
    try {
      return createRequire(this.importer!).resolve(this.written);
    } catch {
      return undefined;
    }
  }
}
