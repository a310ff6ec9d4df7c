type Scalar = number | boolean | string;
export type GgufValue = Scalar | readonly Scalar[];

/** The header goes on past the bytes at hand, at least as far as `end`. */
export class OutOfBytes extends Error {
  readonly end: number;

  constructor(end: number) {
    super(`The header needs ${end} bytes`);
    this.end = end;
  }
}

/** The bytes break the GGUF format. The message is a clause that says how. */
export class Malformed extends Error {}

const STRING = 8;
const ARRAY = 9;

/** The width and the reader of each fixed-size value type, by its id. */
const FIXED_TYPES: Record<number, [width: number, read: (view: DataView, at: number) => Scalar] | undefined> = {
  0: [1, (view, at) => view.getUint8(at)],
  1: [1, (view, at) => view.getInt8(at)],
  2: [2, (view, at) => view.getUint16(at, true)],
  3: [2, (view, at) => view.getInt16(at, true)],
  4: [4, (view, at) => view.getUint32(at, true)],
  5: [4, (view, at) => view.getInt32(at, true)],
  6: [4, (view, at) => view.getFloat32(at, true)],
  7: [1, (view, at) => view.getUint8(at) !== 0],
  10: [8, (view, at) => Number(view.getBigUint64(at, true))],
  11: [8, (view, at) => Number(view.getBigInt64(at, true))],
  12: [8, (view, at) => view.getFloat64(at, true)],
};

function fixedType(type: number): NonNullable<(typeof FIXED_TYPES)[number]> {
  const found = FIXED_TYPES[type];
  if (!found) throw new Malformed(`its header has a value of unknown type ${type}`);
  return found;
}

// Some vocabularies have tokens that start with U+FEFF, which the default decoder drops.
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Reads GGUF's little-endian values one after another. */
export class GgufCursor {
  offset: number;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;

  constructor(buffer: ArrayBufferLike, offset: number) {
    this.offset = offset;
    this.#bytes = new Uint8Array(buffer);
    this.#view = new DataView(buffer);
  }

  uint32(): number {
    return this.#view.getUint32(this.#skip(4), true);
  }

  uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  string(): string {
    const start = this.#skip(this.uint64());
    return decoder.decode(this.#bytes.subarray(start, this.offset));
  }

  /**
   * Steps over a typed value and returns its getter. An array is decoded on first use, since the longest ones, such as
   * the tokeniser's merges, are never asked for.
   */
  value(): () => GgufValue {
    const type = this.uint32();
    if (type !== ARRAY) {
      const scalar = this.#scalar(type);
      return () => scalar;
    }
    const itemType = this.uint32();
    const length = this.uint64();
    const items = new GgufCursor(this.#bytes.buffer, this.offset);
    if (itemType === STRING) for (let i = 0; i < length; i++) this.#skip(this.uint64());
    else this.#skip(length * fixedType(itemType)[0]);

    let decoded: Scalar[] | undefined;
    return () => (decoded ??= Array.from({ length }, () => items.#scalar(itemType)));
  }

  #scalar(type: number): Scalar {
    if (type === STRING) return this.string();
    const [width, read] = fixedType(type);
    return read(this.#view, this.#skip(width));
  }

  /** Returns where the skipped bytes start. */
  #skip(length: number): number {
    const start = this.offset;
    this.offset += length;
    if (this.offset > this.#bytes.length) throw new OutOfBytes(this.offset);
    return start;
  }
}
