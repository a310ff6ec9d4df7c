import { readFile } from 'node:fs/promises';
import { GGMLQuantizationType, GGUFValueType, serializeGgufMetadata } from '@huggingface/gguf';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GGML_QUANT_SIZES } from '../../../node_modules/@huggingface/gguf/src/quant-descriptions.js';
import { array, string, uint32 } from '../../../scripts/models/gguf-writer.js';
import { randomModel } from '../../../scripts/models/index.js';
import { encode, parseWithLibrary, tinyGguf } from '../testing/ggufs.js';
import { readGguf, readTensors } from './read-gguf.js';
import { tensorSize } from './tensor-size.js';

const read = (bytes) => readGguf(new Blob([bytes]));
const notGguf = (message) => ({ code: 'not-gguf', message: expect.stringMatching(message) });

test('tensors lie where @huggingface/gguf finds them', async () => {
  const bytes = tinyGguf();
  const { tensorInfos, tensorDataOffset } = await parseWithLibrary(bytes);
  const expected = tensorInfos.map(({ name, dtype, offset }) => ({
    name,
    type: dtype,
    weights: 25_000,
    start: Number(tensorDataOffset + offset),
  }));
  expect(await readTensors(new Blob([bytes]))).toEqual(expected);
});

describe('metadata', () => {
  test('equals what @huggingface/gguf reads from a model with a real vocabulary', async () => {
    const bytes = await readFile(await randomModel({ vocabulary: 'sentencepiece' }));
    const {
      version: _version,
      tensor_count: _tensors,
      kv_count: _pairs,
      ...pairs
    } = (await parseWithLibrary(bytes)).metadata;
    const withoutBom = JSON.stringify(await read(bytes)).replaceAll('"\uFEFF', '"');
    expect(withoutBom === JSON.stringify(pairs)).toBe(true);
  });

  test.each([
    ['UINT8', 200],
    ['INT8', -100],
    ['UINT16', 60_000],
    ['INT16', -30_000],
    ['UINT32', 4e9],
    ['INT32', -2e9],
    ['FLOAT32', 0.5],
    ['BOOL', true],
    ['STRING', 'café 🧭'],
    ['UINT64', 2n ** 40n],
    ['INT64', -(2n ** 40n)],
    ['FLOAT64', 0.1],
  ])('reads %s, and what follows it', async (name, value) => {
    const bytes = serializeGgufMetadata({
      version: { type: GGUFValueType.UINT32, value: 3 },
      tensor_count: { type: GGUFValueType.UINT64, value: 0n },
      kv_count: { type: GGUFValueType.UINT64, value: 2n },
      one: { type: GGUFValueType[name], value },
      next: { type: GGUFValueType.STRING, value: 'end' },
    });
    const expected = typeof value === 'bigint' ? Number(value) : value;
    expect({ ...(await read(bytes)) }).toEqual({ one: expected, next: 'end' });
  });

  test('keeps a byte order mark at the start of a token', async () => {
    expect((await read(encode({ tokens: array([string('\uFEFFusing')]) }))).tokens).toEqual(['\uFEFFusing']);
  });

  test('reads a header that is longer than the first read', async () => {
    const metadata = await read(encode({ long: string('x'.repeat(20e6)), after: uint32(7) }));
    expect([metadata.long.length, metadata.after]).toEqual([20e6, 7]);
  });

  test('is read once for a Blob', async () => {
    const file = new Blob([tinyGguf()]);
    expect(await readGguf(file)).toBe(await readGguf(file));
  });
});

describe('a file that is not a whole GGUF', () => {
  test.each([
    ['', /empty/],
    ['\n<!doctype html><title>app</title>', /HTML page/],
    ['version https://git-lfs.github.com/spec/v1\noid sha256:00', /Git LFS pointer/],
    ['PK\x03\x04', /does not start with "GGUF"/],
    ['GGUF\x01\0\0\0', /version 1/],
    ['GGUF\0\0\0\x03', /little-endian/],
    [`GGUF\x03\0\0\0${'\0'.repeat(8)}\x7f${'\0'.repeat(500)}`, /repeats a key/],
  ])('is refused with its cause: %#', async (content, cause) => {
    await expect(read(content)).rejects.toMatchObject(notGguf(cause));
  });

  test('is refused wherever it was cut', async () => {
    const bytes = tinyGguf({ weights: 32 });
    await read(bytes);
    for (let length = 1; length < bytes.length; length++) {
      await expect(read(bytes.subarray(0, length))).rejects.toMatchObject(notGguf(/truncated/));
    }
  });

  test('is refused when one byte of a quantised tensor is missing', async () => {
    const values = () => new Float32Array(32 * 16);
    const bytes = encode({}, [{ name: 'q', shape: [32, 16], type: GGMLQuantizationType.Q8_0, values }]);
    await read(bytes);
    await expect(read(bytes.subarray(0, -1))).rejects.toMatchObject(
      notGguf(`${bytes.length - 1} of its ${bytes.length}`),
    );
  });

  test('is called by its name', async () => {
    await expect(readGguf(new File(['notes'], 'notes.txt'))).rejects.toMatchObject(notGguf(/^notes\.txt /));
  });

  test('gives no other kind of error, however its header is damaged', async () => {
    const damage = fc.array(fc.tuple(fc.nat(127), fc.nat(255)), { minLength: 1, maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(damage, async (edits) => {
        const bytes = tinyGguf({ weights: 32 });
        for (const [at, byte] of edits) bytes[at] = byte;
        const outcome = await read(bytes).then(
          (metadata) => JSON.stringify(metadata) && 'read',
          (error) => error.code,
        );
        expect(['read', 'not-gguf']).toContain(outcome);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

test('tensor sizes agree with @huggingface/gguf for every type that a file can hold', () => {
  const onlyInMemory = [GGMLQuantizationType.Q8_1, GGMLQuantizationType.Q8_K];
  const types = Object.keys(GGML_QUANT_SIZES)
    .map(Number)
    .filter((type) => !onlyInMemory.includes(type));
  expect(types.map((type) => tensorSize(type, 1024))).toEqual(types.map((type) => (GGML_QUANT_SIZES[type] * 1024) / 8));
});
