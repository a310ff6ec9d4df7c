import type { Build } from './abi.js';

export type WasmFunction = (...values: (number | bigint)[]) => number | bigint;

/** What stands in for the globals that Emscripten's script reads, so that it sees only what we hand it. */
export interface GlueScope {
  /** Emscripten's settings and callbacks. */
  readonly Module: object;
  readonly navigator: { readonly gpu?: Pick<GPU, 'requestAdapter' | 'wgslLanguageFeatures'> };
  readonly Worker?: new () => Worker;
  /** These two matter only in Node. */
  readonly require?: (name: string) => unknown;
  readonly __dirname?: string;
}

interface FileNode {
  usedBytes: number;
  stream_ops: object;
}

/** The script's own variables. They are set once the wasm has started. */
export interface GlueInsides {
  readonly wasmModule: WebAssembly.Module;
  readonly wasmMemory: WebAssembly.Memory;
  /** The exports, wrapped so that Asyncify can unwind and rewind them. */
  readonly wasmExports: Record<string, WasmFunction>;
  readonly wasmTable: {
    get(slot: number | bigint): WasmFunction;
    set(slot: number | bigint, value: WasmFunction): void;
  };
  readonly Asyncify: {
    StackSize?: number;
    readonly currData?: number | null;
    whenDone(): Promise<number>;
    handleAsync(work: () => Promise<number>): number | Promise<number>;
  };
  readonly FS: { create(path: string): FileNode; unlink(path: string): void };
  _malloc(size: number): number;
  _free(address: number): void;
  /** Starts llama.cpp's backends and its log. In the default build it gives a promise. */
  readonly _wllama_start: WasmFunction;
  readonly PThread: { terminateAllThreads(): void };
  /** Knows the objects behind the wasm's handles. */
  readonly WebGPU: { getJsObject(handle: number): GPUBuffer };
}

/** One build's Emscripten script, as a function. Each call starts an instance of its own. */
export type Glue = (scope: GlueScope) => () => GlueInsides;

export type Glues = Readonly<Record<Build, Glue>>;
