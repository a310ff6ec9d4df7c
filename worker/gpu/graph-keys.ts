import type { IHasher } from 'hash-wasm';
import type { Runtime } from '../llama/runtime.js';

/** A model that the GPU runs only in part has several graphs for each batch. */
const REMEMBERED_IDS = 256;
const WORD = 4;

/**
 * Gives a function from the address of a ggml graph to a hash of its operations, and of their operands' shapes and
 * places. Tokens and positions are the contents of operands, so most steps of a reply have the same key.
 */
export function graphKeys({ heap, layout }: Runtime, hasher: IHasher): (graph: number) => string {
  const { tensor: fields, pointerSize } = layout;
  const length = fields.name / WORD;
  /** A graph keeps its id until llama.cpp builds it anew, as it does whenever the size of the batch changes. */
  const keys = new Map<bigint, string>();

  function hash(graph: number): string {
    const memory = heap.words();
    const count = heap.int(graph + layout.graph.count);
    const nodes = heap.pointer(graph + layout.graph.nodes);
    const tensors = new Set<number>();
    for (let index = 0; index < count; index++) {
      const node = memory[(nodes + index * pointerSize) / WORD];
      tensors.add(node);
      for (let source = 0; source < fields.sourceCount; source++) {
        const address = memory[(node + fields.sources + source * pointerSize) / WORD];
        if (address) tensors.add(address);
      }
    }
    const words = new Uint32Array(1 + tensors.size * length);
    let at = 0;
    words[at++] = count;
    for (const tensor of tensors) for (let word = 0; word < length; word++) words[at++] = memory[tensor / WORD + word];
    return hasher.init().update(words).digest();
  }

  return (graph) => {
    const [id] = heap.view<BigUint64Array>(BigUint64Array, graph + layout.graph.id, 1);
    const key = keys.get(id) ?? hash(graph);
    if (keys.size >= REMEMBERED_IDS) keys.clear();
    if (id) keys.set(id, key);
    return key;
  };
}
