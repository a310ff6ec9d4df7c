/** As much of the WebAssembly binary format as finding and rerouting a function takes. */

export const SECTION = {
  custom: 0,
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  export: 7,
  element: 9,
  code: 10,
} as const;

const HEADER_LENGTH = 8;

export interface Section {
  readonly id: number;
  body: Uint8Array;
}

export class ByteReader {
  offset = 0;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get done(): boolean {
    return this.offset >= this.#bytes.length;
  }

  byte(): number {
    return this.#bytes[this.offset++];
  }

  /** A LEB128 number that is not negative. */
  number(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes that follow their count. */
  sized(): Uint8Array {
    const length = this.number();
    this.offset += length;
    return this.#bytes.subarray(this.offset - length, this.offset);
  }

  name(): string {
    return new TextDecoder().decode(this.sized());
  }

  list<T>(readItem: () => T): T[] {
    return Array.from({ length: this.number() }, readItem);
  }

  /** The rest, as sections or a name section's subsections. */
  sections(): Section[] {
    const sections: Section[] = [];
    while (!this.done) sections.push({ id: this.byte(), body: this.sized() });
    return sections;
  }
}

/** LEB128 with the sign bit clear, so that it reads the same as a signed or an unsigned number. */
export function leb(value: number): number[] {
  return value < 64 ? [value] : [(value & 127) | 128, ...leb(value >>> 7)];
}

export function encodeName(name: string): Uint8Array {
  const bytes = new TextEncoder().encode(name);
  return join([leb(bytes.length), bytes]);
}

export function join(pieces: readonly ArrayLike<number>[]): Uint8Array {
  const joined = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}

export function readSections(wasm: Uint8Array): Section[] {
  return new ByteReader(wasm.subarray(HEADER_LENGTH)).sections();
}

export function writeSections(original: Uint8Array, sections: readonly Section[]): Uint8Array {
  return join([
    original.subarray(0, HEADER_LENGTH),
    ...sections.flatMap(({ id, body }) => [[id], leb(body.length), body]),
  ]);
}
