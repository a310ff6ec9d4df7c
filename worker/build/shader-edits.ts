/**
 * What toolmask changes in llama.cpp's WGSL. A half-precision float ends at 65,504, and real models' activations go past
 * that. So whatever holds an activation gets the range of a 32-bit float. Quantised weights stay in half precision, and
 * so do keys and values, whose cache has halves on the CPU too.
 *
 * The shaders for subgroup matrices, which also sum in half precision, never run. llama.cpp's code that would choose
 * them is left out of wasm, so it does not ask a device for their feature.
 */

export interface ShaderEdit {
  /** A text that only the strings to be changed have. llama.cpp holds a long shader as several, with its own copy of what it includes. */
  readonly within: string;
  /** Each must match in every one of those strings. A pattern needs the `g` flag. */
  readonly replace: readonly (readonly [from: string | RegExp, to: string])[];
}

/** Quantised weights keep `shmem`. Operands that are floats go to `floats`, where the second starts at `SRC1_START`. */
const TILE_ARRAYS = `#ifdef INIT_SRC0_SHMEM_FLOAT
#define SRC0_TILE floats
const SRC1_START = TILE_SRC0_SHMEM;
#else
#define SRC0_TILE shmem
const SRC1_START = 0u;
#endif
var<workgroup> shmem: array<f16, TILE_SRC0_SHMEM>;
var<workgroup> floats: array<f32, SRC1_START + TILE_SRC1_SHMEM>;`;

/** The multiplies of more than four tokens stage a tile of each operand, and that of experts also sums, in halves. */
const TILED_MULTIPLY: ShaderEdit[] = [
  {
    within: 'fn store_shmem(',
    replace: [
      [/(#define SHMEM_TYPE (?:vec4<)?)f16/g, '$1f32'],
      [
        /fn store_shmem\(val: vec4<f16>[^}]*/g,
        'fn store_shmem(val: vec4<f32>, idx: u32) { floats[idx] = val.x; floats[idx + 1] = val.y; floats[idx + 2] = val.z; floats[idx + 3] = val.w; ',
      ],
      [/fn store_shmem\(val: f16[^}]*/g, 'fn store_shmem(val: f32, idx: u32) { floats[idx] = val; '],
      ['TILE_SRC0_SHMEM + elem_idx', 'SRC1_START + elem_idx'],
    ],
  },
  {
    within: 'var src0_tile: array<f16, TILE_M>',
    replace: [
      ['var<workgroup> shmem: array<f16, TILE_SRC0_SHMEM + TILE_SRC1_SHMEM>;', TILE_ARRAYS],
      ['array<f16, TILE_M>', 'array<f32, TILE_M>'],
      ['shmem[src0_idx]', 'f32(SRC0_TILE[src0_idx])'],
      ['shmem[TILE_SRC0_SHMEM + src1_idx]', 'floats[SRC1_START + src1_idx]'],
    ],
  },
  { within: 'fn init_shmem_id_src1(', replace: [['TILE_SRC0_SHMEM + elem_idx', 'SRC1_START + elem_idx']] },
];

/**
 * A block of 32 activations has 32 bits for its scale and its sum, which were two halves. Now the top 19 bits are those
 * of the scale as a float, which is as precise as a half, and the other 13 hold the exact sum of the block's integers.
 */
const INPUT_BLOCK = `struct q8_1 { header: u32, qs: array<u32, 8> };
fn header_of(scale: f32) -> u32 { return (bitcast<u32>(scale) + 0x1000u) & 0xFFFFE000u; }
fn scale_of(header: u32) -> f32 { return bitcast<f32>(header & 0xFFFFE000u); }
fn sum_of(header: u32) -> f32 { return scale_of(header) * f32(bitcast<i32>(header << 19u) >> 19u); }`;

/** On AMD's, Intel's and Nvidia's GPUs, a multiply of up to four tokens first rounds its inputs to bytes. */
const INTEGER_MULTIPLY: ShaderEdit[] = [
  { within: 'struct q8_1 {', replace: [[/struct q8_1 \{[^}]*\};/g, INPUT_BLOCK]] },
  {
    within: 'src1q[src1q_idx].d = f16(d)',
    replace: [
      ['.d = f16(d)', '.header = header_of(d)'],
      ['let s = f16(d * f32(cluster_add_i4x8(q4_quants_sum)))', 'let s = cluster_add_i4x8(q4_quants_sum)'],
      ['let s = d * f32(partial_sums', 'let s = (partial_sums'],
      [/\.s = (?:s|f16\(s\));/g, '.header |= bitcast<u32>(s) & 0x1FFFu;'],
    ],
  },
  {
    within: 'fn accumulate_vec_q_dot(',
    replace: [
      [/(src1q\[\w+\])\.d\b/g, 'scale_of($1.header)'],
      [/(src1q\[\w+\])\.s\b/g, 'sum_of($1.header)'],
    ],
  },
];

const ATTENTION: ShaderEdit[] = [
  // The search for a query's best score starts here, and a query whose scores were all lower attended to nothing.
  { within: 'const FLOAT_MIN: f32 = -1.0e9', replace: [['-1.0e9', '-1.0e38']] },
  { within: 'fn lower_max_bound(', replace: [['-1e30', '-1e38']] },
  // This shader takes any size of workgroup. llama.cpp picks one by the context's length, and would compile mid-reply.
  {
    within: 'let row_tmp_base = params.tmp_data_base',
    replace: [['@workgroup_size(WG_SIZE)', '@workgroup_size(256)']],
  },
];

/** Lets a dispatch multiply by some of a matrix's rows, and leave room in its result for the others. */
const PART_OF_A_MATRIX: ShaderEdit = {
  within: 'struct MulMatParams',
  replace: [
    ['broadcast3: u32', 'broadcast3: u32, other_rows: u32'],
    ['col * params.m +', 'col * (params.m + params.other_rows) +'],
  ],
};

export const SHADER_EDITS: readonly ShaderEdit[] = [
  ...TILED_MULTIPLY,
  ...INTEGER_MULTIPLY,
  ...ATTENTION,
  PART_OF_A_MATRIX,
];
