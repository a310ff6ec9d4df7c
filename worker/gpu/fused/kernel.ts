/** What toolmask's own shaders share: how they are told where their tensors are. */
import type { Range, Work } from '../bind-groups.js';
import { BINDING_ALIGNMENT } from '../limits.js';
import type { Tensor } from './graph.js';
import { endOf, FLOAT_BYTES, VECTOR_BYTES } from './tensors.js';

/** One dispatch of one of toolmask's shaders. */
export interface Kernel extends Work {
  /** It tells this shader's code from any other. */
  readonly label: string;
  code(): string;
  readonly workgroups: readonly [x: number, y: number, z: number];
}

/** Dispatches that do the work of some of a graph's steps. */
export interface Fusion {
  readonly steps: readonly Tensor[];
  readonly kernels: readonly Kernel[];
}

/** As the offset of a tensor that is not there. */
export const NONE = 0xffff_ffff;
/** A workgroup keeps a whole head in its own memory, whose size is fixed when the shader is compiled. */
export const LONGEST_HEAD = 512;

/** One binding for several tensors of a buffer, since a shader has few bindings and they must not overlap. */
export class Window implements Range {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  /** It is infinite if the tensors are in several buffers, so that no device takes it. */
  readonly size: number;
  readonly isReadOnly: boolean;

  constructor(access: 'read' | 'write', optional: readonly (Tensor | undefined)[]) {
    const tensors = optional.filter((tensor) => tensor !== undefined);
    const start = Math.min(...tensors.map(({ offset }) => offset));
    this.buffer = tensors[0].buffer;
    this.offset = start - (start % BINDING_ALIGNMENT);
    const isWhole = tensors.every(({ buffer }) => buffer === this.buffer);
    this.size = isWhole ? Math.max(...tensors.map(endOf)) - this.offset : Infinity;
    this.isReadOnly = access === 'read';
  }

  /** Where a tensor starts, in units of this many bytes. */
  at(tensor: Tensor | undefined, unit: number): number {
    return tensor ? (tensor.offset - this.offset) / unit : NONE;
  }
}

const real = new Float32Array(1);
const bits = new Uint32Array(real.buffer);

/** A struct of parameters, as WGSL declares it and as its words. */
export class Struct<Field extends string> {
  readonly code: string;
  readonly #fields: readonly [Field, 'u32' | 'f32'][];

  /** `tail` declares what follows these fields. */
  constructor(name: string, fields: Record<Field, 'u32' | 'f32'>, tail = '') {
    this.#fields = Object.entries(fields) as [Field, 'u32' | 'f32'][];
    const declared = this.#fields.map(([field, type]) => `${field}: ${type},`);
    this.code = `struct ${name} { @align(${VECTOR_BYTES}) ${declared.join(' ')} ${tail} }`;
  }

  words(values: Record<Field, number>): number[] {
    const words = this.#fields.map(([field, type]) => {
      real[0] = values[field];
      return type === 'f32' ? bits[0] : values[field];
    });
    // WGSL starts each struct of a list at a whole vector.
    while (words.length % (VECTOR_BYTES / FLOAT_BYTES) > 0) words.push(0);
    return words;
  }
}

/** Writes a loop out, since some compilers would keep its arrays in slow memory. */
export function unrolled(count: number, line: (index: number) => string, separator = '\n'): string {
  return Array.from({ length: count }, (_, index) => line(index)).join(separator);
}
