// hyparquet builds structs and maps by assignment, which drops a field or a key named `__proto__`. It also
// takes the field `a.b` for the field `b` of `a`. So it is told of such fields under other names, and, where its
// keys need that, of a map as a list of entries.
import type { RowGroup, SchemaElement, SchemaTree } from "hyparquet";
import { setField } from "../../records/copy";
import { show } from "../messages";

/** No name in a file, and no key in its JSON, can be mistaken for these. */
const UNIQUE = Math.random().toString(36).slice(2);
const PROTO = `proto-${UNIQUE}`;
const DOT = `dot-${UNIQUE}`;
const ENTRIES = `entries-${UNIQUE}`;

/** hyparquet takes the first two for parts of the format. */
const LOST_IN_A_VARIANT = ["value", "typed_value", "__proto__"];

export function aliasedSchema(
  root: SchemaTree,
  listsMaps: boolean,
  adapt: (element: SchemaElement) => SchemaElement,
): SchemaElement[] {
  const plainElementsOf = (node: SchemaTree): SchemaElement[] => [
    adapt(node.element),
    ...node.children.flatMap(plainElementsOf),
  ];
  const elementsOf = (node: SchemaTree, parent: SchemaTree): SchemaElement[] => [
    {
      ...adapt(node.element),
      name: aliasOf(node, parent, listsMaps),
      ...(listsMaps && isMap(node) && { converted_type: undefined }),
    },
    ...node.children.flatMap((child) => (isVariant(node) ? plainElementsOf(child) : elementsOf(child, node))),
  ];
  return [root.element, ...root.children.flatMap((column) => elementsOf(column, root))];
}

export function aliasedGroup(root: SchemaTree, listsMaps: boolean, group: RowGroup): RowGroup {
  const children = new Map<SchemaTree, Map<string, SchemaTree>>();
  const aliasedPath = (path: readonly string[]): string[] => {
    let parent = root;
    return path.map((name) => {
      if (isVariant(parent)) return name;
      if (!children.has(parent))
        children.set(parent, new Map(parent.children.map((child) => [child.element.name, child])));
      const node = children.get(parent)!.get(name);
      if (!node) throw new Error(`its schema lacks the column ${path.join(".")}`);
      const alias = aliasOf(node, parent, listsMaps);
      parent = node;
      return alias;
    });
  };
  const columns = group.columns.map(({ meta_data, ...chunk }) => ({
    ...chunk,
    meta_data: meta_data && { ...meta_data, path_in_schema: aliasedPath(meta_data.path_in_schema) },
  }));
  return { ...group, columns };
}

/** The key of each map in a column. */
export function mapKeysIn(node: SchemaTree): SchemaElement[] {
  const inner = node.children.flatMap(mapKeysIn);
  return isMap(node) ? [node.children[0]!.children[0]!.element, ...inner] : inner;
}

export function aliasOfName(name: string): string {
  return name === "__proto__" ? PROTO : name.replaceAll(".", DOT);
}

function realName(alias: string): string {
  if (alias.length < DOT.length) return alias;
  return alias === PROTO ? "__proto__" : alias.replaceAll(DOT, ".");
}

/** What an object from hyparquet stands for, with each value passed through `copy`. */
export function realObject(object: Record<string, unknown>, copy: (value: unknown) => unknown): object {
  const real = {};
  const entries = object[ENTRIES] as Record<string, unknown>[] | undefined;
  if (!entries) for (const name of Object.keys(object)) setField(real, realName(name), copy(object[name]));
  for (const entry of entries ?? []) {
    const [key, value] = Object.values(entry);
    setField(real, nameOfKey(key), copy(value));
  }
  return real;
}

/** Refuses a column of which no alias can keep every value. */
export function assertReadable(node: SchemaTree, isInVariant = false): void {
  const refuse = (problem: string): never => {
    throw new Error(`${problem}. Leave ${show(node.path[0])} out with \`columns\``);
  };
  // As names in an object, all structs would be the same key.
  if (isMap(node) && node.children[0]!.children[0]!.element.num_children)
    refuse("the keys of a map are not simple values");
  for (const child of node.children) {
    const { name } = child.element;
    const isField = isInVariant && node.element.name === "typed_value";
    if (isField && LOST_IN_A_VARIANT.includes(name)) refuse(`a variant has a field named ${show(name)}`);
    assertReadable(child, isInVariant || isVariant(node));
  }
}

/** `String` would give a date in the local zone, and without its milliseconds. */
function nameOfKey(key: unknown): string {
  return key instanceof Date ? key.toISOString() : String(key);
}

function aliasOf({ element }: SchemaTree, parent: SchemaTree, listsMaps: boolean): string {
  return listsMaps && isMap(parent) ? ENTRIES : aliasOfName(element.name);
}

/** The names in it must stay as its own dictionary has them. */
function isVariant({ element }: SchemaTree): boolean {
  return element.logical_type?.type === "VARIANT";
}

function isMap({ element, children }: SchemaTree): boolean {
  const [entries, another] = children;
  const isRepeated = entries?.element.repetition_type === "REPEATED";
  return element.converted_type === "MAP" && !another && isRepeated && entries.children.length === 2;
}
