// This file gives a snapshot a digest that is the same in every run, or says why its results cannot be reused. The
// snapshot's own digest will not do: it depends on comments, on line numbers and on what else the run has captured.
import type { Shipped } from "../closure/contract";
import { digestOf } from "../closure/digest";
import { ACCESSORS, decode, encode, graphsIn, isLink, PARENT } from "../closure/graph";
import type { Address, Code, Graph, Node } from "../closure/graph";
import { descendants, Tree } from "../closure/syntax/tree";
import { isObject, remember } from "../closure/values";
import { doubtAboutEngineExport, doubtAboutGlobal, doubtAboutNodeModule, type Doubt } from "./built-ins";
import { digestOfSyntax, doubtAboutCode, pathsFrom, UNREADABLE } from "./code";
import { doubtAboutState, type Packages } from "./packages";

export interface SnapshotIdentity {
  readonly digest: string;
  readonly doubt: Doubt | undefined;
  /** The objects that the driver has numbered, such as `accumulator 3`, in order. The digest leaves their numbers out. */
  readonly numbered: readonly string[];
  readonly classes: readonly number[];
  /** For the snapshot of a class that a package exports: where it does. */
  readonly classAddress: string | undefined;
  /** Whether none of its functions has variables, or a `this`, from outside. */
  readonly isSelfContained: boolean;
  /** Whether it may change an object that is not plainly its own, be that a record or something that it captured. */
  readonly mayWrite: boolean;
}

export class Snapshots {
  private readonly identities = new WeakMap<Shipped, SnapshotIdentity>();

  constructor(private readonly packages: Packages) {}

  identify(shipped: Shipped): SnapshotIdentity {
    return remember(this.identities, shipped, () => new Normaliser(this.packages).identify(shipped.bytes));
  }
}

type Writable<T> = { -readonly [Field in keyof T]: T[Field] };

/** Rewrites its own copy of one snapshot's graphs, taking out whatever differs between runs without meaning anything. */
class Normaliser {
  private doubt: Doubt | undefined;
  private classAddress: string | undefined;
  private isSelfContained = true;
  private mayWrite = false;
  private readonly numbered: string[] = [];
  private readonly classes: number[] = [];
  /** Digests of what the graphs only name, and of the variables that were read late. */
  private readonly parts: unknown[] = [];

  constructor(private readonly packages: Packages) {}

  identify(bytes: Uint8Array): SnapshotIdentity {
    try {
      this.add(bytes);
    } catch {
      // Code may be nested too deeply to walk. That is no reason to fail a job that a fresh run would finish.
      this.doubt ??= UNREADABLE;
      this.parts.push(digestOf(bytes));
    }
    const { doubt, numbered, classes, classAddress, isSelfContained, mayWrite } = this;
    return {
      digest: digestOf(JSON.stringify(this.parts)),
      doubt,
      numbered,
      classes,
      classAddress,
      isSelfContained,
      mayWrite,
    };
  }

  private add(bytes: Uint8Array): void {
    const content = decode(bytes);
    if ("late" in content) {
      this.parts.push([...content.late.keys()]);
      for (const part of [content.original, ...content.late.values()]) this.add(part);
    } else {
      for (const graph of graphsIn(content)) this.normalise(graph);
      this.parts.push(digestOf(encode(content)));
    }
  }

  private normalise(graph: Graph): void {
    const { nodes, markers, memos, patches, bindings, setUp, definition } = graph;
    for (const [at, node] of nodes.entries())
      if (node.kind === "export") this.addExport(node.address, graph, at);
    for (const node of nodes) this.normaliseNode(node);
    for (const marker of markers) this.takeNumber("marker", marker);
    // Which memo an object is matters only to the comparison of what workers compute.
    memos.length = 0;
    for (const each of [...patches, ...bindings]) (each as Writable<typeof each>).digest = "";
    if (definition?.imported)
      this.classAddress = JSON.stringify(
        definition.head.nodes.map((node) => node.kind === "export" && node.address),
      );
    if (definition?.code) this.normaliseCode(definition.code, definition.variables);
    const [statement] = setUp?.statements ?? [];
    if (statement) this.doubt ??= `uses the package ${statement.name}, which the program has set up`;
  }

