// A graph is a snapshot as it travels: a flat table of nodes that the driver writes and a worker builds values from.
import { Deserializer, Serializer } from "node:v8";
import type { Handle } from "./contract";
import type { Reading, State } from "./state";
import type { Import } from "./syntax/imports";

export interface Graph {
  readonly roots: Ref[];
  readonly nodes: Node[];
  /** Objects inside `data` nodes that need their prototype back. */
  readonly instances: { readonly prototype: Ref; readonly objects: object[] }[];
  /** What the classes that the snapshot may call on had captured when it was taken. */
  readonly bindings: ClassBinding[];
  /** The small objects that variables hold or lead to, numbered by the driver, so that their copies compare as one. */
  readonly markers: { readonly link: Link; readonly path: readonly string[]; readonly id: number }[];
  /** The objects that its code may use as memos. */
  readonly memos: { readonly link: Link; readonly path: readonly string[]; readonly memo: MemoIdentity }[];
  readonly patches: Patch[];
  /** Only in a graph that lies inside no other. It covers those inside it too. */
  setUp?: SetUp;
  /** Only in the snapshot of a class. */
  definition?: ClassDefinition;
}

/** One memo of the driver's, until the driver empties it. */
export interface MemoIdentity {
  readonly id: number;
  /** False where the driver could empty it unnoticed, as it can a plain object. */
  readonly isClearHeard: boolean;
  /** How often the driver has deleted each key. */
  readonly deletions: Map<unknown, number>;
}

/** A primitive stands for itself; anything else is the place of a node. */
export type Ref = string | number | bigint | boolean | null | undefined | Link;

export interface Link {
  readonly at: number;
}

export type Node =
  | { readonly kind: "data"; readonly value: object; readonly foreign?: boolean }
  | { readonly kind: "registeredSymbol"; readonly key: string }
  | { readonly kind: "symbol"; readonly id: number; readonly description: string | undefined }
  | { readonly kind: "export"; readonly address: Address; readonly settings: readonly Setting[] }
  | { readonly kind: "class"; readonly id: number; readonly part: "constructor" | "prototype" }
  | { readonly kind: "method"; readonly owner: Ref; readonly key: string }
  | { readonly kind: "bound"; readonly target: Ref; readonly self: Ref; readonly leading: Ref[] }
  | { readonly kind: "handle"; readonly type: Handle["kind"]; readonly id: number; readonly payload: Graph }
  | { readonly kind: "loader"; readonly type: Loader; readonly file: string }
  /** A variable that had no value yet, and is read again at the action. */
  | { readonly kind: "late"; readonly index: number }
  /** Something that cannot travel and that no code seemed to use. Touching it throws. */
  | { readonly kind: "refused"; readonly message: string }
  | ImportNode
  | RemadeNode
  | ObjectNode
  | FunctionNode;

export type Loader = "require" | "import" | "meta";

/** Where a worker finds a value that it has its own copy of. */
export interface Address {
  readonly from: "engine" | "global" | "builtin" | "commonjs" | "module";
  /** The name of a built-in module, or the file of a package's. */
  readonly module: string;
  readonly path: readonly string[];
}

/** What one of the user's modules imports from a package, from Node or from a JSON file. */
export interface ImportNode extends Import {
  readonly kind: "import";
  readonly importer: string;
}

/** A value that each worker makes for itself: the part at `path` of what the recipe gives. */
export interface RemadeNode {
  readonly kind: "remade";
  readonly recipe: Recipe;
  readonly path: readonly string[];
  /** Whether it is declared below the recipe that refers to it, and so is made after that. */
  readonly isForward: boolean;
  readonly memo?: MemoIdentity;
  /** The state of the driver's value, if the driver can see it, and what to say if a worker's differs. */
  readonly check?: Reading & { readonly name: string; readonly subject: string; readonly advice: string };
}

/** How the program gave a variable its value. The root of each graph is a function to call. */
export interface Recipe {
  readonly id: string;
  initialiser?: Graph;
  readonly statements: RepeatedStatement[];
  /** The places of the statements that may have set the value up too, but that a worker cannot repeat. */
  readonly skipped: string[];
}

export interface RepeatedStatement {
  readonly id: string;
  readonly place: string;
  readonly graph: Graph;
}

/** How the program has set its packages up. */
export interface SetUp {
  /** In the order in which they ran, each with the name of its package. */
  readonly statements: (RepeatedStatement & { readonly name: string })[];
  readonly packages: PackageState[];
}

export interface PackageState {
  readonly name: string;
  readonly skipped: readonly string[];
  /** Whether a skipped statement may have installed code. If not, code that only the driver has was loaded lazily. */
  readonly mayLackCode: boolean;
  /** Whether the snapshot's own code sets it up too, as with `faker.seed(row.id)`. */
  readonly isSetUpByTasks: boolean;
  /** The members that statements call or assign to, each with the state of what that can change. */
  readonly targets: readonly { readonly address: Address; readonly state: State }[];
}

/** A member that the program gave one of JavaScript's own objects, such as `Array.prototype`. */
export interface Patch {
  /** The path from the global object. */
  readonly holder: readonly string[];
  readonly property: Property;
  /** Equal for equal contents. */
  readonly digest: string;
  /** If set, the member did not travel, and a worker that lacks it says this when it is read. */
  readonly refusal?: string;
}

/** A simple value on a package's export, such as `Big.DP`, which the driver may have set. */
export type Setting = readonly [path: readonly string[], key: string, value: unknown];

