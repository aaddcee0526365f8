// hyparquet builds structs and maps by assignment, which drops a field or a key named `__proto__`. So it is
// told of such a field under another name, and of a map as a list of entries.
import type { RowGroup, SchemaElement, SchemaTree } from "hyparquet";
import { show } from "../messages";

/** No name in a file, and no key in its JSON, can be mistaken for these. */
const UNIQUE = Math.random().toString(36).slice(2);
const PROTO = `proto-${UNIQUE}`;
const ENTRIES = `entries-${UNIQUE}`;

export function aliasedSchema(
  root: SchemaTree,
  adapt: (element: SchemaElement) => SchemaElement,
): SchemaElement[] {
  const elementsOf = (node: SchemaTree, parent: SchemaTree): SchemaElement[] => [
    {
      ...adapt(node.element),
      name: aliasOf(node, parent),
      ...(isMap(node) && { converted_type: undefined }),
    },
    ...node.children.flatMap((child) => elementsOf(child, node)),
  ];
  return [root.element, ...root.children.flatMap((column) => elementsOf(column, root))];
}

export function aliasedGroup(root: SchemaTree, group: RowGroup): RowGroup {
  const children = new Map<SchemaTree, Map<string, SchemaTree>>();
  const aliasedPath = (path: readonly string[]): string[] => {
    let parent = root;
    return path.map((name) => {
      if (!children.has(parent))
        children.set(parent, new Map(parent.children.map((child) => [child.element.name, child])));
      const node = children.get(parent)!.get(name);
      if (!node) throw new Error(`its schema lacks the column ${path.join(".")}`);
      const alias = aliasOf(node, parent);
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

export function aliasOfName(name: string): string {
  return name === "__proto__" ? PROTO : name;
}

/** The names and values that an object from hyparquet stands for. */
export function realEntries(object: Record<string, unknown>): [string, unknown][] {
  const entries = object[ENTRIES] as Record<string, unknown>[] | undefined;
  if (!entries)
    return Object.entries(object).map(([name, field]) => [name === PROTO ? "__proto__" : name, field]);
  return entries.map((entry) => {
    const [key, value] = Object.values(entry);
    return [nameOfKey(key), value];
  });
}

/** As names in an object, all structs would be the same key. */
export function assertNameableKeys(node: SchemaTree): void {
  if (isMap(node) && node.children[0]!.children[0]!.children.length > 0)
    throw new Error(
      `the keys of the map ${show(node.path.join("."))} are not simple values. Leave it out with \`columns\``,
    );
  node.children.forEach(assertNameableKeys);
}

/** `String` would give a date in the local zone, and without its milliseconds. */
function nameOfKey(key: unknown): string {
  return key instanceof Date ? key.toISOString() : String(key);
}

function aliasOf({ element }: SchemaTree, parent: SchemaTree): string {
  return isMap(parent) ? ENTRIES : aliasOfName(element.name);
}

function isMap({ element, children }: SchemaTree): boolean {
  const [entries, another] = children;
  const isRepeated = entries?.element.repetition_type === "REPEATED";
  return element.converted_type === "MAP" && !another && isRepeated && entries.children.length === 2;
}
