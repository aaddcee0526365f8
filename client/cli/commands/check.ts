export interface CheckOptions {
  json?: boolean;
}
export function check(files: string[], options: CheckOptions): number {
  throw new Error("unfinished" + files.length + options.json);
}
