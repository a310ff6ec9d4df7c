import type { BuildLayout } from './protocol.js';

/** The names that the hook's script shares with the Emscripten glue, to which it is appended. */
declare const BUILD_LAYOUT: BuildLayout;
declare const ENVIRONMENT_IS_PTHREAD: boolean;
declare const Module: { onRuntimeInitialized(): void; onAbort(reason: unknown): void };
declare const wasmMemory: WebAssembly.Memory;
declare const wasmTable: {
  get(slot: number | bigint): WasmFunction;
  set(slot: number | bigint, value: WasmFunction): void;
};
declare function _malloc(size: number): number;
declare function _free(address: number): void;

export type WasmFunction = (...values: (number | bigint)[]) => void;

/** Everything but `layout` and `isHelperThread` exists only on the main thread, once the runtime has started. */
export const glue = {
  layout: BUILD_LAYOUT,
  isHelperThread: ENVIRONMENT_IS_PTHREAD,
  module: () => Module,
  buffer: (): ArrayBufferLike => wasmMemory.buffer,
  table: () => wasmTable,
  malloc: (size: number): number => _malloc(size) >>> 0,
  free: (address: number): void => _free(address),
  /** A pointer or a table index, as this build's wasm takes it. */
  wide: (value: number): number | bigint => (BUILD_LAYOUT.pointerSize === 8 ? BigInt(value) : value),
};
