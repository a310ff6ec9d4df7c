import { closeSync, openSync, readSync } from 'node:fs';

const LENGTH_BYTES = 8;

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

export interface StoredTensor {
  readonly name: string;
  /** Rows first, as in PyTorch. */
  readonly shape: readonly number[];
  read(): Float32Array;
}

/** Lists the tensors of a `.safetensors` file, without reading their values yet. */
export function listTensors(path: string): StoredTensor[] {
  const headerLength = Number(readBytes(path, 0, LENGTH_BYTES).readBigUInt64LE());
  const header: Record<string, Entry> = JSON.parse(readBytes(path, LENGTH_BYTES, headerLength).toString());
  const { __metadata__, ...entries } = header;
  return Object.entries(entries).map(([name, { dtype, shape, data_offsets }]) => {
    const [start, end] = data_offsets;
    const read = (): Float32Array => {
      const bytes = readBytes(path, LENGTH_BYTES + headerLength + start, end - start);
      if (dtype === 'F32') return new Float32Array(bytes.buffer);
      if (dtype === 'BF16') return widen(bytes);
      throw new Error(`${name} in ${path} is ${dtype}; only BF16 and F32 can be converted.`);
    };
    return { name, shape, read };
  });
}

/** A bfloat16 is the top half of a float32. */
function widen(bytes: Buffer): Float32Array {
  const words = new Uint32Array(new Uint16Array(bytes.buffer));
  for (let i = 0; i < words.length; i++) words[i] <<= 16;
  return new Float32Array(words.buffer);
}

function readBytes(path: string, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  const file = openSync(path, 'r');
  try {
    if (readSync(file, bytes, 0, length, position) < length) throw new Error(`${path} is cut short. Delete it.`);
    return bytes;
  } finally {
    closeSync(file);
  }
}
