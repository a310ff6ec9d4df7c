import { ToolmaskError } from '../../src/errors.js';
import type { Layout } from './abi.js';

const PAGE = 65_536;
const MIB = 2 ** 20;
const INITIAL_BYTES = 128 * MIB;
const MAXIMUM_BYTES = 4096 * MIB;

type View<T> = new (buffer: ArrayBufferLike, address: number, length: number) => T;

/** Gives zeroed memory, or memory that holds these bytes or this C string. */
type Allocate = (content: number | Uint8Array | string) => number;

/**
 * iOS refuses to reserve the whole address space, so this asks for less until it is granted. Safari 26.2 crashes if the
 * memory grows while other threads use it, so there it has its full size at once. Untouched pages cost nothing.
 */
export function createMemory(pointerSize: number, threads: number): WebAssembly.Memory {
  const pages = (bytes: number) => (pointerSize === 8 ? BigInt(bytes / PAGE) : bytes / PAGE);
  // Every browser on iOS is Safari's engine. Chrome elsewhere names that engine too.
  const isFixed = threads > 1 && /AppleWebKit(?!.*Chrome\/)/.test(navigator.userAgent);
  // The compat build cannot count a full 4 GiB in its 32 bits.
  for (
    let maximum = MAXIMUM_BYTES - (isFixed ? INITIAL_BYTES : 0);
    maximum >= INITIAL_BYTES;
    maximum -= INITIAL_BYTES
  ) {
    const address = pointerSize === 8 ? 'i64' : undefined;
    const initial = isFixed ? maximum : INITIAL_BYTES;
    const descriptor = { initial: pages(initial), maximum: pages(maximum), shared: true, address };
    try {
      return new WebAssembly.Memory(descriptor as WebAssembly.MemoryDescriptor);
    } catch {}
  }
  throw new ToolmaskError('model-too-large', 'The browser gave the engine no memory. Dispose of other models first.');
}

/**
 * The wasm's memory. It is shared, so a view stays good when the memory grows. It ends at 4 GiB, so even a 64-bit
 * pointer is all in its low word.
 */
export class Heap {
  readonly #memory: WebAssembly.Memory;
  readonly #layout: Layout;
  readonly #malloc: (size: number) => number;
  readonly free: (address: number) => void;

  constructor(memory: WebAssembly.Memory, layout: Layout, malloc: (size: number) => number, free: Heap['free']) {
    this.#memory = memory;
    this.#layout = layout;
    this.#malloc = malloc;
    this.free = free;
  }

  readonly allocate: Allocate = (content) => {
    const bytes = typeof content === 'string' ? new TextEncoder().encode(`${content}\0`) : content;
    const size = typeof bytes === 'number' ? bytes : bytes.length;
    const address = this.#malloc(size) >>> 0;
    if (address === 0) throw new Error('The engine is out of memory.');
    if (typeof bytes === 'number') this.bytes(address, size).fill(0);
    else this.bytes(address, size).set(bytes);
    return address;
  };

  /** Runs `work` with memory that is freed when it ends. */
  async scoped<T>(work: (allocate: Allocate) => T | Promise<T>): Promise<T> {
    const addresses: number[] = [];
    try {
      return await work((content) => addresses[addresses.push(this.allocate(content)) - 1]);
    } finally {
      for (const address of addresses) this.free(address);
    }
  }

  view<T>(Type: View<T>, address: number, length: number): T {
    return new Type(this.#memory.buffer, address, length);
  }

  bytes(address: number, length: number): Uint8Array {
    return this.view<Uint8Array>(Uint8Array, address, length);
  }

  /** All of the memory as it is now. */
  words(): Uint32Array {
    return new Uint32Array(this.#memory.buffer);
  }

  int(address: number): number {
    return this.view<Int32Array>(Int32Array, address, 1)[0];
  }

  pointer(address: number): number {
    return this.int(address) >>> 0;
  }

  /** Writes an integer, or a pointer whose high word is zero already. */
  setInt(address: number, value: number): void {
    this.view<Int32Array>(Int32Array, address, 1)[0] = value;
  }

  setFlag(address: number, value: boolean): void {
    this.bytes(address, 1)[0] = Number(value);
  }

  /** Where a `std::vector` keeps its items. */
  vector(address: number): { begin: number; byteLength: number } {
    const begin = this.pointer(address + this.#layout.vector.begin);
    return { begin, byteLength: this.pointer(address + this.#layout.vector.end) - begin };
  }
}
