import ts from "typescript";
import type { Site } from "../../../../engine/plan/graph";

/** A node and all below it, parents first. A long chain of calls is a deep tree, so this does not recurse. */
export function* descendants(
  root: ts.Node,
  enter: (node: ts.Node) => boolean = () => true,
): Generator<ts.Node> {
  const waiting = [root];
  for (let node; (node = waiting.pop());) {
    yield node;
    if (node === root || enter(node)) ts.forEachChild(node, (child) => void waiting.push(child));
  }
}

export function siteAt(source: ts.SourceFile, position: number, file: string): Site {
  const { line, character } = source.getLineAndCharacterOfPosition(position);
  return { file, line: line + 1, column: character + 1 };
}

export function hasModifier(node: ts.Node, kind: ts.SyntaxKind): boolean {
  return ts.canHaveModifiers(node) && (ts.getModifiers(node)?.some((each) => each.kind === kind) ?? false);
}

/** The names of the values that a statement declares. Those of `declare` are only promised. */
export function valuesDeclaredBy(statement: ts.Statement): string[] {
  if (hasModifier(statement, ts.SyntaxKind.DeclareKeyword)) return [];
  if (ts.isVariableStatement(statement)) {
    return statement.declarationList.declarations.flatMap(({ name }) => namesBoundBy(name));
  }
  if (ts.isImportDeclaration(statement)) return [...importBindingsOf(statement).keys()];
  const declaresValue =
    ts.isFunctionDeclaration(statement) ||
    ts.isClassDeclaration(statement) ||
    ts.isEnumDeclaration(statement) ||
    ts.isImportEqualsDeclaration(statement) ||
    (ts.isModuleDeclaration(statement) && holdsValues(statement));
  return declaresValue && statement.name ? [statement.name.text] : [];
}

/** Each local name of an import, with the export that it stands for: `*` for the namespace. */
export function importBindingsOf({ importClause }: ts.ImportDeclaration): Map<string, string> {
  const bindings = new Map<string, string>();
  if (!importClause || ts.isTypeOnlyImportDeclaration(importClause)) return bindings;
  const { name, namedBindings } = importClause;
  if (name) bindings.set(name.text, "default");
  if (namedBindings && ts.isNamespaceImport(namedBindings)) bindings.set(namedBindings.name.text, "*");
  for (const each of namedBindings && ts.isNamedImports(namedBindings) ? namedBindings.elements : []) {
    if (!each.isTypeOnly) bindings.set(each.name.text, (each.propertyName ?? each.name).text);
  }
  return bindings;
}

export function namesBoundBy(name: ts.BindingName): string[] {
  if (ts.isIdentifier(name)) return [name.text];
  return name.elements.flatMap((element) => (ts.isBindingElement(element) ? namesBoundBy(element.name) : []));
}

function holdsValues({ body }: ts.ModuleDeclaration): boolean {
  if (body && ts.isModuleDeclaration(body)) return holdsValues(body);
  return (
    !!body && ts.isModuleBlock(body) && body.statements.some((each) => valuesDeclaredBy(each).length > 0)
  );
}
