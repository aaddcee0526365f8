// Wording that the driver and the workers share.

const KEEP_STATE =
  "State belongs in an accumulator, in `perWorker(() => …)`, or in a local variable of `mapPartitions`.";

export function lostWriteMessage(deed: string, advice?: string): string {
  const sentences = [
    `${deed}, but each worker has its own copy, so the change would be lost.`,
    advice,
    KEEP_STATE,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Compilers and our loader rename `this`, and turn imports into members of a module object. */
export function displayName(variable: string): string {
  if (/^_+this\d*$/.test(variable)) return "this";
  return isImportVariable(variable) ? "" : variable;
}

export function isImportVariable(name: string): boolean {
  return /^__vi(te_ssr)?_import_\d+__$|^import_\w+$/.test(name);
}