  private normaliseNode(node: Node): void {
    switch (node.kind) {
      case "function":
        this.isSelfContained &&= node.variables.length === 0 && node.self === undefined;
        return this.normaliseCode(
          node.code,
          node.variables.map(({ name }) => name),
        );
      case "class":
        return void this.classes.push(node.id);
      case "symbol":
        return this.takeNumber("symbol", node);
      case "handle":
        if (node.type === "perWorker") this.doubt ??= "uses a perWorker value";
        return this.takeNumber(node.type, node);
      case "refused":
        (node as Writable<typeof node>).message = "";
        return;
      case "loader":
      case "import":
        this.doubt ??= "uses require, import() or import.meta";
        return;
      case "remade":
        this.doubt ??= "uses a value that each worker makes for itself";
        return;
      case "bound":
        this.isSelfContained = false;
        return;
      case "object":
        // A decoder holds back the start of a character for its next call.
        this.mayWrite ||= node.shell.type === "decoder";
        return;
      case "export":
      case "data":
      case "registeredSymbol":
      case "method":
      case "late":
        return;
    }
  }

  private normaliseCode(code: Code, variables: readonly string[]): void {
    const tree = treeOf(code);
    const provided = new Set([...variables, ACCESSORS, PARENT]);
    this.doubt ??= doubtAboutCode(tree, (name) => provided.has(name));
    this.mayWrite ||= doubtAboutState(tree) !== undefined;
    Object.assign(code, { expression: digestOfSyntax(tree), filename: "", sourceMapUrl: undefined });
  }

  private addExport({ from, module, path }: Address, graph: Graph, at: number): void {
    if (from === "global") this.doubt ??= doubtAboutGlobal(path);
    else if (from === "engine") this.doubt ??= doubtAboutEngineExport(path);
    else if (from === "builtin") {
      for (const members of pathsFromNode(graph, at))
        this.doubt ??= doubtAboutNodeModule(module, [...path, ...members]);
    } else {
      const verdict = this.packages.judge(module);
      if ("doubt" in verdict) this.doubt ??= verdict.doubt;
      else this.parts.push(verdict.digest);
    }
  }

  private takeNumber(kind: string, holder: { id: number }): void {
    this.numbered.push(`${kind} ${holder.id}`);
    holder.id = 0;
  }
}

function treeOf({ expression }: Code): Tree {
  return new Tree(`(${expression}\n)`);
}

/**
 * The members that functions read from a node, as `createHash` in `crypto.createHash`. If anything but a function's
 * variable holds the node, any of it may be used, and the one path is empty.
 */
function pathsFromNode(graph: Graph, at: number): string[][] {
  const holders = graph.nodes.flatMap((node) =>
    node.kind === "function"
      ? node.variables.flatMap(({ name, value }) =>
          isLink(value) && value.at === at ? [{ name, code: node.code }] : [],
        )
      : [],
  );
  if (holders.length < linksTo(graph, at)) return [[]];
  return holders.flatMap(({ name, code }) => {
    const tree = treeOf(code);
    const uses = descendants(tree.program).filter((node) => tree.isFree(node) && node.name === name);
    return uses.flatMap((use) => pathsFrom(tree, use));
  });
}

function linksTo({ roots, nodes, instances, bindings, patches }: Graph, at: number): number {
  const prototypes = instances.map(({ prototype }) => prototype);
  // Plain data holds no links, and those of an inner graph lead to its own nodes.
  const linking = nodes.filter(({ kind }) => !/^(data|handle|remade)$/.test(kind));
  const parts: unknown[] = [roots, linking, prototypes, bindings, patches];
  let links = 0;
  for (const part of parts) {
    if (!isObject(part)) continue;
    if ("at" in part && part.at === at) links++;
    for (const [field, value] of Object.entries(part))
      if (!/^(shell|settings)$/.test(field)) parts.push(value);
  }
  return links;
}
