// A glance at a file's text, cheap enough for every keystroke in every project. The server has the last word.
import { ACTIONS, OPERATORS, SOURCES } from "../../engine/plan/operators";

const LIBRARY_IMPORT = /\b(?:from|import|require)\s*\(?\s*["']stagelight["']/;
const LOCAL_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'][.#]/;

const telltales = Object.keys({ ...OPERATORS, ...ACTIONS, ...SOURCES }).filter(
  (name) => !(name in Array.prototype || name in Math),
);
const RDD_CALL = new RegExp(`\\.(?:${telltales.join("|")})\\s*[(<]`);

export function importsLibrary(text: string): boolean {
  return LIBRARY_IMPORT.test(text);
}

/** A file may also get its `Context` or its RDDs from another file of the project. */
export function mayUseRdds(text: string): boolean {
  return importsLibrary(text) || (LOCAL_IMPORT.test(text) && RDD_CALL.test(text));
}
