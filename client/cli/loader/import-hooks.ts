// What `import` does in a job.
import type { LoadFnOutput, ResolveFnOutput } from "node:module";
import { fileURLToPath } from "node:url";
import { adapterSource, requiringSource } from "./facades";
import { ImportRequest } from "./import-request";
import { compiledModule } from "./modules";
import type { Program } from "./program";

interface HookContext {
  readonly conditions?: Iterable<string>;
  readonly parentURL?: string;
}

/** The argument of `module.registerHooks`. */
export interface SynchronousHooks {
  resolve(specifier: string, context: HookContext, next: (id: string) => ResolveFnOutput): ResolveFnOutput;
  load(url: string, context: HookContext, next: (url: string) => LoadFnOutput): LoadFnOutput;
}

export class ImportHooks {
  constructor(private readonly program: Program) {}

  request(specifier: string, parentUrl: string | undefined): ImportRequest {
    return new ImportRequest(specifier, parentUrl, this.program);
  }

  /** `undefined` leaves the module to Node. */
  load(url: string): LoadFnOutput | undefined {
    const source = url.startsWith("file:")
      ? (adapterSource(url) ?? this.sourceOf(fileURLToPath(url)))
      : undefined;
    return source === undefined ? undefined : { format: "module", source, shortCircuit: true };
  }

  /** These hooks are also called for `require`, which has its own. */
  synchronous(): SynchronousHooks {
    const isRequire = ({ conditions = [] }: HookContext): boolean => [...conditions].includes("require");
    return {
      resolve: (specifier, context, next) => {
        if (isRequire(context)) return next(specifier);
        const request = this.request(specifier, context.parentURL);
        let resolved: ResolveFnOutput;
        try {
          resolved = next(request.specifier);
        } catch (error) {
          resolved = next(request.recover(error));
        }
        return request.adapt(resolved);
      },
      load: (url, context, next) => (isRequire(context) ? undefined : this.load(url)) ?? next(url),
    };
  }

  private sourceOf(file: string): string | undefined {
    if (file.endsWith(".json")) return requiringSource(file, [], false);
    const compiled = compiledModule(file, "import", this.program);
    if (compiled?.format !== "commonjs") return compiled?.code;
    return requiringSource(file, compiled.exportedNames, file === this.program.entry);
  }
}
