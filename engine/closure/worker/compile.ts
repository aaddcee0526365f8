// This file compiles one function inside another whose parameters are its variables. V8 treats a parameter that
// nothing assigns as a constant, so the function runs as fast as it did where it was written.
import { types } from "node:util";
import { runInThisContext } from "node:vm";
import { ACCESSORS, accessorSource, type Code } from "../graph";
import { HOOKS, MEMOISER, type Monitor } from "../monitor/monitor";
import { isObject, nameOf, ownValue, type AnyFunction } from "../values";
import { noteVariables } from "./constants";

export type Accessors = ReadonlyMap<string, readonly [read: () => unknown, write: (value: unknown) => void]>;

export interface Compilation {
  readonly code: Code;
  readonly name: string;
  readonly values: ReadonlyMap<string, unknown>;
  /** The variables that must be read or set from outside. */
  readonly exposed: readonly string[];
  readonly self?: unknown;
}

export function compile(
  { code, name, values, exposed, self }: Compilation,
  monitor: Monitor,
): {
  fn: AnyFunction;
  accessors: Accessors;
} {
  const dates = [...values.keys()].filter((name) => isPlainDate(values.get(name)) && !exposed.includes(name));
  const memoisers = [...values.keys()].filter((name) => isMemoiser(values.get(name)));
  const { expression, hooks, attach } = monitor.instrument(code.expression, code.filename, {
    dates,
    memoisers,
  });
  const prologue = [
    code.strict ? '"use strict";' : "",
    ...exposed.map((variable) => accessorSource(variable, variable)),
  ];
  const epilogue = code.sourceMapUrl ? `\n//# sourceMappingURL=${code.sourceMapUrl}` : "";
  const parameters = [ACCESSORS, HOOKS, ...values.keys()].join(", ");
  const source = `(function (${parameters}) { ${prologue.join(" ")} return ${expression}; })${epilogue}`;
  // A debugger holds a script until its breakpoints are set. What `compileFunction` makes, it cannot hold.
  const enclosing = runInThisContext(source, { filename: code.filename }) as AnyFunction;
  const accessors: Accessors = new Map();
  const fn = enclosing.call(self, accessors, hooks, ...values.values()) as AnyFunction;
  noteVariables(fn, values, exposed);
  if (nameOf(fn) !== name) Object.defineProperty(fn, "name", { value: name, configurable: true });
  attach(fn, (variable) =>
    variable === "this" ? self : (accessors.get(variable)?.[0]() ?? values.get(variable)),
  );
  return { fn, accessors };
}

/** A compiler may leave a default import in a module's object. */
function isMemoiser(value: unknown): boolean {
  if (!isObject(value) || types.isProxy(value)) return false;
  const fn = typeof value === "function" ? value : ownValue(value, "default");
  return typeof fn === "function" && MEMOISER.test(nameOf(fn));
}

function isPlainDate(value: unknown): boolean {
  return (
    types.isDate(value) &&
    Object.getPrototypeOf(value) === Date.prototype &&
    Reflect.ownKeys(value).length === 0
  );
}
