// Runs inside the editor's TypeScript server. Where a job has no "stagelight" installed beside it, the
// import resolves to the types that the extension ships, as it resolves to the bundled engine in a run.
import path from "node:path";
import type ts from "typescript";

export default function createPlugin({ typescript }: { typescript: typeof ts }): ts.server.PluginModule {
  const bundled: ts.ResolvedModuleWithFailedLookupLocations = {
    resolvedModule: {
      resolvedFileName: typescript.server.toNormalizedPath(path.join(__dirname, "stagelight.d.ts")),
      extension: typescript.Extension.Dts,
      isExternalLibraryImport: true,
    },
  };

  return {
    create({ languageService, languageServiceHost: host }) {
      const resolve = host.resolveModuleNameLiterals?.bind(host);
      if (resolve) {
        host.resolveModuleNameLiterals = (literals, ...context) =>
          resolve(literals, ...context).map((resolution, index) =>
            literals[index]?.text === "stagelight" && !resolution.resolvedModule ? bundled : resolution,
          );
      }
      return languageService;
    },
  };
}
