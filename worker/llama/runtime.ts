import { ToolmaskError } from '../../src/errors.js';
import { host } from '../host.js';
import { installKernels } from '../kernels/install.js';
import {
  type Build,
  exportName,
  FUNCTIONS,
  type FunctionName,
  type Layout,
  layoutOf,
  METHODS,
  STRUCT_ROOM,
} from './abi.js';
import type { Glue, GlueInsides, GlueScope, WasmFunction } from './glue.js';
import { createMemory, Heap } from './heap.js';
import { ErrorLog } from './log.js';

/** How long an idle thread spins before it sleeps, from 0 to 100. This is llama.cpp's default. */
const POLL_LEVEL = 50;
/** Room for the locals of every function on the stack while the compat build is suspended. */
const ASYNCIFY_STACK_BYTES = 65_536;

export interface RuntimeOptions {
  readonly build: Build;
  readonly glue: Glue;
  /** toolmask's copy of the build's wasm. */
  readonly module: WebAssembly.Module;
  /** The calling thread is one of them. */
  readonly threads: number;
  /** Starts one more thread, which runs the same glue. */
  readonly Thread?: GlueScope['Worker'];
  /** Without it, llama.cpp finds no GPU. */
  readonly gpu?: GlueScope['navigator']['gpu'];
  /** Aborting it, with a `ToolmaskError`, stops the runtime. The runtime aborts it too, when it dies. */
  readonly life?: AbortController;
}

const { promising } = WebAssembly as unknown as {
  promising(wasm: WasmFunction): (...values: Parameters<WasmFunction>) => Promise<number | bigint>;
};

/** One instance of llama.cpp. Nothing is known of its state once a call has thrown, so that ends it for good. */
export class Runtime {
  readonly build: Build;
  readonly threads: number;
  readonly layout: Layout;
  readonly log: ErrorLog = new ErrorLog();
  readonly heap: Heap;
  #glue: (() => GlueInsides) | undefined;
  #exports: Record<string, WasmFunction> = {};
  readonly #suspendable = new Map<string, ReturnType<typeof promising>>();
  readonly #life: AbortController;
  /** Fails the call that is suspended, which would otherwise wait for ever on a GPU that is gone. */
  #failCall: (error: ToolmaskError) => void = () => {};

  static async start(options: RuntimeOptions): Promise<Runtime> {
    const memory = createMemory(layoutOf(options.build).pointerSize, options.threads);
    const runtime = new Runtime(options, memory);
    try {
      await runtime.#guarded(() => runtime.#instantiate(options, memory));
      await runtime.#guarded(() => runtime.#finish(runtime.glue._wllama_start()));
      await runtime.#startThreadPool();
      return runtime;
    } catch (error) {
      runtime.stop(runtime.log.crash(error));
      throw runtime.stopped.reason;
    }
  }

  private constructor({ build, threads, life = new AbortController() }: RuntimeOptions, memory: WebAssembly.Memory) {
    this.build = build;
    this.threads = threads;
    this.layout = layoutOf(build);
    const malloc = (size: number) => this.glue._malloc(size);
    const free = (address: number) => void (this.stopped.aborted || this.glue._free(address));
    this.heap = new Heap(memory, this.layout, malloc, free);
    this.#life = life;
    life.signal.addEventListener('abort', () => {
      this.#failCall(life.signal.reason);
      this.#glue?.().PThread.terminateAllThreads();
    });
  }

  /** Aborted, with a `ToolmaskError` as its reason, once the runtime has died or was stopped. */
  get stopped(): AbortSignal {
    return this.#life.signal;
  }

