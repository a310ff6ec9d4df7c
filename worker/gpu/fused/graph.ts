/** Reads a ggml graph out of the wasm memory, as plain objects. */
import { FLAG, GPU_BUFFER_BASE, OP } from '../../llama/abi.js';
import type { Runtime } from '../../llama/runtime.js';

const VIEWS: readonly number[] = [OP.none, OP.reshape, OP.view, OP.permute, OP.transpose];
const WORD = 4;

export interface Tensor {
  readonly type: number;
  readonly op: number;
  /** The number of values in each of four dimensions. The first is the length of a row. */
  readonly sizes: readonly number[];
  /** The bytes from one index to the next, in each dimension. */
  readonly strides: readonly number[];
  /** The operation's settings, read both ways. */
  readonly integers: Uint32Array;
  readonly reals: Float32Array;
  readonly sources: readonly (Tensor | undefined)[];
  readonly buffer: GPUBuffer;
  readonly offset: number;
  /** The nodes that read it. There are none if anything outside this graph does too, so that no fusion skips it. */
  readers: Tensor[];
}

export interface Graph {
  /** The nodes that compute something, in order. Views and empty tensors are left out. */
  readonly steps: readonly Tensor[];
  /** While `work` runs, the graph that llama.cpp sees has only these steps. */
  narrowed(start: number, end: number, work: () => void): void;
}

export function readGraph(runtime: Runtime, address: number): Graph {
  const { heap, layout } = runtime;
  const { pointerSize, tensor: fields, graph } = layout;
  const { WebGPU } = runtime.glue;
  const memory = heap.words();
  const wordAt = (at: number): number => memory[at / WORD];
  const listAt = (at: number, length: number, step: number): number[] => {
    const words: number[] = [];
    for (let index = 0; index < length; index++) words.push(wordAt(at + index * step));
    return words;
  };
  const tensors = new Map<number, Tensor>();

  function read(at: number, isNode: boolean): Tensor {
    const known = tensors.get(at);
    if (known) return known;
    const integers = memory.slice((at + fields.settings) / WORD, (at + fields.flags) / WORD);
    const sources = isNode ? listAt(at + fields.sources, fields.sourceCount, pointerSize) : [];
    const buffer = wordAt(at + fields.buffer);
    const tensor: Tensor = {
      type: wordAt(at),
      op: wordAt(at + fields.operation),
      sizes: listAt(at + fields.sizes, 4, 8),
      strides: listAt(at + fields.strides, 4, pointerSize),
      integers,
      reals: new Float32Array(integers.buffer),
      sources: sources.map((source) => (source ? read(source, false) : undefined)),
      buffer: WebGPU.getJsObject(buffer && wordAt(wordAt(buffer + layout.buffer.bytes))),
      offset: wordAt(at + fields.data) - GPU_BUFFER_BASE,
      readers: [],
    };
    for (const source of tensor.sources) source?.readers.push(tensor);
    tensors.set(at, tensor);
    return tensor;
  }

  /** ggml counts a node's readers in a hash table, for the whole graph of which this may be a part. */
  function countReaders(node: number): number {
    const size = wordAt(address + graph.tableSize);
    const keys = wordAt(address + graph.tableKeys);
    const counts = wordAt(address + graph.readerCounts);
    for (let probe = 0; probe < size; probe++) {
      const place = ((node >>> 4) + probe) % size;
      if (wordAt(keys + place * pointerSize) === node) return wordAt(counts + place * WORD);
    }
    return Infinity;
  }

  const list = wordAt(address + graph.nodes);
  const addresses = listAt(list, wordAt(address + graph.count), pointerSize);
  const nodes = addresses.map((node) => read(node, true));
  const places: number[] = [];
  for (const [place, node] of nodes.entries()) {
    const flags = wordAt(addresses[place] + fields.flags);
    if (flags & FLAG.output || countReaders(addresses[place]) !== node.readers.length) node.readers = [];
    if (flags & FLAG.compute && !VIEWS.includes(node.op) && !node.sizes.includes(0)) places.push(place);
  }

  const point = (first: number, count: number): void => {
    heap.setInt(address + graph.nodes, list + first * pointerSize);
    heap.setInt(address + graph.count, count);
  };
  return {
    steps: places.map((place) => nodes[place]),
    narrowed(start, end, work) {
      point(places[start], places[end - 1] + 1 - places[start]);
      work();
      point(0, nodes.length);
    },
  };
}
