// Paths here are absolute and use `/`. They may start with a scheme, which `node:path` would damage.

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Keeps the slash of a root, such as `/`, `C:/` or `hdfs://host/`. A root is its own parent. */
export function parentOf(path: string): string {
  const parent = path.slice(0, path.lastIndexOf("/") + 1);
  return /^(\w+:(\/\/[^/]*)?)?\/$/.test(parent) ? parent : parent.slice(0, -1);
}

export function childOf(folder: string, name: string): string {
  return folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

export function isGzip(path: string): boolean {
  return /\.gz(ip)?$/i.test(path);
}

/** Whether a save named this file. If so, it has no title or totals, and each line of JSON is one record. */
export function isSavedPart(path: string): boolean {
  return /\/part-\d{5,}[^/]*$/.test(path);
}
