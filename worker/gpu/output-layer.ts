/**
 * Keeps the output layer on the GPU under WebGPU's default limit of 128 MiB for one binding. llama.cpp would leave it to the
 * CPU, though it is a third of a small model.
 */
import { OP } from '../llama/abi.js';
import { hook } from '../llama/hooks.js';
import type { Runtime } from '../llama/runtime.js';
import type { Work } from './bind-groups.js';

/** Places among a multiply's parameters. `shader-edits.ts` adds the last. */
const PARAMETER = { resultOffset: 2, rows: 3, otherRows: 16 } as const;
/** This many rows are a whole number of any shader's tiles, and end at an offset that can be bound. */
const ROW_STEP = 256;

export type Limits = Pick<GPUSupportedLimits, 'maxBufferSize' | 'maxStorageBufferBindingSize'>;

/**
 * Changes what llama.cpp is told when it asks whether the GPU can multiply by a matrix. Call it before a model loads, and
 * what it gives after.
 */
export function placeWeights(runtime: Runtime, limits: Limits): () => void {
  const { heap, layout } = runtime;
  const fields = layout.tensor;
  let isLoading = true;
  let hasLargeMatrix = false;
  const withOneRow = (tensor: number, ask: () => number): number => {
    const rows = heap.int(tensor + fields.rows);
    heap.setInt(tensor + fields.rows, 1);
    const answer = ask();
    heap.setInt(tensor + fields.rows, rows);
    return answer;
  };
  const isLargeMatrix = (tensor: number): boolean => {
    const isWeights = heap.pointer(tensor + fields.sources) === 0 && heap.int(tensor + fields.layers) === 1;
    const bytes = heap.int(tensor + fields.rows) * heap.pointer(tensor + fields.rowBytes);
    return isWeights && bytes > limits.maxStorageBufferBindingSize && bytes <= limits.maxBufferSize;
  };
  const unhook = hook(runtime, 'supports', (supports, _device, node) => {
    const isMultiply = heap.int(node + fields.operation) === OP.matrixMultiply;
    // A load asks about 512 tokens, but the output layer gets only the few whose logits are wanted.
    const ask = isMultiply && isLoading ? () => withOneRow(node, supports) : supports;
    // llama.cpp also asks about the matrix by itself.
    const matrix = isMultiply ? heap.pointer(node + fields.sources) : node;
    if (!isLargeMatrix(matrix)) return ask();
    hasLargeMatrix = true;
    return withOneRow(matrix, ask);
  });
  return () => {
    isLoading = false;
    // llama.cpp asks again about every node of each new graph.
    if (!hasLargeMatrix) unhook();
  };
}

/** Cuts a multiply by a matrix that is too large for one binding into some of fewer rows. All else stays whole. */
export function inParts(work: Work, limits: Limits): Work[] {
  const [matrix, ...others] = work.operands;
  if (matrix.size <= limits.maxStorageBufferBindingSize) return [work];
  const allRows = work.parameters[PARAMETER.rows];
  const rowBytes = Math.floor(matrix.size / allRows);
  const step = Math.floor(limits.maxStorageBufferBindingSize / rowBytes / ROW_STEP) * ROW_STEP;
  return Array.from({ length: Math.ceil(allRows / step) }, (_, part) => {
    const first = part * step;
    const rows = Math.min(step, allRows - first);
    const parameters = new Uint32Array(PARAMETER.otherRows + 1);
    parameters.set(work.parameters);
    parameters[PARAMETER.resultOffset] += first;
    parameters[PARAMETER.rows] = rows;
    parameters[PARAMETER.otherRows] = allRows - rows;
    const range = { ...matrix, offset: matrix.offset + first * rowBytes, size: rows * rowBytes };
    return { operands: [range, ...others], parameters };
  });
}
