/** Finds the steps around a multiply by quantised weights that its shader can do too. */
import { GATES, OP } from '../../llama/abi.js';
import type { Tensor } from './graph.js';
import { takeHeads } from './heads.js';
import { type Fusion, type Kernel, NONE, Window } from './kernel.js';
import {
  alongRows,
  GROUP_ROWS,
  IN_BLOCKS,
  MATRIX,
  MOST_MATRICES,
  MULTIPLY,
  multiplyShader,
  type Tiling,
} from './multiply-shader.js';
import { Chain, countOf, FLOAT_BYTES, isDense, type Norm, normAt, overlap, VECTOR_BYTES } from './tensors.js';
import { WEIGHT_TYPES } from './weight-types.js';

const ONE_TOKEN = alongRows(1);
const FEW_TOKENS = alongRows(4);
/** Up to here, unpacking the weights for every four tokens costs less than a block that is mostly empty. */
const MOST_FEW = 16;

interface Input {
  readonly values: Tensor;
  readonly norm?: Norm;
  readonly steps: readonly Tensor[];
}

interface Product {
  readonly matrix: Tensor;
  readonly bias: Tensor | undefined;
  /** Its end is where the result goes. */
  readonly chain: Chain;
}

interface Ending {
  readonly gate?: number;
  readonly scale?: number;
  readonly residual?: Tensor;
}

/** The ways to do this step and some after it, from the one that does most. */
export function* multiplyFusions(step: Tensor): Generator<Fusion | undefined> {
  const norm = normAt(step);
  const [values] = step.sources;
  if (norm && isDense(values)) {
    const [normed] = step.readers;
    yield* fusionsOf({ values, norm, steps: [step, normed] }, normed.readers);
  } else if (isMultiply(step)) {
    const input = { values: step.sources[1] as Tensor, steps: [] };
    if (input.values.readers.length > 1) yield* fusionsOf(input, input.values.readers);
    yield* fusionsOf(input, [step]);
    yield fuse(input, [{ matrix: step.sources[0] as Tensor, bias: undefined, chain: new Chain(step) }]);
  }
}

function isMultiply({ op, sources: [matrix, input], integers: [, hint] }: Tensor): boolean {
  if (op !== OP.matrixMultiply || hint !== 0 || !matrix || !isDense(input)) return false;
  const [, rows, ...layers] = matrix.sizes;
  const isPlain = matrix.op === OP.none && layers.every((size) => size === 1);
  return isPlain && matrix.type in WEIGHT_TYPES && rows % GROUP_ROWS === 0;
}

function* fusionsOf(input: Input, multiplies: readonly Tensor[]): Generator<Fusion | undefined> {
  if (multiplies.length === 0 || multiplies.length > MOST_MATRICES || !multiplies.every(isMultiply)) return;
  const start = (): Product[] =>
    multiplies.map((node) => {
      const chain = new Chain(node);
      return { matrix: node.sources[0] as Tensor, bias: chain.takeBias(), chain };
    });
  yield [withResidual, withGate, withHeads][multiplies.length - 1](input, start());
  yield fuse(input, start());
}

function withResidual(input: Input, [product]: Product[]): Fusion | undefined {
  const { chain } = product;
  const scale = chain.takeScale();
  const { end } = chain;
  const isAlike = (source?: Tensor): boolean => !source || (isDense(source) && countOf(source) === countOf(end));
  const residual = chain.take(OP.add, ({ sources }) => sources.every(isAlike))?.sources.find((each) => each !== end);
  return fuse(input, [product], { scale, residual });
}

function withGate(input: Input, products: Product[]): Fusion | undefined {
  const [node] = products[0].chain.end.readers;
  const [first, second] = [0, 1].map((index) => products.find(({ chain }) => chain.end === node?.sources[index]));
  if (!first || !second || first.matrix.type !== second.matrix.type) return undefined;
  const [gate] = node.integers;
  const isGate = Object.values<number>(GATES).includes(gate) && products.every(({ chain }) => chain.take(OP.gate));
  return isGate ? fuse(input, [first, second], { gate }) : undefined;
}

function withHeads(input: Input, products: Product[]): Fusion | undefined {
  const heads = takeHeads(products.map(({ chain }) => chain));
  const fusion = heads && fuse(input, products, {}, heads.inputs);
  return fusion && { steps: [...fusion.steps, ...heads.steps], kernels: [...fusion.kernels, heads.kernel] };
}

/** `laterInputs` are read after this dispatch, by the same fusion. */
function fuse(
  input: Input,
  products: readonly Product[],
  ending: Ending = {},
  laterInputs: readonly Tensor[] = [],
): Fusion | undefined {
  const results = [...new Set(products.map(({ chain }) => chain.end))];
  const { residual } = ending;
  // ggml gives a result the memory of what earlier steps have read. A thread reads a residual where it then writes.
  const others = [input.values, ...laterInputs, ...results];
  if (residual && residual.offset !== results[0].offset) others.push(residual);
  const isSafe = (result: Tensor): boolean =>
    isDense(result) && others.every((other) => other === result || !overlap(other, result));
  if (!results.every(isSafe)) return undefined;
  const steps = [...input.steps, ...products.flatMap(({ chain }) => chain.steps)];
  return { steps, kernels: [kernelOf(input, products, ending)] };
}

function tilingFor(tokens: number): Tiling {
  if (tokens === 1) return ONE_TOKEN;
  return tokens <= MOST_FEW ? FEW_TOKENS : IN_BLOCKS;
}

function kernelOf({ values: input, norm }: Input, products: readonly Product[], ending: Ending): Kernel {
  const { gate = NONE, scale = 1, residual } = ending;
  const weights = new Window('read', [norm?.gains, ...products.flatMap(({ matrix, bias }) => [matrix, bias])]);
  const values = new Window('write', [input, residual, ...products.map(({ chain }) => chain.end)]);
  const [length] = input.sizes;
  const tokens = countOf(input) / length;
  const tiling = tilingFor(tokens);
  const words = MULTIPLY.words({
    input: values.at(input, VECTOR_BYTES),
    length,
    tokens,
    norm: weights.at(norm?.gains, FLOAT_BYTES),
    epsilon: norm?.epsilon ?? 0,
    gate,
    scale,
    residual: values.at(residual, VECTOR_BYTES),
  });
  let endTile = 0;
  for (const { matrix, bias, chain } of products) {
    const groups = matrix.sizes[1] / GROUP_ROWS;
    endTile = gate === NONE ? endTile + Math.ceil(groups / tiling.groups) : Math.ceil((2 * groups) / tiling.groups);
    words.push(
      ...MATRIX.words({
        start: weights.at(matrix, 1),
        rowBytes: matrix.strides[1],
        groups,
        kind: matrix.type,
        gap: WEIGHT_TYPES[matrix.type].gap,
        bias: weights.at(bias, FLOAT_BYTES),
        result: values.at(chain.end, VECTOR_BYTES),
        endTile,
      }),
    );
  }
  const types = [...new Set(products.map(({ matrix }) => matrix.type))].sort();
  return {
    label: `multiply ${tiling.name} by ${types.map((type) => WEIGHT_TYPES[type].name)}`,
    code: () => multiplyShader(types, tiling),
    operands: [weights, values],
    parameters: Uint32Array.from(words),
    workgroups: [Math.ceil(tokens / tiling.tokens), endTile, 1],
  };
}
