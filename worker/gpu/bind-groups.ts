/**
 * llama.cpp makes a bind group for every dispatch, and writes its parameters by themselves. Here a bind group is made once,
 * and serves batches of every size: it says only where its operands start. Each distinct set of parameters has a slot of
 * its own, which never changes and is named at the dispatch.
 */

/** Past either limit, all starts anew. A graph of 28 layers takes up to about 400 bind groups, and each size of it 50 slots. */
export const LIMITS = { groups: 8192, slots: 16_384 } as const;
/** The room for a dispatch's parameters. No device needs offsets further apart. */
const SLOT_BYTES = 256;

export interface Range {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly size: number;
  readonly isReadOnly?: boolean;
}

/** What one dispatch works on. */
export interface Work {
  readonly operands: readonly Range[];
  readonly parameters: Uint32Array;
}

export interface Binding {
  readonly group: GPUBindGroup;
  /** The one dynamic offset, which is that of the parameters. */
  readonly offsets: Uint32Array;
}

export class BindGroups {
  readonly #device: GPUDevice;
  readonly #onClear: () => void;
  readonly #layouts = new Map<string, GPUBindGroupLayout>();
  readonly #bufferIds = new WeakMap<GPUBuffer, number>();
  #bufferCount = 0;
  readonly #groups = new Map<string, GPUBindGroup>();
  readonly #slots = new Map<string, Uint32Array>();
  /** It is never destroyed, but collected with the last bind group that uses it. */
  #parameters: GPUBuffer | undefined;
  /** The last slots, which the GPU does not have yet. */
  #unsent: Uint32Array[] = [];

  /** `onClear` should let go of the bindings that were handed out, so that their memory is freed. They stay good. */
  constructor(device: GPUDevice, onClear: () => void) {
    this.#device = device;
    this.#onClear = onClear;
  }

  /** The layout for a shader with such operands, and then its parameters. */
  layout(operands: readonly Range[]): GPUBindGroupLayout {
    const types = operands.map(
      ({ isReadOnly }) => (isReadOnly ? 'read-only-storage' : 'storage') as GPUBufferBindingType,
    );
    const known = this.#layouts.get(types.join());
    if (known) return known;
    const buffers = [...types.map((type) => ({ type })), { type: 'uniform', hasDynamicOffset: true } as const];
    const entries = buffers.map((buffer, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer }));
    const layout = this.#device.createBindGroupLayout({ entries });
    this.#layouts.set(types.join(), layout);
    return layout;
  }

  /** Call `flush` before the dispatch is submitted. A slot has zeros after its parameters. */
  bind({ operands, parameters }: Work): Binding {
    if (this.#groups.size >= LIMITS.groups || this.#slots.size >= LIMITS.slots) this.#clear();
    return { group: this.#groupFor(operands), offsets: this.#slotFor(parameters) };
  }

  /** Sends the parameters that are new, in one write. */
  flush(): void {
    const unsent = this.#unsent;
    if (unsent.length === 0) return;
    const words = new Uint32Array(new ArrayBuffer(unsent.length * SLOT_BYTES));
    for (const [index, slot] of unsent.entries()) words.set(slot, (index * SLOT_BYTES) / words.BYTES_PER_ELEMENT);
    const start = (this.#slots.size - unsent.length) * SLOT_BYTES;
    this.#device.queue.writeBuffer(this.#parameters as GPUBuffer, start, words);
    this.#unsent = [];
  }

  /** For a buffer that is being destroyed. */
  forget(buffer: GPUBuffer): void {
    if (this.#bufferIds.has(buffer)) this.#clear();
  }

  #clear(): void {
    this.flush();
    this.#groups.clear();
    this.#slots.clear();
    this.#parameters = undefined;
    this.#onClear();
  }

  #groupFor(operands: readonly Range[]): GPUBindGroup {
    const key = operands
      .map(({ buffer, offset, isReadOnly }) => `${this.#idOf(buffer)} ${offset} ${isReadOnly}`)
      .join();
    const known = this.#groups.get(key);
    if (known) return known;
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.#parameters ??= this.#device.createBuffer({ size: LIMITS.slots * SLOT_BYTES, usage });
    const resources = [
      ...operands.map((operand) => this.#widest(operand, operands)),
      { buffer: this.#parameters, size: SLOT_BYTES },
    ];
    const group = this.#device.createBindGroup({
      layout: this.layout(operands),
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
    this.#groups.set(key, group);
    return group;
  }

  /** A shader knows its operands' sizes from its parameters. So a range may reach as far as it can without an overlap. */
  #widest({ buffer, offset, isReadOnly }: Range, all: readonly Range[]): GPUBufferBinding {
    const later = isReadOnly ? [] : all.filter((other) => other.buffer === buffer && other.offset > offset);
    const end = Math.min(buffer.size, ...later.map((other) => other.offset));
    const most = this.#device.limits.maxStorageBufferBindingSize;
    return { buffer, offset, size: Math.min(end - offset, most - (most % Uint32Array.BYTES_PER_ELEMENT)) };
  }

  #slotFor(parameters: Uint32Array): Uint32Array {
    const key = parameters.join();
    const known = this.#slots.get(key);
    if (known) return known;
    const offsets = Uint32Array.of(this.#slots.size * SLOT_BYTES);
    this.#slots.set(key, offsets);
    this.#unsent.push(parameters);
    return offsets;
  }

  #idOf(buffer: GPUBuffer): number {
    if (!this.#bufferIds.has(buffer)) this.#bufferIds.set(buffer, this.#bufferCount++);
    return this.#bufferIds.get(buffer) as number;
  }
}
