import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Site } from "../../../engine/plan/graph";
import { isStagelight, type Program } from "../loader/program";

/** `at name (file:1:2)` or `at file:1:2`. A file's name may hold brackets too. */
const FRAME = /^\s+at (?:async )?(?:(?!file:|\/|\w:\\)(.+?) \()?(.+):(\d+):(\d+)\)?$/;

export interface Frame {
  readonly name?: string;
  readonly site: Site;
}

/** The frames of an error's stack, without those of Node and of Stagelight. */
export function framesOf(thrown: unknown, program: Program): Frame[] {
  const stack = (thrown as Partial<Error> | null | undefined)?.stack;
  if (typeof stack !== "string") return [];
  return stack.split("\n").flatMap((text) => {
    const [, name, place = "", line, column] = FRAME.exec(text) ?? [];
    const file = place.startsWith("file:") ? fileURLToPath(place) : place;
    if (!path.isAbsolute(file) || isStagelight(file, program)) return [];
    const site = { file, line: Number(line), column: Number(column) };
    return [name?.endsWith("<anonymous>") ? { site } : { name, site }];
  });
}
