// Before Node 22.15, hooks for `import` can only be asynchronous, on a thread of their own.
import type { InitializeHook, LoadHook, ResolveFnOutput, ResolveHook } from "node:module";
import { ImportHooks } from "./import-hooks";
import type { Program } from "./program";

let hooks: ImportHooks;

export const initialize: InitializeHook<Program> = (program) => {
  hooks = new ImportHooks(program);
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  const request = hooks.request(specifier, context.parentURL);
  let resolved: ResolveFnOutput;
  try {
    resolved = await next(request.specifier);
  } catch (error) {
    resolved = await next(request.recover(error));
  }
  return request.adapt(resolved);
};

export const load: LoadHook = (url, _context, next) => hooks.load(url) ?? next(url);
