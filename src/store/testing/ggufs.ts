import { GGMLQuantizationType, GGUFValueType, gguf } from '@huggingface/gguf';
import * as writer from '../../../scripts/models/gguf-writer.js';

export function encode(metadata: writer.Metadata, tensors: writer.Tensor[] = []) {
  return Buffer.concat([...writer.encodeGguf(metadata, tensors)]);
}

/** A well-formed file that no engine could run. Different seeds give different bytes of the same length. */
export function tinyGguf({ seed = 1, weights = 50_000 } = {}) {
  const tensor = (name: string) => ({
    name,
    shape: [weights / 2],
    type: GGMLQuantizationType.F32 as const,
    values: () => Float32Array.from({ length: weights / 2 }, (_, index) => (index % 1000) * seed),
  });
  return encode({ 'general.name': writer.string('tiny') }, [tensor('a'), tensor('b')]);
}

/** What @huggingface/gguf reads from the bytes. */
export function parseWithLibrary(bytes: Buffer) {
  const fetch = async (_, { headers }) => {
    const [first, last] = headers.Range.match(/\d+/g).map(Number);
    return new Response(bytes.subarray(first, last + 1));
  };
  return gguf('http://unused.invalid', { fetch, typedMetadata: true });
}

/** Splits a model of F32 tensors in two, as llama-gguf-split does. */
export async function splitInTwo(bytes: Buffer) {
  const { typedMetadata, tensorInfos, tensorDataOffset } = await parseWithLibrary(bytes);
  const { version: _version, tensor_count: _tensors, kv_count: _pairs, ...pairs } = typedMetadata;
  const metadata = Object.fromEntries(Object.entries(pairs).map(([key, typed]) => [key, encodeValue(typed)]));
  const tensors = tensorInfos.map(({ name, shape, offset }) => {
    const start = Number(tensorDataOffset + offset);
    const data = Uint8Array.from(bytes.subarray(start, start + 4 * writer.valueCount(shape.map(Number))));
    return {
      name,
      shape: shape.map(Number),
      type: GGMLQuantizationType.F32,
      values: () => new Float32Array(data.buffer),
    };
  });
  const place = (number: number) => ({
    'split.no': uint16(number),
    'split.count': uint16(2),
    'split.tensors.count': writer.int32(tensors.length),
  });
  return [encode({ ...metadata, ...place(0) }, tensors.slice(0, 1)), encode(place(1), tensors.slice(1))];
}

const uint16 = (value: number) => ({ type: GGUFValueType.UINT16, bytes: Buffer.from(Uint16Array.of(value).buffer) });

const SCALARS = {
  UINT32: writer.uint32,
  INT32: writer.int32,
  FLOAT32: writer.float32,
  BOOL: writer.bool,
  STRING: writer.string,
};

function encodeValue({ type, subType, value }) {
  if (type === GGUFValueType.ARRAY)
    return writer.array(value.map((item) => encodeValue({ type: subType, value: item })));
  return SCALARS[GGUFValueType[type]](value);
}
