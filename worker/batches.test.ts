import { expect, test } from 'vitest';
import { batchSizeFor, leadIn } from './batches.js';

/** For each token, whether its batch has the 64 tokens that the tiled attention kernel needs. */
const kernels = (tokens, batch) =>
  Array.from({ length: tokens }, (_, index) => Math.min(batch, tokens - index + (index % batch)) >= 64);

test('after its lead-in, each token of a prompt meets the kernel that it meets in full batches', () => {
  const batch = batchSizeFor({ useGpu: false, hasProjector: false });
  expect(batch).toBeLessThan(512);
  for (let tokens = 1; tokens < 1200; tokens++) {
    const first = leadIn(tokens, batch);
    expect([...kernels(first, batch), ...kernels(tokens - first, batch)].join()).toBe(kernels(tokens, 512).join());
    expect(leadIn(tokens, 512)).toBe(0);
  }
});
