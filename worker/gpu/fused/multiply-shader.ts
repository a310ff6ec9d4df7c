/**
 * Multiplies one input by up to three matrices. It can normalise the input first, and then add a bias, gate one product by
 * another, scale the result and add a residual. A thread works on a *group* of four rows, and all sums are 32-bit floats.
 */
import { GATES } from '../../llama/abi.js';
import { NONE, Struct, unrolled } from './kernel.js';
import { UNIT_LENGTH, weightReader } from './weight-types.js';

export const GROUP_ROWS = 4;
export const MOST_MATRICES = 3;

/** Offsets count vectors in `values`, and words in `weights`, but for a matrix's, which counts bytes. */
export const MATRIX = new Struct('Matrix', {
  start: 'u32',
  rowBytes: 'u32',
  groups: 'u32',
  kind: 'u32',
  gap: 'u32',
  bias: 'u32',
  result: 'u32',
  /** The first workgroup of the next matrix. */
  endTile: 'u32',
});

export const MULTIPLY = new Struct(
  'Multiply',
  {
    input: 'u32',
    length: 'u32',
    tokens: 'u32',
    norm: 'u32',
    epsilon: 'f32',
    /** With one, even groups are of the first matrix and odd ones of the second. */
    gate: 'u32',
    scale: 'f32',
    residual: 'u32',
  },
  `matrices: array<Matrix, ${MOST_MATRICES}>`,
);

/** How a workgroup shares out its tile, which is `groups` of rows for so many `tokens`. */
export interface Tiling {
  readonly name: string;
  readonly groups: number;
  readonly tokens: number;
  readonly threads: number;
  /** How many threads each sum a part of one row, and a part of one token's squares. */
  readonly lanes: number;
  readonly squareLanes: number;
  /** Fills `sums` and `squares`. */
  readonly code: string;
  readonly declarations?: string;
}

const quarter = (unit: string, index: number): string =>
  `quarterOf(${unit}.bytes[${index}], ${unit}.scales[${index >> 1}], ${unit}.offsets[${index >> 1}])`;

/** For a few tokens: many threads share a row, and each reads its weights straight from memory. */
export function alongRows(tokens: number): Tiling {
  const lanes = 32;
  const groups = 2;
  const forTokens = (line: (token: number) => string): string => unrolled(tokens, line);
  const addQuarter = (index: number): string => `{
    let at = placeOf(matrix, unit, ${index}u);
    let rows = mat4x4f(${unrolled(GROUP_ROWS, (row) => quarter(`unit${row}`, index), ', ')});
    let gains = gainsAt(at);
    ${forTokens(
      (token) => `{
      let x = values[input${token} + at];
      square${token} += dot(x, x);
      sum${token} += (x * gains) * rows;
    }`,
    )}
  }`;
  const code = `
    let lane = thread % LANES;
    let group = thread / LANES;
    let row = firstRowOf(tile, group);
    ${forTokens((token) => `let input${token} = inputOf(firstToken + ${token}); var sum${token} = vec4f(); var square${token} = 0f;`)}
    for (var unit = lane; unit < units; unit += LANES) {
      ${unrolled(GROUP_ROWS, (row) => `let unit${row} = unitOf(matrix.kind, row + ${row} * matrix.rowBytes, unit);`)}
      ${unrolled(4, addQuarter)}
    }
    ${forTokens((token) => `sums[(${token} * GROUPS + group) * STRIDE + lane] = sum${token};`)}
    if (group == 0) { ${forTokens((token) => `squares[${token} * LANES + lane] = square${token};`)} }`;
  return { name: `${tokens}`, groups, tokens, threads: lanes * groups, lanes, squareLanes: lanes, code };
}

/** For many tokens: the threads unpack 32 values of 64 rows and of 32 tokens together, and each multiplies four by four. */
export const IN_BLOCKS: Tiling = {
  name: 'many',
  groups: 16,
  tokens: 32,
  threads: 128,
  lanes: 1,
  squareLanes: 4,
  declarations: 'var<workgroup> inputs: array<vec4f, 8 * TOKENS>;',
  // Until the loop ends, `sums` holds the weights.
  code: `
    let group = thread % GROUPS;
    let row = firstRowOf(tile, group) + thread / GROUPS % 4 * matrix.rowBytes;
    let input = inputOf(firstToken + thread / 4);
    let token = thread / GROUPS * 4;
    ${unrolled(4, (token) => `var sum${token} = vec4f();`)}
    var square = 0f;
    for (var first = 0u; first < units; first += 2) {
      let unit = unitOf(matrix.kind, row, first + thread / 64);
      ${unrolled(4, (index) => `sums[(thread / 64 * 4 + ${index}) * 64 + thread % 64] = ${quarter('unit', index)};`)}
      ${unrolled(
        2,
        (index) => `{
        let at = placeOf(matrix, first + thread % 4 / 2, thread % 2 * 2 + ${index});
        let x = values[input + at];
        square += dot(x, x);
        inputs[(thread % 4 * 2 + ${index}) * TOKENS + thread / 4] = x * gainsAt(at);
      }`,
      )}
      workgroupBarrier();
      for (var step = 0u; step < 8; step++) {
        let rows = mat4x4f(${unrolled(GROUP_ROWS, (row) => `sums[step * 64 + ${row} * GROUPS + group]`, ', ')});
        ${unrolled(4, (token) => `sum${token} += inputs[step * TOKENS + token + ${token}] * rows;`)}
      }
      workgroupBarrier();
    }
    ${unrolled(4, (token) => `sums[(token + ${token}) * GROUPS + group] = sum${token};`)}
    squares[thread] = square;`,
};

