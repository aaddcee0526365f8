// Generates, for one shape, the straight-line code that moves rows into columns and out again.
// In that code `i`, `f`, `l`, `t` and `o` are the cursors in the ints, floats, letters, text and others.
import { compile } from "../compile";
import type { ClassTable } from "./classes";
import type { Columns, DecodedColumns } from "./columns";
import { isPrimitive } from "./copy";
import type { Leaf, Shape } from "./shape";

/** Appends a row of one or two cells. If it does not fit the shapes, nothing is appended and the result is false. */
export type RowWriter = (columns: Columns, first: unknown, second: unknown) => boolean;

/** Gives a row of one cell as that cell, and a row of two as a pair. */
export type RowReader = (columns: DecodedColumns) => unknown[];

export function compileRowWriter(shapes: readonly Shape[], classes: ClassTable): RowWriter {
  const code = new RowCode(classes);
  // The cursors are locals until the whole row has fitted, so a misfit needs no undoing.
  return code.compile(`(columns, first, second) => {
    let { ints, floats, text, intCount: i, floatCount: f, letterCount: l, otherCount: o } = columns;
    ${shapes.map((shape, index) => code.write(shape, index === 0 ? "first" : "second")).join("\n")}
    columns.intCount = i; columns.floatCount = f; columns.letterCount = l;
    columns.otherCount = o; columns.text = text;
    return true;
  }`);
}

export function compileRowReader(shapes: readonly Shape[], classes: ClassTable): RowReader {
  const code = new RowCode(classes);
  return code.compile(`({ rows, ints, floats, letters, text, others }) => {
    const records = new Array(rows);
    for (let row = 0, i = 0, f = 0, l = 0, t = 0, o = 0; row < rows; row++) {
      ${code.read(shapes.length === 1 ? shapes[0]! : { tuple: shapes }, "record")}
      records[row] = record;
    }
    return records;
  }`);
}

const putInt = (value: string): string =>
  `if (i === ints.length) ints = columns.growInts(); ints[i++] = ${value};`;
const putFloat = (value: string): string =>
  `if (f === floats.length) floats = columns.growFloats(); floats[f++] = ${value};`;

interface LeafCode {
  fits(value: string): string;
  put(value: string): string;
  readonly get: string;
}

const LEAVES: Record<Leaf, LeafCode> = {
  int: {
    fits: (value) => `typeof ${value} === "number" && Object.is(${value} | 0, ${value})`,
    put: putInt,
    get: "ints[i++]",
  },
  float: { fits: (value) => `typeof ${value} === "number"`, put: putFloat, get: "floats[f++]" },
  string: {
    fits: (value) => `typeof ${value} === "string"`,
    // The length of a string that is in the text has its bits inverted.
    put: (value) =>
      `if (columns.addLetters(l, ${value})) { ${putInt(`${value}.length`)} l += ${value}.length; }
      else { ${putInt(`~${value}.length`)} text += ${value}; }`,
    get: "ints[i] >= 0 ? letters.substring(l, (l += ints[i++])) : text.substring(t, (t += ~ints[i++]))",
  },
  boolean: {
    fits: (value) => `typeof ${value} === "boolean"`,
    put: (value) => putInt(`${value} ? 1 : 0`),
    get: "ints[i++] === 1",
  },
  date: {
    fits: (value) => `${value} instanceof Date && ${value}.constructor === Date`,
    put: (value) => putFloat(`${value}.getTime()`),
    get: "new Date(floats[f++])",
  },
  primitive: {
    fits: (value) => `isPrimitive(${value})`,
    put: (value) => `columns.addOther(o++, ${value});`,
    get: "others[o++]",
  },
  any: { fits: () => "true", put: (value) => `columns.addOther(o++, ${value});`, get: "others[o++]" },
};

class RowCode {
  private readonly constants: unknown[] = [];
  private variables = 0;

  constructor(private readonly classes: ClassTable) {}

  compile<T>(source: string): T {
    const declarations = this.constants.map((_, index) => `const constant${index} = constants[${index}];`);
    return compile(`${declarations.join("")} return ${source};`, { constants: this.constants, isPrimitive });
  }

  /** Statements that append the variable `value`, or return false. */
  write(shape: Shape, value: string): string {
    if (typeof shape === "string")
      return `if (!(${LEAVES[shape].fits(value)})) return false; ${LEAVES[shape].put(value)}`;
    if ("object" in shape) {
      const [index, name] = [this.variable(), this.variable()];
      return `
        if (typeof ${value} !== "object" || ${value} === null) return false;
        if (Object.getPrototypeOf(${value}) !== ${this.prototype(shape.classId)}) return false;
        let ${index} = 0;
        for (const ${name} in ${value}) if (${name} !== ${this.constant(shape.names)}[${index}++]) return false;
        if (${index} !== ${shape.names.length}) return false;
        ${shape.object.map((field, at) => this.writeMember(field, value, this.constant(shape.names[at]))).join("\n")}`;
    }
    const isArray = `if (!Array.isArray(${value}) || ${value}.constructor !== Array || "index" in ${value}) return false;`;
    if ("tuple" in shape) {
      return `${isArray} if (${value}.length !== ${shape.tuple.length}) return false;
        ${shape.tuple.map((element, at) => this.writeMember(element, value, `${at}`)).join("\n")}`;
    }
    const index = this.variable();
    return `${isArray} ${putInt(`${value}.length`)}
      for (let ${index} = 0; ${index} < ${value}.length; ${index}++) { ${this.writeMember(shape.list, value, index)} }`;
  }

  /** Statements that declare `target` as the next value of this shape. */
  read(shape: Shape, target: string): string {
    if (typeof shape === "string") return `const ${target} = ${LEAVES[shape].get};`;
    if ("list" in shape) {
      const [index, element] = [this.variable(), this.variable()];
      return `const ${target} = new Array(ints[i++]);
        for (let ${index} = 0; ${index} < ${target}.length; ${index}++) {
          ${this.read(shape.list, element)} ${target}[${index}] = ${element};
        }`;
    }
    const memberShapes = "tuple" in shape ? shape.tuple : shape.object;
    const members = memberShapes.map(() => this.variable());
    const statements = memberShapes.map((member, at) => this.read(member, members[at]!)).join("\n");
    if ("tuple" in shape) return `${statements} const ${target} = [${members.join(", ")}];`;
    // Field names are the user's data, so they are constants and never part of the source.
    const fields = members.map((member, at) => `[${this.constant(shape.names[at])}]: ${member}`);
    if (shape.classId !== undefined) fields.unshift(`__proto__: ${this.prototype(shape.classId)}`);
    return `${statements} const ${target} = { ${fields.join(", ")} };`;
  }

  private writeMember(shape: Shape, owner: string, key: string): string {
    const member = this.variable();
    // A hole reads as `undefined`, which only a mixed column would accept.
    const noHole =
      shape === "primitive" ? `if (${member} === undefined && !(${key} in ${owner})) return false;` : "";
    return `const ${member} = ${owner}[${key}]; ${noHole} ${this.write(shape, member)}`;
  }

  private prototype(classId: number | undefined): string {
    return this.constant(classId === undefined ? Object.prototype : this.classes.prototypeOf(classId));
  }

  private constant(value: unknown): string {
    return `constant${this.constants.push(value) - 1}`;
  }

  private variable(): string {
    return `value${this.variables++}`;
  }
}
