import type { Split } from "../contract";
import type { TextFile } from "./file";

export function* readLines(file: TextFile, split: Split): Generator<string[]> {
  for (const { text, offset, isValid } of file.read(file.linesOf(split))) {
    if (isValid) yield splitLines(text);
    else file.reject(() => file.encodingError(file.lineAt(offset)));
  }
}

/** The lines of a text, without their ends. */
export function splitLines(text: string): string[] {
  const lines = (text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text).split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function countLineEnds(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}
