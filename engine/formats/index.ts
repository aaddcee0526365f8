// This file lists what the rest of the engine may use of the file formats.
export type * from "./contract";
export type * from "./options";
export type * from "./read-spec";
export type * from "./write-spec";
export { checkReadSpec, checkWriteSpec } from "./check";
export { assertUnchanged } from "./input";
export { assertOutsideInput, readsOutput, resolvePathList } from "./listing/files";
export { localFileSystem } from "./local";
export { beginOutput } from "./commit/output";
export { PartitionFolders } from "./partition-layout";
export { absentFromAll } from "./names";
export { newPartPath } from "./part-file";
export { readSplits } from "./read";
export { localAndS3FileSystem } from "./s3/file-system";
export { prepareForS3 } from "./s3/requests";
export { UploadSpool } from "./s3/upload";
export { planSplits } from "./listing/splits";
export { addsToTable, extensionOf, loadPartOpener } from "./write";
