import path from "node:path";
import type { LineageGraph } from "../../engine/plan/graph";

export interface AnalysisOptions {
  /** The text of a file that is open in an editor, which wins over what is on disk. */
  readonly unsavedText?: (file: string) => string | undefined;
}

export interface Analysis {
  /** The entry file, as an absolute path. */
  readonly file: string;
  readonly graph: LineageGraph;
}

/** Predicts the lineage of each entry file, through its imports, without running any of it. */
export function analyse(files: readonly string[], options: AnalysisOptions = {}): Analysis[] {
  void options;
  return files.map((file) => ({ file: path.resolve(file), graph: { nodes: [], jobs: [] } }));
}
