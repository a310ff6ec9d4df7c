/**
 * A batch may keep a CPU busy for seconds, and no message reaches a busy worker. So llama.cpp's abort callback, which
 * it calls after each operation of a graph, now and then suspends the computation to let messages in.
 */
import type { WasmFunction } from './glue.js';
import type { Runtime } from './runtime.js';
import { I32, imported, moduleOf, nameOf, sized, typeOf } from './small-wasm.js';

const CHECK_EVERY_MS = 50;
/** A browser's clock is slow to read, and a step has hundreds of operations, during which the other threads wait. */
const OPERATIONS_PER_READING = 8;

const OP = { if: 0x04, else: 0x05, end: 0x0b, call: 0x10, i32Const: 0x41 } as const;

/** Lets pending events run, and then says whether to stop. */
export type ShouldStop = () => Promise<boolean>;

const installed = new WeakMap<Runtime, Interrupter>();

export class Interrupter {
  /** For `llama_context_params`. */
  readonly callback: number;
  #shouldStop: ShouldStop | undefined;
  #nextCheck = 0;
  /** The compat build enters the callback a second time to resume, and must then take the same way through it. */
  #isSuspended = false;

  /** A runtime has room for one callback, so its contexts share it. */
  static of(runtime: Runtime): Interrupter {
    const interrupter = installed.get(runtime) ?? new Interrupter(runtime);
    installed.set(runtime, interrupter);
    return interrupter;
  }

  private constructor(runtime: Runtime) {
    const { Asyncify } = runtime.glue;
    let operations = 0;
    const isLate = (): boolean => ++operations % OPERATIONS_PER_READING === 0 && performance.now() >= this.#nextCheck;
    const isDue = (): boolean => this.#isSuspended || (this.#shouldStop !== undefined && isLate());
    const ask = async (): Promise<number> => {
      const stop = await this.#shouldStop?.();
      this.#nextCheck = performance.now() + CHECK_EVERY_MS;
      return Number(stop);
    };
    const unwindOrResume = (): unknown => {
      this.#isSuspended = !this.#isSuspended;
      return Asyncify.handleAsync(ask);
    };
    const check = runtime.build === 'compat' ? unwindOrResume : new (Reflect.get(WebAssembly, 'Suspending'))(ask);
    const { exports } = new WebAssembly.Instance(callbackModule(runtime.layout.pointerSize), {
      js: { isDue, check },
    });
    this.callback = runtime.installCallback(exports.callback as WasmFunction);
  }

  async during<T>(shouldStop: ShouldStop | undefined, compute: () => Promise<T>): Promise<T> {
    this.#shouldStop = shouldStop;
    this.#nextCheck = performance.now() + CHECK_EVERY_MS;
    try {
      return await compute();
    } finally {
      this.#shouldStop = undefined;
    }
  }
}

/** A function table takes only wasm functions. This one is `(data) => isDue() ? check() : 0`. */
function callbackModule(pointerSize: number): WebAssembly.Module {
  const body = [OP.call, 0, OP.if, I32, OP.call, 1, OP.else, OP.i32Const, 0, OP.end, OP.end];
  return moduleOf(
    [1, ...sized(2, ...typeOf(':i', pointerSize), ...typeOf('p:i', pointerSize))],
    [2, ...sized(2, ...imported('isDue'), ...imported('check'))],
    [3, ...sized(1, 1)], // one function, of the second type
    [7, ...sized(1, ...nameOf('callback'), 0, 2)],
    [10, ...sized(1, ...sized(0, ...body))],
  );
}
