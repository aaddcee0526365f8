import type { FileSystem, WritableFile } from "./contract";

/** A new file that knows its size, and that may be closed more than once. */
export class PartFile implements WritableFile {
  size = 0;
  private readonly file: WritableFile;
  private isOpen = true;

  constructor(fs: FileSystem, path: string) {
    this.file = fs.create(path);
  }

  write(bytes: Uint8Array): void {
    this.file.write(bytes);
    this.size += bytes.length;
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.file.close();
  }
}
