import { unescape } from "node:querystring";
import type { FileStatus, FolderFields } from "../contract";

const NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";

/**
 * The fields of each file in a table that Spark, Hive or pandas has partitioned: such a column is stored only
 * in the names of folders below `root`, as in `year=2024`. It is a number if all its values are whole numbers.
 */
export function folderFieldsOf(root: string, files: readonly FileStatus[]): FolderFields[] {
  const fieldsByFile = files.map(({ path }) => {
    const below = path.startsWith(`${root}/`) ? path.slice(root.length) : "";
    return Array.from(below.matchAll(/\/([^/=]+)=([^/]*)(?=\/)/g), ([, name = "", text = ""]) => ({
      name: unescape(name),
      text: text === NULL_VALUE ? null : unescape(text),
    }));
  });
  const words = fieldsByFile
    .flat()
    .filter(({ text }) => text !== null && !/^(0|-?[1-9]\d{0,14})$/.test(text));
  const textual = new Set(words.map((field) => field.name));
  return fieldsByFile.map((fields) =>
    Object.fromEntries(
      fields.map(({ name, text }) => [name, text === null || textual.has(name) ? text : Number(text)]),
    ),
  );
}
