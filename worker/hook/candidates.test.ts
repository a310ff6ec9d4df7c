import { expect, test } from 'vitest';
import { Candidates } from './candidates.js';

const ARRAY_WORD = 4;
const onlyOdd = { allows: (token) => token % 2 === 1, mask: () => new Uint32Array(2).fill(0xaaaaaaaa) };

function filter(tokens, { pointerSize, address }) {
  const buffer = new ArrayBuffer(address + 12 * tokens.length);
  const header = new Uint32Array(buffer, 4 * ARRAY_WORD, 4);
  header[0] = address;
  header[pointerSize / 4] = tokens.length;
  const entries = new DataView(buffer, address);
  for (const [index, token] of tokens.entries()) entries.setInt32(12 * index, token, true);
  const corrected = new Candidates(() => buffer, pointerSize).filter(ARRAY_WORD, onlyOdd);
  return { corrected, logits: tokens.map((_, index) => entries.getFloat32(12 * index + 4, true)) };
}

test.each([
  { pointerSize: 8, address: 64 },
  { pointerSize: 4, address: 2 ** 31 + 0xfff4 },
])('bans candidates behind a pointer of $pointerSize bytes to $address', (memory) => {
  expect(filter([7], memory)).toEqual({ corrected: false, logits: [0] });
  expect(filter([6], memory)).toEqual({ corrected: true, logits: [-Infinity] });
  expect(filter([63, 0, 31, 16, 47], memory)).toEqual({ corrected: false, logits: [0, -Infinity, 0, -Infinity, 0] });
});
