import type { Split } from "../contract";
import { messageOf } from "../messages";
import { isSavedPart } from "../paths";
import type { TextFile } from "../text/file";
import { splitLines } from "../text/read";
import { DocumentScanner } from "./document";
import { mayHoldBigInteger, parseExactly } from "./parse";

const LINES_TO_JUDGE = 8;

/** The lines of JSON Lines, the items of one array, or objects that each take several lines. */
export function* readJson(file: TextFile, split: Split): Generator<unknown[]> {
  if (isSavedPart(file.path) || hasRecordPerLine(file)) yield* readJsonLines(file, split);
  else if (split.start === 0) yield* readDocument(file);
}

function* readJsonLines(file: TextFile, split: Split): Generator<unknown[]> {
  for (const { text, offset, isValid } of file.read(file.linesOf(split))) {
    if (!isValid) {
      file.reject(() => file.encodingError(file.lineAt(offset)));
      continue;
    }
    const parse: (line: string) => unknown = mayHoldBigInteger(text) ? parseExactly : JSON.parse;
    const records: unknown[] = [];
    splitLines(text).forEach((line, index) => {
      // This also drops the byte-order marks of files that were joined end to end.
      const json = line.trimStart();
      if (json === "") return;
      try {
        records.push(parse(json));
      } catch (error) {
        file.reject(() => notJson(file, file.lineAt(offset) + index, error));
      }
    });
    yield records;
  }
}

/** A document cannot be entered midway, since any bracket may be part of a string. */
function* readDocument(file: TextFile): Generator<unknown[]> {
  const scanner = new DocumentScanner(file);
  for (const piece of file.stream()) {
    const records: unknown[] = [];
    for (const { text, line } of scanner.scan(piece)) {
      try {
        records.push(parseExactly(text));
      } catch (error) {
        file.reject(() => notJson(file, line, error));
      }
    }
    yield records;
  }
  scanner.finish();
}

function hasRecordPerLine(file: TextFile): boolean {
  const [first = "", ...rest] = file
    .head()
    .trim()
    .split(/[\r\n]\s*/, LINES_TO_JUDGE);
  if (!/^[[{]/.test(first)) return true;
  if (rest.length === 0) {
    // A lone array is all the records, unless the file's name says that it is one record, such as a pair.
    const isNamedLines = /\.(jsonl|ndjson|jsonlines)(\.gz)?$/i.test(file.path);
    return first.startsWith("{") || (isNamedLines && !/^\[\s*[{\]]/.test(first));
  }
  if (isJson(first)) return true;
  // The first line is a broken record or starts a document, where a whole value needs a comma or bracket next.
  const isWhole = rest.map((line) => /^[[{]/.test(line) && isJson(line));
  if (rest.length < LINES_TO_JUDGE - 1) isWhole.push(first !== "[");
  return isWhole.some((whole, index) => whole && isWhole[index + 1]);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function notJson(file: TextFile, line: number, error: unknown): Error {
  const advice = 'Mend it, or leave such records out with { onMalformed: "skip" }.';
  const cause = messageOf(error).replace(/\s+/g, " ");
  return file.error(line, `the record is not valid JSON (${cause}). ${advice}`);
}
