export type * from "./contract";
export type * from "./options";
export { checkReadSpec, checkWriteSpec } from "./check";
export { assertUnchanged } from "./input";
export { localFileSystem } from "./local";
export { beginOutput } from "./output";
export { readSplits } from "./read";
export { planSplits } from "./splits";
export { openPart } from "./write";
