import { ToolmaskError } from '../errors.js';

export function bytesIn(files: readonly { readonly size: number }[]): number {
  return files.reduce((sum, file) => sum + file.size, 0);
}

/** The sum of sizes, if all are known. */
export function totalSize(sizes: readonly (number | undefined)[]): number | undefined {
  return sizes.every((size) => size !== undefined) ? sizes.reduce((sum, size) => sum + size, 0) : undefined;
}

/** The largest model that the engine can load, in bytes. */
export interface SizeLimit {
  /** For any one file. */
  readonly file: number;
  /** For all parts together. */
  readonly total: number;
}

export const NO_SIZE_LIMIT: SizeLimit = { file: Infinity, total: Infinity };

/** Throws if files of these sizes are past the limit. A size that is not known yet counts as nothing. */
export function checkSizes(sizes: readonly (number | undefined)[], limit: SizeLimit): void {
  const known = sizes.map((size) => size ?? 0);
  const total = known.reduce((sum, size) => sum + size, 0);
  if (total > limit.total) throw tooLarge('a model', total, limit.total);
  const largest = Math.max(...known);
  if (largest > limit.file) throw tooLarge('a model file', largest, limit.file);
}

function tooLarge(what: string, size: number, most: number): ToolmaskError {
  const problem = `This browser can run ${what} of up to ${most} bytes, and this one has at least ${size}.`;
  return new ToolmaskError('model-too-large', `${problem} Load a smaller model or quantisation.`);
}
