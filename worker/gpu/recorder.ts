/**
 * Stands between llama.cpp and a device. It notes what llama.cpp dispatches for a graph, so that the same graph can later
 * be submitted again without llama.cpp, which takes several times as long to work the dispatches out. Whatever llama.cpp
 * does outside a graph, such as writing inputs and reading results, goes straight to the device.
 */
import { BindGroups, type Binding, type Range } from './bind-groups.js';
import { inParts, type Limits } from './output-layer.js';

/** Drafts give graphs of many sizes. Past this many, the one that was run longest ago is forgotten. */
export const MAX_RECORDINGS = 64;
/** A submission costs the host more than a hundred dispatches do, but a system resets a GPU over one that takes seconds. */
const BRIEF_MILLISECONDS = 250;

interface Dispatch extends Binding {
  readonly pipeline: GPUComputePipeline;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** What llama.cpp binds: a dispatch's operands in order, and then its parameters. */
type Entries = readonly { readonly resource: Range }[];

interface Recording {
  /** As llama.cpp submitted them. */
  readonly parts: Dispatch[][];
  /** Whether its last batch was quick enough for fewer parts. */
  isBrief: boolean;
}

/** Stands in for a pipeline, which is compiled at its first dispatch, when its bindings are known. */
interface Shader {
  readonly code: string;
  readonly descriptor: GPUComputePipelineDescriptor;
  pipeline?: GPUComputePipeline;
  getBindGroupLayout(): void;
}

export class Recorder {
  readonly #device: GPUDevice;
  /** A copy, since the device's own are slow to read. */
  readonly limits: Limits;
  readonly #groups: BindGroups;
  /** By their code. Each context of llama.cpp would compile its own. */
  readonly #shaders = new Map<string, Shader>();
  /** By their graphs' keys, in order of use. */
  readonly #recordings = new Map<string, Recording>();
  #recording: Recording | undefined;
  /** The last words that llama.cpp wrote at each offset of its own buffer of parameters. */
  readonly #parameters = new Map<number, Uint32Array>();
  /** The graphs of the batch that is being computed, with the time at which each started. */
  readonly #running = new Map<Recording, number>();
  /** Whether no read-back has come after the last graph. llama.cpp waits for each read-back. */
  #isBusy = false;

  constructor(device: GPUDevice) {
    const { maxBufferSize, maxStorageBufferBindingSize } = device.limits;
    this.#device = device;
    this.limits = { maxBufferSize, maxStorageBufferBindingSize };
    this.#groups = new BindGroups(device, () => this.#recordings.clear());
  }

