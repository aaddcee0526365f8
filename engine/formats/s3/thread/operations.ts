// This file has the operations that the engine asks of S3. Each can be repeated, since an answer may get lost.
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListMultipartUploadsCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  UploadPartCommand,
  type _Object,
  type ListObjectsV2Output,
  type ListObjectsV2Request,
} from "@aws-sdk/client-s3";
import type { FileStatus } from "../../contract";
import { locate } from "../location";
import { isImpossibleKey, statusOf } from "./failures";
import { fillWithRange } from "./read-range";
import { send } from "./send";

const [FORBIDDEN, NOT_FOUND, PRECONDITION_FAILED] = [403, 404, 412];

/** The empty objects with which consoles and Hadoop stand for a folder. */
const FOLDER_MARKER = /(\/|_\$folder\$)$/;

/** By path, the function that stops renewing it. */
const renewals = new Map<string, () => Promise<unknown>>();

/** A folder is a prefix that some key has. */
async function stat(path: string): Promise<FileStatus | undefined> {
  const isTop = locate(path).Key === "";
  const [file, below] = await Promise.allSettled([
    isTop ? undefined : statObject(path),
    listPage(path, { Prefix: prefixOf(path), MaxKeys: 1 }),
  ]);
  // One who may read an object need not be allowed to list.
  if (file.status === "fulfilled" && file.value?.size) return file.value;
  if (below.status === "rejected" && isImpossibleKey(below.reason)) return undefined;
  if (below.status === "rejected") throw below.reason;
  if (isTop || below.value.Contents?.length) return folderStatus(path);
  if (file.status === "rejected") throw file.reason;
  return file.value;
}

async function statObject(path: string): Promise<FileStatus | undefined> {
  try {
    const head = await send(path, (s3, at) => s3.send(new HeadObjectCommand(at)));
    return fileStatus(path, { ...head, Size: head.ContentLength });
  } catch (error) {
    if (statusOf(error) === NOT_FOUND) return undefined;
    // This answer has no body to say why, and it also stands for a missing key under some policies.
    if (statusOf(error) !== FORBIDDEN) throw error;
    const { Key } = locate(path);
    const [first] = (await listPage(path, { Prefix: Key, MaxKeys: 1 })).Contents ?? [];
    return first?.Key === Key ? fileStatus(path, first) : undefined;
  }
}

/** The files and folders in a folder, or else the files at any depth below it. */
async function list(folder: string, depth: "shallow" | "deep"): Promise<FileStatus[]> {
  const top = `s3://${locate(folder).Bucket}/`;
  const query = { Prefix: prefixOf(folder), Delimiter: depth === "shallow" ? "/" : undefined };
  const entries: FileStatus[] = [];
  let page: ListObjectsV2Output | undefined;
  do {
    page = await listPage(folder, { ...query, ContinuationToken: page?.NextContinuationToken });
    for (const object of page.Contents ?? [])
      if (!FOLDER_MARKER.test(object.Key!)) entries.push(fileStatus(top + object.Key!, object));
    // No path can name the folder of keys that start with a slash.
    for (const { Prefix } of page.CommonPrefixes ?? [])
      if (Prefix !== "/") entries.push(folderStatus(top + Prefix!.slice(0, -1)));
  } while (page.IsTruncated);
  return entries;
}

/** Fills a shared buffer, and returns how far: not at all if the object no longer has that version. */
async function readRange(path: string, version: string, start: number, target: Uint8Array): Promise<number> {
  return (await unless([NOT_FOUND, PRECONDITION_FAILED], fillWithRange(path, version, start, target))) ?? 0;
}

/** Returns `undefined` if there is no such object. */
async function readText(path: string): Promise<{ text: string; version: string } | undefined> {
  const reading = send(path, async (s3, at) => {
    const { Body, ETag } = await s3.send(new GetObjectCommand(at));
    return { text: await Body!.transformToString(), version: ETag! };
  });
  try {
    return await unless([NOT_FOUND], reading);
  } catch (error) {
    // Those who may not list the whole bucket are told "forbidden" of a missing key too.
    const isMissing = statusOf(error) === FORBIDDEN && !(await unless([FORBIDDEN], statObject(path)));
    if (isMissing) return undefined;
    throw error;
  }
}

