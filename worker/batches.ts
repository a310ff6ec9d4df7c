/** How many prompt tokens llama.cpp evaluates at once by default. */
const FULL_BATCH = 512;
const SMALL_BATCH = 128;
/** On a CPU, attention takes another kernel, which rounds differently, for a batch of fewer tokens than this. */
const ATTENTION_TILE = 64;

/** An aborted request holds the engine until its batch ends, and a CPU is slow. But an image must fit in one batch. */
export function batchSizeFor({ useGpu, hasProjector }: { useGpu: boolean; hasProjector: boolean }): number {
  return useGpu || hasProjector ? FULL_BATCH : SMALL_BATCH;
}

/**
 * How many of a prompt's new tokens to evaluate on their own first, so that each token meets the kernel that it would
 * meet in full batches. The logits are then stock wllama's, bit for bit.
 */
export function leadIn(newTokens: number, batchSize: number): number {
  const endsShort = (size: number): boolean => newTokens % size > 0 && newTokens % size < ATTENTION_TILE;
  return endsShort(batchSize) && !endsShort(FULL_BATCH) ? ATTENTION_TILE : 0;
}
