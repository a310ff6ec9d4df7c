/** How many prompt tokens llama.cpp evaluates at once by default. */
const FULL_BATCH = 512;
const SMALL_BATCH = 128;

/** An aborted request holds the engine until its batch ends, and a CPU is slow. But an image must fit in one batch. */
export function batchSizeFor({ useGpu, hasProjector }: { useGpu: boolean; hasProjector: boolean }): number {
  return useGpu || hasProjector ? FULL_BATCH : SMALL_BATCH;
}
