/** Questions about tensors, and about the nodes that follow them. */
import { OP, TYPE } from '../../llama/abi.js';
import type { Tensor } from './graph.js';

export const HALF_BYTES = 2;
export const FLOAT_BYTES = 4;
export const VECTOR_BYTES = 16;

export const countOf = ({ sizes }: Tensor): number => sizes[0] * sizes[1] * sizes[2] * sizes[3];

/** The offset after its last row. A row of quantised weights takes less than its length suggests. */
export function endOf({ offset, sizes, strides, type }: Tensor): number {
  const rowBytes = Object.values<number>(TYPE).includes(type) ? sizes[0] * strides[0] : strides[1];
  return offset + rowBytes + (sizes[1] - 1) * strides[1] + (sizes[2] - 1) * strides[2] + (sizes[3] - 1) * strides[3];
}

export function overlap(a: Tensor, b: Tensor): boolean {
  return a.buffer === b.buffer && a.offset < endOf(b) && b.offset < endOf(a);
}

/** Whether it is floats in their order, with no gaps, which a shader can read four at a time. */
export function isDense(tensor: Tensor | undefined): tensor is Tensor {
  if (tensor?.type !== TYPE.f32 || tensor.offset % VECTOR_BYTES !== 0) return false;
  let bytes = FLOAT_BYTES;
  return tensor.sizes.every((size, axis) => {
    const isInOrder = size === 1 || tensor.strides[axis] === bytes;
    bytes *= size;
    return isInOrder;
  });
}

/** Whether it is one row of a model's weights, as long as the rows of this node. A graph's inputs lie beside its nodes. */
function isRowFor(node: Tensor, tensor: Tensor | undefined): tensor is Tensor {
  const isWeights = isDense(tensor) && tensor.op === OP.none && tensor.buffer !== node.buffer;
  return isWeights && tensor.sizes[0] === node.sizes[0] && countOf(tensor) === node.sizes[0];
}

export interface Norm {
  readonly gains: Tensor;
  readonly epsilon: number;
}

/** If this node is a norm, and only a multiply by a row of weights reads it. */
export function normAt(node: Tensor | undefined): Norm | undefined {
  const [next, other] = node?.readers ?? [];
  if (node?.op !== OP.rmsNorm || other || next?.op !== OP.multiply) return undefined;
  const [, gains] = next.sources;
  return isRowFor(node, gains) ? { gains, epsilon: node.reals[0] } : undefined;
}

/** Follows a value through the nodes that alone read it, and so need not see it written. */
export class Chain {
  /** The nodes that compute something, so far. */
  readonly steps: Tensor[];
  end: Tensor;

  constructor(start: Tensor) {
    this.steps = [start];
    this.end = start;
  }

  /** Goes on to the next node and gives it, if it is of this kind and fits. */
  take(op: number, fits: (node: Tensor) => boolean = () => true): Tensor | undefined {
    const [node, other] = this.end.readers;
    if (other || node?.op !== op || !fits(node)) return undefined;
    if (op !== OP.reshape) this.steps.push(node);
    this.end = node;
    return node;
  }

  /** Gives the factor, which is 1 if no such node follows. */
  takeScale(): number {
    return this.take(OP.scale, ({ reals: [, added] }) => added === 0)?.reals[0] ?? 1;
  }

  takeBias(): Tensor | undefined {
    return this.take(OP.add, (node) => isRowFor(node, node.sources[1]))?.sources[1];
  }

  takeNorm(): Norm | undefined {
    const norm = normAt(this.end.readers[0]);
    return norm && this.take(OP.rmsNorm) && this.take(OP.multiply) && norm;
  }

  /** Goes on through the nodes that only give the same values another shape. */
  skipViews(): void {
    const { end } = this;
    const [node, other] = end.readers;
    const isView = !other && (node?.op === OP.reshape || node?.op === OP.view);
    if (!isView || !isDense(node) || countOf(node) !== countOf(end)) return;
    this.end = node;
    this.skipViews();
  }
}