export function multiplyShader(types: readonly number[], tiling: Tiling): string {
  return `
    ${MATRIX.code}
    ${MULTIPLY.code}
    @group(0) @binding(0) var<storage, read> weights: array<u32>;
    @group(0) @binding(1) var<storage, read_write> values: array<vec4f>;
    @group(0) @binding(2) var<uniform> task: Multiply;

    const NONE = ${NONE}u;
    const GROUPS = ${tiling.groups}u;
    const TOKENS = ${tiling.tokens}u;
    const LANES = ${tiling.lanes}u;
    const SQUARE_LANES = ${tiling.squareLanes}u;
    // An odd stride keeps the threads that read these off each other's banks.
    const STRIDE = LANES | 1;
    var<workgroup> sums: array<vec4f, TOKENS * GROUPS * STRIDE>;
    var<workgroup> squares: array<f32, TOKENS * SQUARE_LANES>;
    ${tiling.declarations ?? ''}
    ${weightReader(types)}

    /** A workgroup's matrix, and its place among the tiles of that matrix. */
    struct Tile { matrix: u32, index: u32 }

    fn tileOf(index: u32) -> Tile {
      if (index < task.matrices[0].endTile) { return Tile(0, index); }
      let matrix = select(2u, 1u, index < task.matrices[1].endTile);
      return Tile(matrix, index - task.matrices[matrix - 1].endTile);
    }
    fn isGated() -> u32 { return u32(task.gate != NONE); }
    fn matrixOf(tile: Tile, group: u32) -> Matrix { return task.matrices[tile.matrix + (group & isGated())]; }
    fn indexOf(tile: Tile, group: u32) -> u32 { return (tile.index * GROUPS + group) >> isGated(); }

    // Past the last row or token, threads repeat it, and write nothing.
    fn firstRowOf(tile: Tile, group: u32) -> u32 {
      let matrix = matrixOf(tile, group);
      return matrix.start + min(indexOf(tile, group), matrix.groups - 1) * ${GROUP_ROWS} * matrix.rowBytes;
    }
    fn inputOf(token: u32) -> u32 { return task.input + min(token, task.tokens - 1) * (task.length / 4); }

    /** The vector of the input that meets this quarter of a unit. */
    fn placeOf(matrix: Matrix, unit: u32, quarter: u32) -> u32 {
      let inRun = unit & (matrix.gap / 8 - 1);
      return (unit - inRun) * 4 + inRun * 2 + quarter / 2 * (matrix.gap / 4) + quarter % 2;
    }
    fn weightsAt(at: u32) -> vec4f {
      return bitcast<vec4f>(vec4u(weights[at], weights[at + 1], weights[at + 2], weights[at + 3]));
    }
    fn gainsAt(at: u32) -> vec4f {
      if (task.norm == NONE) { return vec4f(1); }
      return weightsAt(task.norm + at * 4);
    }

    // A norm divides a whole token by one number, so that can wait until here.
    fn productOf(tile: Tile, group: u32, token: u32) -> vec4f {
      var sum = vec4f();
      for (var lane = 0u; lane < LANES; lane++) { sum += sums[(token * GROUPS + group) * STRIDE + lane]; }
      if (task.norm != NONE) {
        var square = 0f;
        for (var lane = 0u; lane < SQUARE_LANES; lane++) { square += squares[token * SQUARE_LANES + lane]; }
        sum *= inverseSqrt(square / f32(task.length) + task.epsilon);
      }
      let bias = matrixOf(tile, group).bias;
      if (bias != NONE) { sum += weightsAt(bias + indexOf(tile, group) * 4); }
      return sum;
    }

    // Both gates multiply a value by a sigmoid. What a shader makes of an infinity is up to the driver.
    fn gated(x: vec4f) -> vec4f {
      var z = clamp(x, vec4f(-80), vec4f(80));
      if (task.gate == ${GATES.gelu}) { z = max(1.5957691 * z * (1 + 0.044715 * z * z), vec4f(-80)); }
      return x / (1 + exp(-z));
    }

    @compute @workgroup_size(${tiling.threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let tile = tileOf(id.y);
      let matrix = task.matrices[tile.matrix];
      let firstToken = id.x * TOKENS;
      let units = task.length / ${UNIT_LENGTH};
      { ${tiling.code} }
      workgroupBarrier();

      for (var slot = thread; slot < TOKENS * GROUPS; slot += ${tiling.threads}) {
        let group = slot % GROUPS;
        let token = slot / GROUPS;
        let index = indexOf(tile, group);
        if ((group & isGated()) == 1 || index >= matrix.groups || firstToken + token >= task.tokens) { continue; }
        var result = productOf(tile, group, token);
        if (task.gate != NONE) { result = gated(result) * productOf(tile, group + 1, token); }
        result *= task.scale;
        let at = (firstToken + token) * matrix.groups + index;
        if (task.residual != NONE) { result += values[task.residual + at]; }
        values[matrix.result + at] = result;
      }
    }`;
}
