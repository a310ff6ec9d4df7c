/**
 * Stands between llama.cpp and a device. It notes what llama.cpp dispatches for a graph, so that the same graph can later
 * be submitted again without llama.cpp, which takes several times as long to work the dispatches out. Whatever llama.cpp
 * does outside a graph, such as writing inputs and reading results, goes straight to the device.
 */
import { BindGroups, type Binding, type Range, type Work } from './bind-groups.js';
import { SCRATCH_BYTES } from './fused/attention.js';
import type { Kernel } from './fused/kernel.js';
import { inParts, type Limits } from './output-layer.js';

/** Drafts give graphs of many sizes. Past this many, the one that was run longest ago is forgotten. */
export const MAX_RECORDINGS = 64;
/** A submission costs the host more than a hundred dispatches do, but a system resets a GPU over one that takes seconds. */
const BRIEF_MILLISECONDS = 250;
/** The dispatches of a submission that must be short. That is a few layers. */
export const PART_LENGTH = 24;

interface Dispatch extends Binding {
  readonly pipeline: GPUComputePipeline;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** What llama.cpp binds: a dispatch's operands in order, and then its parameters. */
type Entries = readonly { readonly resource: Range }[];

interface Recording {
  readonly dispatches: Dispatch[];
  /** Whether its last batch was quick enough for fewer parts. */
  isBrief: boolean;
}

/** Stands in for a pipeline, which is compiled at its first dispatch, when its bindings are known. */
interface Shader {
  readonly label: string | undefined;
  readonly constants?: GPUProgrammableStage['constants'];
  code(): string;
  pipeline?: GPUComputePipeline;
  getBindGroupLayout?(): void;
}

export class Recorder {
  readonly #device: GPUDevice;
  /** A copy, since the device's own are slow to read. */
  readonly limits: Limits;
  readonly scratch: Range;
  readonly #groups: BindGroups;
  /** By their code, or toolmask's own by their labels. Each context of llama.cpp would compile its own. */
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
    const buffer = device.createBuffer({ size: SCRATCH_BYTES, usage: GPUBufferUsage.STORAGE });
    this.scratch = { buffer, offset: 0, size: SCRATCH_BYTES };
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
      createComputePipeline: (descriptor: GPUComputePipelineDescriptor) => {
        if (!this.#recording) return device.createComputePipeline(descriptor);
        const { module, constants } = descriptor.compute;
        const shader = { label: descriptor.label, constants, code: () => String(module), getBindGroupLayout() {} };
        return this.#shaderFor(JSON.stringify(constants) + module, shader);
      },
      // llama.cpp writes a dispatch's parameters only after it has made the bind group.
      createBindGroup: (descriptor: GPUBindGroupDescriptor) =>
        this.#recording ? descriptor.entries : device.createBindGroup(descriptor),
      createCommandEncoder: () => (this.#recording ? this.#createEncoder() : device.createCommandEncoder()),
      queue: {
        submit: (commands: GPUCommandBuffer[]) => void (this.#recording || queue.submit(commands)),
        writeBuffer: (buffer: GPUBuffer, offset: number, bytes: Uint8Array<ArrayBuffer>) => {
          if (!this.#recording) return queue.writeBuffer(buffer, offset, bytes, 0, bytes.length);
          if (!(buffer.usage & GPUBufferUsage.UNIFORM)) throw new Error('A graph wrote more than parameters.');
          this.#parameters.set(offset, new Uint32Array(bytes.slice().buffer));
        },
        onSubmittedWorkDone: () => queue.onSubmittedWorkDone(),
      },
    };
  }

  /** Submits the graph of this key. If it is new, `encode` gives its dispatches, through llama.cpp or `dispatch`. */
  run(key: string, encode: () => void): void {
    const known = this.#recordings.get(key);
    const recording = known ?? { dispatches: [], isBrief: false };
    const { dispatches } = recording;
    this.#running.set(recording, performance.now());
    if (known?.isBrief) {
      // The first part keeps the GPU busy while the driver checks the rest.
      this.#submit(dispatches.slice(0, PART_LENGTH));
      this.#submit(dispatches.slice(PART_LENGTH));
    } else if (known) {
      for (let at = 0; at < dispatches.length; at += PART_LENGTH) this.#submit(dispatches.slice(at, at + PART_LENGTH));
    } else {
      this.#recording = recording;
      encode();
      this.#recording = undefined;
      // Each whole part was submitted as soon as it was recorded.
      this.#submit(dispatches.slice(dispatches.length - (dispatches.length % PART_LENGTH)));
    }
    this.#recordings.delete(key);
    this.#recordings.set(key, recording);
    const [oldest] = this.#recordings.keys();
    if (this.#recordings.size > MAX_RECORDINGS) this.#recordings.delete(oldest);
  }

  /** Adds one of toolmask's own shaders to the graph that is being encoded. */
  dispatch(kernel: Kernel): void {
    const { label, code, workgroups } = kernel;
    this.#record(this.#shaderFor(label, { label, code }), kernel, workgroups);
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

  #shaderFor(key: string, shader: Shader): Shader {
    if (!this.#shaders.has(key)) this.#shaders.set(key, shader);
    return this.#shaders.get(key) as Shader;
  }

  #compile({ label, constants, code }: Shader, operands: readonly Range[]): GPUComputePipeline {
    const device = this.#device;
    const layout = device.createPipelineLayout({ bindGroupLayouts: [this.#groups.layout(operands)] });
    const module = device.createShaderModule({ code: code() });
    return device.createComputePipeline({ label, layout, compute: { module, constants } });
  }

  #record(shader: Shader, work: Work, [x, y, z]: Kernel['workgroups']): void {
    const { dispatches } = this.#recording as Recording;
    shader.pipeline ??= this.#compile(shader, work.operands);
    dispatches.push({ pipeline: shader.pipeline, ...this.#groups.bind(work), x, y, z });
    if (dispatches.length % PART_LENGTH === 0) this.#submit(dispatches.slice(-PART_LENGTH));
  }

  #createEncoder(): object {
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
        const operands = entries.map(({ resource }) => resource);
        const parameters = this.#parameters.get((operands.pop() as Range).offset) as Uint32Array;
        // A part has more workgroups than it needs, and those that are left over end at once.
        for (const part of inParts({ operands, parameters }, this.limits)) this.#record(shader, part, [x, y, z]);
      },
      end: () => {},
    };
    return { beginComputePass: () => pass, finish: () => ({}) };
  }

  #submit(dispatches: readonly Dispatch[]): void {
    if (dispatches.length === 0) return;
    this.#groups.flush();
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
    this.#isBusy = true;
  }
}
