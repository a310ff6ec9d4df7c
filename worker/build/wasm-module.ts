import {
  ByteReader,
  encodeName,
  join,
  leb,
  readSections,
  SECTION,
  type Section,
  writeSections,
} from './wasm-binary.js';

const VALUE_TYPES: Record<string, number> = { i: 0x7f, L: 0x7e, f: 0x7d };
const I64_CONST = 0x42;
const IMPORT = { function: 0, memory: 2 } as const;
const FUNCTION_NAMES = 1;

/** An Emscripten build whose functions can be found by name and changed. A function is its place in `bodies`. */
export class WasmModule {
  readonly bodies: Uint8Array[];
  readonly #original: Uint8Array;
  readonly #sections: Section[];
  readonly #imported: number;
  readonly #names: { index: number; name: string }[];
  readonly #signatures: string[];
  readonly #types: number[];
  readonly #table: ReturnType<typeof readTable>;

  constructor(original: Uint8Array) {
    this.#original = original;
    this.#sections = readSections(original);
    const imports = readList(this.#section(SECTION.import), readImportKind);
    this.#imported = imports.filter((kind) => kind === IMPORT.function).length;
    this.#names = readFunctionNames(this.#sections);
    this.#signatures = readList(this.#section(SECTION.type), readSignature);
    this.#types = readList(this.#section(SECTION.function), (reader) => reader.number());
    this.#table = readTable(this.#section(SECTION.element));
    this.bodies = readList(this.#section(SECTION.code), (reader) => reader.sized());
  }

  /** Whether pointers have 64 bits. */
  get wide(): boolean {
    return this.#table.wide;
  }

  /**
   * The function of this name and signature, spelt as in `abi.ts`. Names repeat and wasm-opt drops arguments, so both
   * must match.
   */
  find(name: string, signature: string): number {
    const sides = signature.replaceAll('p', this.wide ? 'L' : 'i').split(':');
    const [parameters, results] = sides.map((letters) => [...letters].map((letter) => VALUE_TYPES[letter]));
    const matches = this.#names
      .flatMap((entry) => (entry.name === name ? [entry.index - this.#imported] : []))
      .filter((index) => this.#signatures[this.#types[index]] === `${parameters}:${results}`);
    return only(matches, `function ${name} with the expected signature`);
  }

  /** Makes a function that the module keeps private one of its exports. */
  exportFunction(index: number, name: string): void {
    const section = this.#section(SECTION.export);
    const reader = new ByteReader(section.body);
    const count = reader.number();
    const entry = [encodeName(name), [IMPORT.function], leb(this.#imported + index)];
    section.body = join([leb(count + 1), section.body.subarray(reader.offset), ...entry]);
  }

  /** A function's place in the function table, by which llama.cpp calls it through a pointer. */
  slotOf(index: number): number {
    return this.#table.start + this.#table.functions.indexOf(this.#imported + index);
  }

  /** Lengthens the function table, and returns the first new slot. */
  reserveSlots(count: number): number {
    const { start, functions } = this.#table;
    // The table has no gaps, so any function stands in the slots until they are filled.
    return start + functions.push(...functions.slice(0, count)) - count;
  }

  /** Stores bytes that `WebAssembly.Module.customSections` gives back. */
  attach(name: string, bytes: Uint8Array): void {
    this.#sections.push({ id: SECTION.custom, body: join([encodeName(name), bytes]) });
  }

  write(): Uint8Array {
    const { start, header, functions } = this.#table;
    const tableSize = leb(start + functions.length);
    const tableKind = this.#section(SECTION.table).body.subarray(0, 3); // one table, its element type and its flags
    const bodies = this.bodies.flatMap((body) => [leb(body.length), body]);
    this.#section(SECTION.table).body = join([tableKind, tableSize, tableSize]);
    this.#section(SECTION.element).body = join([header, leb(functions.length), ...functions.map(leb)]);
    this.#section(SECTION.code).body = join([leb(this.bodies.length), ...bodies]);
    return writeSections(this.#original, this.#sections);
  }

  #section(id: number): Section {
    return only(
      this.#sections.filter((section) => section.id === id),
      `section ${id}`,
    );
  }
}

function readList<T>({ body }: Section, readItem: (reader: ByteReader) => T): T[] {
  const reader = new ByteReader(body);
  return reader.list(() => readItem(reader));
}

function readImportKind(reader: ByteReader): number {
  reader.name();
  reader.name();
  const kind = reader.byte();
  // A function has a type; a shared memory has flags and two limits.
  if (kind === IMPORT.function) reader.number();
  else if (kind === IMPORT.memory) for (let field = 0; field < 3; field++) reader.number();
  else throw mismatch('only functions and a memory as its imports');
  return kind;
}

/** As `parameters:results`. */
function readSignature(reader: ByteReader): string {
  reader.byte();
  return `${reader.sized().join()}:${reader.sized().join()}`;
}

function readFunctionNames(sections: readonly Section[]): { index: number; name: string }[] {
  const readers = sections.filter(({ id }) => id === SECTION.custom).map(({ body }) => new ByteReader(body));
  const subsections = only(
    readers.filter((reader) => reader.name() === 'name'),
    'name section',
  ).sections();
  const functions = only(
    subsections.filter(({ id }) => id === FUNCTION_NAMES),
    'list of function names',
  );
  return readList(functions, (reader) => ({ index: reader.number(), name: reader.name() }));
}

/** Emscripten fills the table from one segment, whose start is a constant as wide as a pointer. */
function readTable({ body }: Section): { wide: boolean; start: number; header: Uint8Array; functions: number[] } {
  const reader = new ByteReader(body);
  if (reader.number() !== 1 || reader.number() !== 0) throw mismatch('exactly one element segment');
  const wide = reader.byte() === I64_CONST;
  const start = reader.number();
  reader.byte();
  return { wide, start, header: body.subarray(0, reader.offset), functions: reader.list(() => reader.number()) };
}

function only<T>(candidates: readonly T[], what: string): T {
  if (candidates.length !== 1) throw mismatch(`exactly one ${what}`);
  return candidates[0];
}

export function mismatch(what: string): Error {
  return new Error(`wllama's wasm does not have ${what}. See "Upgrading wllama" in docs/engine.md.`);
}
