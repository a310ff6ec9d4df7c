import type { Slots } from '../hook/protocol.js';
import { join, leb, Reader, readSections, SECTION, type Section, writeSections } from './wasm-binary.js';

const APPLY = 'llama_sampler_grammar_apply';
const ACCEPT = 'llama_sampler_grammar_accept_impl';
const TOKENIZE = 'llama_vocab::impl::tokenize';

const I32 = 0x7f;
const I64 = 0x7e;
const OP = { end: 0x0b, callIndirect: 0x11, localGet: 0x20, i32Const: 0x41, i64Const: 0x42 } as const;
const IMPORT = { function: 0, memory: 2 } as const;
const FUNCTION_NAMES = 1;

/**
 * Finds the table slots that the hook takes over. llama.cpp already calls its samplers through the table. It calls its
 * tokeniser directly, so that function's body moves to a new slot, and its old place calls the slot.
 */
export function prepareWasm(original: Uint8Array): { wasm: Uint8Array; slots: Slots } {
  const sections = readSections(original);
  const section = (id: number): Section =>
    only(
      sections.filter((candidate) => candidate.id === id),
      `section ${id}`,
    );
  const imported = readList(section(SECTION.import), readImportKind).filter((kind) => kind === IMPORT.function).length;
  const names = readFunctionNames(sections);
  const signatures = readList(section(SECTION.type), readSignature);
  const types = readList(section(SECTION.function), (reader) => reader.number());
  const bodies = readList(section(SECTION.code), (reader) => reader.sized());
  const table = readTable(section(SECTION.element));
  const pointer = table.wide ? I64 : I32;

  const find = (name: string, parameters: number[]): number => {
    const signature = `${parameters}:`;
    const matches = names.filter(
      (entry) => entry.name === name && signatures[types[entry.index - imported]] === signature,
    );
    return only(matches, `function ${name} with the expected signature`).index;
  };
  const slotOf = (index: number): number => {
    const slots = table.functions.flatMap((entry, position) => (entry === index ? [table.start + position] : []));
    return only(slots, `table slot for function ${index}`);
  };
  const tokenizeParameters = [pointer, pointer, pointer, I32, I32];
  const tokenize = find(TOKENIZE, tokenizeParameters) - imported;
  const slots: Slots = {
    apply: slotOf(find(APPLY, [pointer, pointer])),
    accept: slotOf(find(ACCEPT, [pointer, I32])),
    tokenize: table.start + table.functions.length,
  };

  table.functions.push(imported + bodies.length);
  types.push(types[tokenize]);
  bodies.push(bodies[tokenize]);
  bodies[tokenize] = join([
    leb(0), // no locals
    tokenizeParameters.flatMap((_, parameter) => [OP.localGet, parameter]),
    [table.wide ? OP.i64Const : OP.i32Const, ...leb(slots.tokenize)],
    [OP.callIndirect, ...leb(types[tokenize]), 0, OP.end],
  ]);

  const tableSize = leb(slots.tokenize + 1);
  const tableKind = section(SECTION.table).body.subarray(0, 3); // one table, its element type and its flags
  section(SECTION.table).body = join([tableKind, tableSize, tableSize]);
  section(SECTION.element).body = join([table.header, leb(table.functions.length), ...table.functions.map(leb)]);
  section(SECTION.function).body = join([leb(types.length), ...types.map(leb)]);
  section(SECTION.code).body = join([leb(bodies.length), ...bodies.flatMap((body) => [leb(body.length), body])]);
  return { wasm: writeSections(original, sections), slots };
}

function readList<T>({ body }: Section, readItem: (reader: Reader) => T): T[] {
  const reader = new Reader(body);
  return reader.list(() => readItem(reader));
}

function readImportKind(reader: Reader): number {
  reader.name();
  reader.name();
  const kind = reader.byte();
  // A function has a type; a shared memory has flags and two limits.
  if (kind === IMPORT.function) reader.number();
  else if (kind === IMPORT.memory) for (let field = 0; field < 3; field++) reader.number();
  else throw mismatch('import besides functions');
  return kind;
}

/** As `parameters:results`. */
function readSignature(reader: Reader): string {
  reader.byte();
  return `${reader.sized().join()}:${reader.sized().join()}`;
}

function readFunctionNames(sections: readonly Section[]): { index: number; name: string }[] {
  const readers = sections.filter(({ id }) => id === SECTION.custom).map(({ body }) => new Reader(body));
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
  const reader = new Reader(body);
  if (reader.number() !== 1 || reader.number() !== 0) throw mismatch('element segment');
  const wide = reader.byte() === OP.i64Const;
  const start = reader.number();
  reader.byte();
  return { wide, start, header: body.subarray(0, reader.offset), functions: reader.list(() => reader.number()) };
}

function only<T>(candidates: readonly T[], what: string): T {
  if (candidates.length !== 1) throw mismatch(what);
  return candidates[0];
}

function mismatch(what: string): Error {
  return new Error(`wllama's wasm does not have exactly one ${what}. See "Upgrading wllama" in docs/engine.md.`);
}