  /** As much of a `GPUDevice` as llama.cpp uses. */
  standIn(): object {
    const device = this.#device;
    const { queue } = device;
    return {
      lost: device.lost,
      destroy: () => device.destroy(),
      createBuffer: (descriptor: GPUBufferDescriptor) => this.#watch(device.createBuffer(descriptor)),
      createShaderModule: (descriptor: GPUShaderModuleDescriptor) =>
        this.#recording ? descriptor.code : device.createShaderModule(descriptor),
      createComputePipeline: (descriptor: GPUComputePipelineDescriptor) =>
        this.#recording ? this.#shaderFor(descriptor) : device.createComputePipeline(descriptor),
      // llama.cpp writes a dispatch's parameters only after it has made the bind group.
      createBindGroup: (descriptor: GPUBindGroupDescriptor) =>
        this.#recording ? descriptor.entries : device.createBindGroup(descriptor),
      createCommandEncoder: () => (this.#recording ? this.#createEncoder() : device.createCommandEncoder()),
      queue: {
        submit: (parts: Dispatch[][] & GPUCommandBuffer[]) => {
          if (!this.#recording) return queue.submit(parts);
          this.#recording.parts.push(...parts);
          this.#submit(parts);
        },
        writeBuffer: (buffer: GPUBuffer, offset: number, bytes: Uint8Array<ArrayBuffer>) => {
          if (!this.#recording) return queue.writeBuffer(buffer, offset, bytes, 0, bytes.length);
          if (!(buffer.usage & GPUBufferUsage.UNIFORM)) throw new Error('A graph wrote more than parameters.');
          this.#parameters.set(offset, new Uint32Array(bytes.slice().buffer));
        },
        onSubmittedWorkDone: () => queue.onSubmittedWorkDone(),
      },
    };
  }

  /** Submits the graph of this key. If it is new, `encode` has llama.cpp do so. */
  run(key: string, encode: () => void): void {
    const known = this.#recordings.get(key);
    const recording = known ?? { parts: [], isBrief: false };
    const [first = [], ...others] = recording.parts;
    this.#running.set(recording, performance.now());
    // The first part keeps the GPU busy while the driver checks the rest.
    if (known) this.#submit(known.isBrief ? [first, ([] as Dispatch[]).concat(...others)] : known.parts);
    else {
      this.#recording = recording;
      encode();
      this.#recording = undefined;
    }
    this.#recordings.delete(key);
    this.#recordings.set(key, recording);
    const [oldest] = this.#recordings.keys();
    if (this.#recordings.size > MAX_RECORDINGS) this.#recordings.delete(oldest);
  }

  /** Ends a batch: waits until the GPU has done all that was submitted. */
  async finish(): Promise<void> {
    if (this.#isBusy) await this.#device.queue.onSubmittedWorkDone();
    this.#isBusy = false;
    for (const [recording, start] of this.#running) recording.isBrief = performance.now() - start < BRIEF_MILLISECONDS;
    this.#running.clear();
  }

  #watch(buffer: GPUBuffer): GPUBuffer {
    const methods: GPUBuffer = Object.getPrototypeOf(buffer);
    // A graph knows a buffer by an address, which the next one may get.
    buffer.destroy = () => {
      this.#groups.forget(buffer);
      return methods.destroy.call(buffer);
    };
    buffer.mapAsync = (...range) => {
      this.#isBusy = false;
      return methods.mapAsync.apply(buffer, range);
    };
    return buffer;
  }

  #shaderFor(descriptor: GPUComputePipelineDescriptor): Shader {
    const code = String(descriptor.compute.module);
    const key = JSON.stringify(descriptor.compute.constants) + code;
    const shader = this.#shaders.get(key) ?? { code, descriptor, getBindGroupLayout() {} };
    this.#shaders.set(key, shader);
    return shader;
  }

  #compile({ code, descriptor: { label, compute } }: Shader, bindings: number): GPUComputePipeline {
    const device = this.#device;
    const layout = device.createPipelineLayout({ bindGroupLayouts: [this.#groups.layout(bindings)] });
    const module = device.createShaderModule({ code });
    return device.createComputePipeline({ label, layout, compute: { ...compute, module } });
  }

  #createEncoder(): object {
    const dispatches: Dispatch[] = [];
    let shader: Shader;
    let entries: Entries;
    const pass = {
      setPipeline: (standIn: Shader) => {
        shader = standIn;
      },
      setBindGroup: (_index: number, standIn: Entries) => {
        entries = standIn;
      },
      dispatchWorkgroups: (x: number, y: number, z: number) => {
        shader.pipeline ??= this.#compile(shader, entries.length);
        const operands = entries.map(({ resource }) => resource);
        const parameters = this.#parameters.get((operands.pop() as Range).offset) as Uint32Array;
        // A part has more workgroups than it needs, and those that are left over end at once.
        for (const part of inParts({ operands, parameters }, this.limits)) {
          const { group, offsets } = this.#groups.bind(part);
          dispatches.push({ pipeline: shader.pipeline, group, offsets, x, y, z });
        }
      },
      end: () => {},
    };
    return { beginComputePass: () => pass, finish: () => dispatches };
  }

  #submit(parts: readonly Dispatch[][]): void {
    this.#groups.flush();
    for (const dispatches of parts.filter(({ length }) => length > 0)) {
      const encoder = this.#device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      let current: GPUComputePipeline | undefined;
      for (const { pipeline, group, offsets, x, y, z } of dispatches) {
        if (pipeline !== current) pass.setPipeline(pipeline);
        current = pipeline;
        pass.setBindGroup(0, group, offsets, 0, 1);
        pass.dispatchWorkgroups(x, y, z);
      }
      pass.end();
      this.#device.queue.submit([encoder.finish()]);
    }
    this.#isBusy = true;
  }
}
