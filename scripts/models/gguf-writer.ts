import { GGMLQuantizationType, GGUFValueType } from '@huggingface/gguf';

const GGUF_VERSION = 3;
const ALIGNMENT = 32;
const Q8_BLOCK_VALUES = 32;
/** A half-precision scale, then a signed byte for each value. */
const Q8_BLOCK_BYTES = 2 + Q8_BLOCK_VALUES;

/** A metadata value, already encoded. */
export interface Value {
  readonly type: GGUFValueType;
  readonly bytes: Buffer;
}

export type Metadata = Record<string, Value>;

export interface Tensor {
  readonly name: string;
  /** The row length comes first, as in ggml. */
  readonly shape: readonly number[];
  readonly type: GGMLQuantizationType.F32 | GGMLQuantizationType.Q8_0;
  /** Called once, in order, so that only one tensor is in memory at a time. */
  values(): Float32Array;
}

export const uint32 = (value: number): Value => ({ type: GGUFValueType.UINT32, bytes: bytesOf(Uint32Array.of(value)) });
export const int32 = (value: number): Value => ({ type: GGUFValueType.INT32, bytes: bytesOf(Int32Array.of(value)) });
export const float32 = (value: number): Value => ({
  type: GGUFValueType.FLOAT32,
  bytes: bytesOf(Float32Array.of(value)),
});
export const bool = (value: boolean): Value => ({ type: GGUFValueType.BOOL, bytes: Buffer.of(Number(value)) });
export const string = (value: string): Value => ({ type: GGUFValueType.STRING, bytes: text(value) });
export const array = (items: readonly Value[]): Value => ({
  type: GGUFValueType.ARRAY,
  bytes: Buffer.concat([word(items[0].type), size(items.length), ...items.map((item) => item.bytes)]),
});

/** The bytes of a GGUF file, piece by piece. (`@huggingface/gguf` serialises metadata, but not tensors.) */
export function* encodeGguf(metadata: Metadata, tensors: readonly Tensor[]): Generator<Buffer> {
  const entries = Object.entries(metadata);
  const header = [Buffer.from('GGUF'), word(GGUF_VERSION), size(tensors.length), size(entries.length)];
  for (const [key, { type, bytes }] of entries) header.push(text(key), word(type), bytes);
  let offset = 0;
  for (const tensor of tensors) {
    const { name, shape, type } = tensor;
    header.push(text(name), word(shape.length), ...shape.map(size), word(type), size(offset));
    offset += aligned(byteLength(tensor));
  }
  yield padded(Buffer.concat(header));
  for (const { type, values } of tensors) {
    yield padded(type === GGMLQuantizationType.Q8_0 ? quantise(values()) : bytesOf(values()));
  }
}

export function valueCount(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length);
}

function byteLength({ shape, type }: Tensor): number {
  const count = valueCount(shape);
  return type === GGMLQuantizationType.Q8_0 ? (count / Q8_BLOCK_VALUES) * Q8_BLOCK_BYTES : count * 4;
}

function quantise(values: Float32Array): Buffer {
  const output = new Int8Array((values.length / Q8_BLOCK_VALUES) * Q8_BLOCK_BYTES);
  const view = new DataView(output.buffer);
  for (let from = 0, to = 0; from < values.length; from += Q8_BLOCK_VALUES, to += Q8_BLOCK_BYTES) {
    let largest = 0;
    for (let i = 0; i < Q8_BLOCK_VALUES; i++) largest = Math.max(largest, Math.abs(values[from + i]));
    const inverse = largest === 0 ? 0 : 127 / largest;
    view.setUint16(to, halfPrecision(largest / 127), true);
    for (let i = 0; i < Q8_BLOCK_VALUES; i++) output[to + 2 + i] = Math.round(values[from + i] * inverse);
  }
  return bytesOf(output);
}

/** The IEEE 754 binary16 bits of a value from 0 to 65,504. Node 20 has no `Float16Array`. */
function halfPrecision(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  // The significand's leading 1 carries into the exponent's bits, and subnormal values have none.
  return ((exponent + 14) << 10) + Math.round((value / 2 ** exponent) * 1024);
}

const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);
const word = (value: number): Buffer => uint32(value).bytes;
const size = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const text = (value: string): Buffer => Buffer.concat([size(Buffer.byteLength(value)), Buffer.from(value)]);
const aligned = (length: number): number => Math.ceil(length / ALIGNMENT) * ALIGNMENT;
const padded = (bytes: Buffer): Buffer => Buffer.concat([bytes], aligned(bytes.length));