export interface ObjectNode {
  readonly kind: "object";
  readonly shell: Shell;
  /** `undefined` keeps the shell's own. */
  readonly prototype: Ref;
  /** It belongs to a package, which may fill in fields as it likes. */
  readonly foreign?: boolean;
  readonly properties: Property[];
  /** The members of a set, or the keys and values of a map in turn. */
  readonly entries: Ref[];
}

/** The built-in object that holds what properties cannot. */
export type Shell =
  | { readonly type: "object" | "map" | "set" | "weakMap" | "error" }
  | { readonly type: "array"; readonly length: number }
  | { readonly type: "url" | "searchParams"; readonly text: string }
  | { readonly type: "encoder" }
  | {
      readonly type: "decoder";
      readonly encoding: string;
      readonly fatal: boolean;
      readonly ignoreBOM: boolean;
    }
  | { readonly type: "buffer"; readonly bytes: Uint8Array }
  | { readonly type: "clone"; readonly value: object };

export interface Property {
  readonly key: Ref;
  readonly value?: Ref;
  readonly accessors?: readonly [get: Ref, set: Ref];
  readonly nonEnumerable?: true;
}

export interface FunctionNode {
  readonly kind: "function";
  readonly name: string;
  code: Code;
  readonly variables: Variable[];
  readonly properties: Property[];
  /** The `this` of an arrow function. */
  self?: Ref;
}

export interface Variable {
  readonly name: string;
  value: Ref;
  readonly assigned: boolean;
  readonly memo: boolean;
  /** Whether it is the box of a function that replaces itself, and so may change. */
  readonly replacesItself?: boolean;
}

export interface Code {
  /** An expression whose first line is ours, and whose other lines are laid out as the user's were. */
  readonly expression: string;
  readonly strict: boolean;
  /** Ends in the number by which the driver knows where the function came from. */
  readonly filename: string;
  /** Only under a debugger. */
  readonly sourceMapUrl?: string;
}

export interface ClassDefinition {
  readonly name: string;
  /** Absent for a prototype without a constructor of its own, and for a package's class. */
  readonly code: Code | undefined;
  readonly variables: readonly string[];
  /** The variables that computed member names need. */
  readonly early: readonly string[];
  /** A package's prototype and class; or the parent prototype, the parent class and the values of `early`. */
  readonly head: Graph;
  readonly imported: boolean;
  /** Why its instances cannot be records, if they cannot. */
  readonly refusal: string | undefined;
}

/** One piece of a class's state: a variable that its code uses, or a member that its code does not declare. */
export interface ClassBinding {
  readonly classId: number;
  readonly place: "variable" | "static" | "prototype";
  readonly name: string;
  readonly property: Property;
  /** Equal for equal contents, or `NOT_COMPARED`. */
  readonly digest: string;
  readonly memo: boolean;
  /** Whether the snapshot's code names a member that uses it. */
  needed: boolean;
}

/** The digest of a binding whose content was not compared, because no code seemed to need it. */
export const NOT_COMPARED = "";

/** A graph, with the variables that were read again at the action. */
export interface Amended {
  readonly original: Uint8Array;
  readonly late: ReadonlyMap<number, Uint8Array>;
}

/** The parameters by which compiled code reaches what we give it. */
export const ACCESSORS = "__accessors";
export const PARENT = "__parent";

/** Stand-ins that are as long as what they replace, so that no column moves. */
export const IMPORT = "$mport";
export const IMPORT_META = "import$meta";

/** The variables through which compiled code loads modules, and which a worker provides. */
export const LOADERS = new Map<string, Loader>([
  [IMPORT, "import"],
  [IMPORT_META, "meta"],
  ["__vite_ssr_dynamic_import__", "import"],
  ["__vite_ssr_import_meta__", "meta"],
]);

/** A graph and all those inside it. Recipes may refer to each other. */
export function graphsIn(outer: Graph): Set<Graph> {
  const graphs = new Set([outer]);
  for (const { definition, setUp, nodes } of graphs) {
    const recipes = nodes.flatMap((node) => (node.kind === "remade" ? [node.recipe] : []));
    const statements = [setUp, ...recipes].flatMap((each): RepeatedStatement[] => each?.statements ?? []);
    const inner = [
      definition?.head,
      ...nodes.flatMap((node) => (node.kind === "handle" ? [node.payload] : [])),
      ...recipes.map(({ initialiser }) => initialiser),
      ...statements.map(({ graph }) => graph),
    ];
    for (const graph of inner) if (graph) graphs.add(graph);
  }
  return graphs;
}

/** The source of a pair of functions that read and write `target`, filed under `name`. */
export function accessorSource(name: string, target: string): string {
  return `${ACCESSORS}.set("${name}", [() => ${target}, (__value) => { ${target} = __value; }]);`;
}

export function emptyObject(): ObjectNode {
  return { kind: "object", shell: { type: "object" }, prototype: undefined, properties: [], entries: [] };
}

export function isLink(ref: Ref): ref is Link {
  return typeof ref === "object" && ref !== null;
}

// `v8.serialize` would part typed arrays that share a buffer, and `v8.deserialize` would leave them as
// views of the snapshot's own bytes. The base classes do neither.
export function encode(content: Graph | Amended): Uint8Array {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(content);
  return serializer.releaseBuffer();
}

export function decode(bytes: Uint8Array): Graph | Amended {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue() as Graph | Amended;
}