  get glue(): GlueInsides {
    return (this.#glue as () => GlueInsides)();
  }

  /** Ends the threads, and fails the running call and all later ones. */
  stop(reason: ToolmaskError): void {
    this.#life.abort(reason);
  }

  /** Calls a function that never waits for the GPU or computes a graph. */
  call(name: FunctionName, ...values: number[]): number {
    this.stopped.throwIfAborted();
    try {
      return toResult(name, this.#exports[exportName(name)](...this.#toArguments(name, values)));
    } catch (error) {
      throw this.#crash(error);
    }
  }

  /** Calls a function that may suspend. No other call may start until it has ended. */
  async run(name: FunctionName, ...values: number[]): Promise<number> {
    return toResult(name, await this.#guarded(() => this.#suspend(exportName(name), this.#toArguments(name, values))));
  }

  /** Calls a virtual method that takes integers, and never suspends. */
  callMethod(object: number, method: keyof typeof METHODS, ...values: number[]): number {
    this.stopped.throwIfAborted();
    const slot = this.heap.pointer(this.heap.pointer(object) + METHODS[method] * this.layout.pointerSize);
    try {
      return Number(this.glue.wasmTable.get(this.wide(slot))(this.wide(object), ...values));
    } catch (error) {
      throw this.#crash(error);
    }
  }

  /** Fills a struct with llama.cpp's defaults, as its own tools have them. */
  async writeDefaults(convert: 'modelParams' | 'contextParams', params: number): Promise<void> {
    await this.heap.scoped((allocate) => {
      const defaults = this.call('constructDefaults', allocate(STRUCT_ROOM));
      this.call(convert, params, defaults);
      this.call('destroyDefaults', defaults);
    });
  }

  /** Puts a function in the wasm's table, and returns the pointer by which llama.cpp can call it. There is room for one. */
  installCallback(callback: WasmFunction): number {
    this.glue.wasmTable.set(this.wide(this.layout.spareSlot), callback);
    return this.layout.spareSlot;
  }

  /** A pointer, a size or a table index, as this build's wasm takes it. */
  wide(value: number): number | bigint {
    return this.layout.pointerSize === 8 ? BigInt(value) : value;
  }

  #instantiate({ glue, module, threads, Thread, gpu }: RuntimeOptions, wasmMemory: WebAssembly.Memory): Promise<void> {
    return new Promise((resolve, reject) => {
      const Module = {
        noInitialRun: true,
        wasmMemory,
        pthreadPoolSize: threads - 1,
        print: () => {},
        printErr: (line: string) => this.log.add(line),
        onAbort: (reason: unknown) => void this.#crash(reason || 'llama.cpp aborted.'),
        onRuntimeInitialized: () => {
          const { Asyncify, wasmTable } = this.glue;
          Asyncify.StackSize = ASYNCIFY_STACK_BYTES;
          if (wasmTable.get(this.wide(this.layout.spareSlot)) === this.#exports[exportName('spare')]) resolve();
          else reject(new Error('The wasm is of another version.'));
        },
        instantiateWasm: (imports: WebAssembly.Imports, done: (...values: unknown[]) => void) => {
          WebAssembly.instantiate(module, imports)
            .then((instance) => {
              this.#exports = instance.exports as Record<string, WasmFunction>;
              installKernels(module, instance, wasmMemory);
              done(instance, module);
            })
            .catch(reject);
        },
      };
      this.#glue = glue({ ...host.glueScope, Module, navigator: gpu ? { gpu } : {}, Worker: Thread });
    });
  }

  #startThreadPool(): Promise<number> {
    const { heap, layout } = this;
    return heap.scoped((allocate) => {
      const params = allocate(STRUCT_ROOM);
      heap.setInt(params + layout.threadPool.threads, this.threads);
      heap.setInt(params + layout.threadPool.poll, POLL_LEVEL);
      return this.run('startThreadPool', params);
    });
  }

  /** The default build suspends by promise integration. The compat build unwinds its stack, and rewinds it later. */
  async #suspend(name: string, values: (number | bigint)[]): Promise<number | bigint> {
    if (this.build === 'compat') return this.#finish(this.glue.wasmExports[name](...values));
    const suspendable = this.#suspendable.get(name) ?? promising(this.#exports[name]);
    this.#suspendable.set(name, suspendable);
    return suspendable(...values);
  }

  /** A call that has unwound gives its true result later. */
  async #finish(result: number | bigint): Promise<number | bigint> {
    const { Asyncify } = this.glue;
    return Asyncify.currData ? Asyncify.whenDone() : result;
  }

  #guarded<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.stopped.throwIfAborted();
      this.#failCall = reject;
      work().then(resolve, (error) => reject(this.#crash(error)));
    });
  }

  #crash(error: unknown): ToolmaskError {
    this.stop(error instanceof ToolmaskError ? error : this.log.crash(error));
    return this.stopped.reason;
  }

  #toArguments(name: FunctionName, values: readonly number[]): (number | bigint)[] {
    const signature = FUNCTIONS[name][1];
    return values.map((value, index) => (signature[index] === 'p' ? this.wide(value) : value));
  }
}

function toResult(name: FunctionName, value: number | bigint): number {
  return FUNCTIONS[name][1].endsWith(':p') ? Number(value) >>> 0 : Number(value);
}