async function writeText(path: string, text: string): Promise<void> {
  await send(path, (s3, at) => s3.send(new PutObjectCommand({ ...at, Body: Buffer.from(text) })));
}

/** Writes only if the object still has that version or, without one, is still missing. Returns the new version. */
async function replaceText(path: string, text: string, version?: string): Promise<string | undefined> {
  const condition = version ? { IfMatch: version } : { IfNoneMatch: "*" };
  const writing = send(path, (s3, at) =>
    s3.send(new PutObjectCommand({ ...at, ...condition, Body: Buffer.from(text) })),
  );
  const written = await unless([NOT_FOUND, PRECONDITION_FAILED], writing);
  if (written) return written.ETag;
  // It may have been our own earlier attempt that changed the version.
  const current = await readText(path);
  return current?.text === text ? current.version : undefined;
}

/** Writes an empty object, and writes it again at intervals until it is removed or this thread ends. */
async function keepRenewing(path: string, intervalMs: number): Promise<void> {
  await writeText(path, "");
  let writing: Promise<unknown> = Promise.resolve();
  const renew = (): void => void (writing = Promise.allSettled([writing, writeText(path, "")]));
  const timer = setInterval(renew, intervalMs);
  renewals.set(path, () => (clearInterval(timer), writing));
}

/** Waits for a write that is under way, which would else bring the object back after its removal. */
async function stopRenewing(path: string): Promise<void> {
  await renewals.get(path)?.();
  renewals.delete(path);
}

async function remove(path: string): Promise<void> {
  await send(path, (s3, at) => s3.send(new DeleteObjectCommand(at)));
}

async function startUpload(path: string): Promise<string> {
  return (await send(path, (s3, at) => s3.send(new CreateMultipartUploadCommand(at)))).UploadId!;
}

/** Returns the piece's ETag. */
async function uploadPiece(
  path: string,
  UploadId: string,
  PartNumber: number,
  Body: Uint8Array,
): Promise<string> {
  const request = { UploadId, PartNumber, Body };
  return (await send(path, (s3, at) => s3.send(new UploadPartCommand({ ...at, ...request })))).ETag!;
}

/** Makes the object appear. Only this upload's save may write to its key. */
async function completeUpload(path: string, UploadId: string, tags: readonly string[]): Promise<void> {
  const Parts = tags.map((ETag, index) => ({ ETag, PartNumber: index + 1 }));
  const request = { UploadId, MultipartUpload: { Parts } };
  try {
    await send(path, (s3, at) => s3.send(new CompleteMultipartUploadCommand({ ...at, ...request })));
  } catch (error) {
    const wasCompletedEarlier = statusOf(error) === NOT_FOUND && (await statObject(path));
    if (!wasCompletedEarlier) throw error;
  }
}

/** Aborts the open uploads of one key. MinIO cannot list those of a whole prefix. */
async function abortUploads(path: string): Promise<void> {
  const { Uploads = [] } = await send(path, (s3, { Bucket, Key }) =>
    s3.send(new ListMultipartUploadsCommand({ Bucket, Prefix: Key })),
  );
  for (const { UploadId } of Uploads) {
    const aborting = send(path, (s3, at) => s3.send(new AbortMultipartUploadCommand({ ...at, UploadId })));
    await unless([NOT_FOUND], aborting);
  }
}

export const operations = {
  ...{ stat, list, readRange, readText, writeText, replaceText, keepRenewing, stopRenewing, remove },
  ...{ startUpload, uploadPiece, completeUpload, abortUploads },
};

function listPage(path: string, query: Partial<ListObjectsV2Request>): Promise<ListObjectsV2Output> {
  return send(path, (s3, { Bucket }) => s3.send(new ListObjectsV2Command({ Bucket, ...query })));
}

function prefixOf(folder: string): string {
  const { Key } = locate(folder);
  return Key && `${Key}/`;
}

function fileStatus(path: string, { Size, LastModified, ETag }: _Object): FileStatus {
  return { path, isFolder: false, size: Size!, modified: LastModified!.getTime(), version: ETag! };
}

function folderStatus(path: string): FileStatus {
  return { path, isFolder: true, size: 0, modified: 0 };
}

async function unless<T>(
  statuses: readonly (number | undefined)[],
  request: Promise<T>,
): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes(statusOf(error))) return undefined;
    throw error;
  }
}
