// This file lists folders on S3 as they were at one moment between commits. A listing takes many requests, so it is
// made again if a journal changed meanwhile.
import { PermanentError } from "../../support/errors";
import type { FileStatus, FileSystem } from "../contract";
import { isGlob } from "../listing/glob";
import { isFieldFolder, isWithin, nameOf, parentOf, SUCCESS_FILE } from "../paths";
import { routedFileSystem } from "../routing";
import { s3FileSystem } from "./file-system";
import { bookkeepingOf, startReadingJournal, uncommittedIn, type Journal } from "./journal";
import { request, requestEach, startRequest, type Pending } from "./requests";

const MAX_ATTEMPTS = 10;

/** By folder. One that is left out is taken to have no journal. */
type Journals = ReadonlyMap<string, Journal | undefined>;

/** Calls `list`, perhaps several times, with a file system that shows only committed files. */
export function withSnapshot<T>(fs: FileSystem, paths: readonly string[], list: (fs: FileSystem) => T): T {
  const onS3 = paths.filter((path) => fs.isOnS3?.(path));
  if (onS3.length === 0) return list(fs);
  let before = readJournals(onS3.map(withoutWildcards));
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const snapshot = new ListingSnapshot(before, new Set(onS3.filter((path) => !isGlob(path))));
    const outcome = settle(() =>
      list(routedFileSystem((path) => (fs.isOnS3?.(path) ? snapshot.fileSystem : fs))),
    );
    const after = readJournals(snapshot.visitedFolders);
    // No journal is ever removed or has the same content twice, so an equal one has not changed in between.
    if ([...after].every(([folder, journal]) => journal?.eTag === before.get(folder)?.eTag)) return outcome();
    before = new Map([...before, ...after]);
  }
  throw new PermanentError(`Saves kept changing ${onS3.join(", ")} while it was listed. Try again.`);
}

/** Remembers what S3 has answered, and leaves out the files that the journals rule out. */
class ListingSnapshot {
  readonly visitedFolders = new Set<string>();
  readonly fileSystem: FileSystem = {
    ...s3FileSystem,
    stat: (path) => this.stat(path),
    list: (folder) => [...this.entriesOf(folder).values()],
    expectListing: (folders) => this.fetch(folders),
  };
  private readonly requests = new Map<string, Pending<FileStatus[]>>();
  private readonly listings = new Map<string, Map<string, FileStatus>>();
  private readonly statuses = new Map<string, FileStatus | undefined>();
  private readonly exclusions: ((path: string) => boolean)[] = [];

  /** `inputs` are the paths that will be listed if they turn out to be folders. */
  constructor(
    private readonly journals: Journals,
    private readonly inputs: ReadonlySet<string>,
  ) {
    for (const [folder, journal] of journals) {
      if (!journal || journal.step === "done") continue;
      const isUncommitted = uncommittedIn(folder, journal);
      this.exclusions.push((path) => isWithin(path, folder) && isUncommitted(path));
    }
  }

  private stat(path: string): FileStatus | undefined {
    if (nameOf(path) === SUCCESS_FILE && this.awaitsSuccess(parentOf(path)))
      return { path, isFolder: false, size: 0, modified: 0 };
    const siblings = parentOf(path) === path ? undefined : this.listings.get(parentOf(path));
    if (siblings) return siblings.get(path);
    // Asking both at once saves a round trip.
    if (this.inputs.has(path)) this.startListing(path);
    if (!this.statuses.has(path)) this.statuses.set(path, request("stat", path));
    const status = this.statuses.get(path);
    return status && this.counts(status) ? status : undefined;
  }

  /** Other tools are warned off by a missing `_SUCCESS` during a commit, but what we show is whole. */
  private awaitsSuccess(folder: string): boolean {
    const journal = this.journals.get(folder);
    return journal?.step === "removing" || journal?.hadSuccess === true;
  }

  private entriesOf(folder: string): Map<string, FileStatus> {
    this.fetch([folder]);
    return this.listings.get(folder)!;
  }

  private fetch(folders: readonly string[]): void {
    const unknown = folders.filter((folder) => !this.listings.has(folder));
    requestEach(unknown, (folder) => this.startListing(folder)).forEach((entries, index) => {
      const folder = unknown[index]!;
      const counted = entries.filter((entry) => entry.path !== bookkeepingOf(folder) && this.counts(entry));
      // An object may have the name of a folder. The folder comes later, and takes its place.
      counted.sort((a, b) => Number(a.isFolder) - Number(b.isFolder));
      this.listings.set(folder, new Map(counted.map((entry) => [entry.path, entry])));
      this.visitedFolders.add(folder);
    });
  }

  private startListing(folder: string): Pending<FileStatus[]> {
    if (!this.requests.has(folder)) this.requests.set(folder, startRequest("list", folder, "shallow"));
    return this.requests.get(folder)!;
  }

  private counts({ path }: FileStatus): boolean {
    return !this.exclusions.some((excludes) => excludes(path));
  }
}

/** The journals that can speak of these folders: their own, and those of the tables that they are partitions of. */
function readJournals(folders: Iterable<string>): Journals {
  const outputs = new Set(folders);
  for (const folder of outputs) if (isFieldFolder(folder)) outputs.add(parentOf(folder));
  const journals = requestEach(outputs, startReadingJournal);
  return new Map(Array.from(outputs, (folder, index) => [folder, journals[index]]));
}

function withoutWildcards(path: string): string {
  return isGlob(path) ? withoutWildcards(parentOf(path)) : path;
}

/** Runs a function now, and gives its result or throws its error later. */
function settle<T>(run: () => T): () => T {
  try {
    const result = run();
    return () => result;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}
