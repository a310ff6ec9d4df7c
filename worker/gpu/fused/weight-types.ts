/**
 * How a shader reads each type of quantised weights. All give a *unit* of 16 values of a row, as bytes with a scale and an
 * offset. A unit is two runs of 8 values, `gap` apart, since that is how the two halves of a byte are laid out.
 */

export const UNIT_LENGTH = 16;

interface WeightType {
  readonly name: string;
  readonly gap: number;
  /** The body of a function from `row`, an offset in bytes, and the index of a `unit` to that `Unit`. */
  readonly code: string;
}

/** Blocks of 32 values of four or five bits. Without a minimum of their own, they are centred on zero. */
function smallBlocks(name: string, bits: 4 | 5, hasMinimum: boolean): WeightType {
  const header = hasMinimum ? 4 : 2;
  const quants = header + (bits === 5 ? 4 : 0);
  const fifthBits = `spread(vec4u(wordAt(block + ${header})) >> (unit % 2 * 8 + vec4u(0, 4, 16, 20)))`;
  const code = `
    let block = row + unit / 2 * ${quants + 16};
    let scale = halfAt(block);
    let bytes = nibbles(pairAt(block + ${quants} + unit % 2 * 8)) ${bits === 5 ? `| ${fifthBits}` : ''};
    return Unit(bytes, vec2f(scale), vec2f(${hasMinimum ? 'halfAt(block + 2)' : `-${2 ** (bits - 1)} * scale`}));`;
  return { name, gap: 16, code };
}

/** Blocks of 256 values of four or five bits, in which each 32 have six bits of scale and six of minimum. */
function largeBlocks(name: string, bits: 4 | 5): WeightType {
  const quants = bits === 5 ? 48 : 16;
  const fifthBits = `
    let high = alignedPairAt(block + 16 + unit % 4 * 8) >> vec2u(quarter * 2);
    bytes |= (vec4u(high, high >> vec2u(1)) & vec4u(0x01010101)) << vec4u(4);`;
  const code = `
    let block = row + unit / 16 * ${quants + 128};
    let quarter = unit % 16 / 4;
    let header = vec4u(alignedPairAt(block), alignedPairAt(block + 8));
    let late = ((header.ww >> vec2u(0, 4)) & vec2u(0x0F0F0F0F)) | ((header.yz >> vec2u(2)) & vec2u(0x30303030));
    let packed = select(late, header.yz, quarter < 2) >> vec2u(quarter % 2 * 16);
    let factors = vec4f((packed.xxyy >> vec4u(0, 8, 0, 8)) & vec4u(63)) * unpack2x16float(header.x).xxyy;
    var bytes = nibbles(alignedPairAt(block + ${quants} + unit % 16 * 8));
    ${bits === 5 ? fifthBits : ''}
    return Unit(bytes, factors.xy, -factors.zw);`;
  return { name, gap: 32, code };
}

const Q8_0 = `
  let block = row + unit / 2 * 34;
  let start = block + 2 + unit % 2 * 16;
  let scale = halfAt(block);
  return Unit(vec4u(pairAt(start), pairAt(start + 8)) ^ vec4u(0x80808080), vec2f(scale), vec2f(-128 * scale));`;

const Q6_K = `
  let block = row + unit / 16 * 210;
  let side = unit % 16 / 8;
  let high = pairAt(block + 128 + side * 32 + unit % 4 * 8) >> vec2u(unit % 8 / 4 * 2);
  let bytes = nibbles(pairAt(block + unit % 16 * 8)) | (vec4u(high << vec2u(4), high) & vec4u(0x30303030));
  let signed = bitcast<vec2i>(pairAt(block + 192 + side * 8) << vec2u(24 - unit % 8 / 2 * 8)) >> vec2u(24);
  let scales = vec2f(signed) * halfAt(block + 208);
  return Unit(bytes, scales, -32 * scales);`;

/** By `ggml_type`. Weights of any other type are left to llama.cpp's shaders. */
export const WEIGHT_TYPES: Readonly<Record<number, WeightType>> = {
  2: smallBlocks('q4_0', 4, false),
  3: smallBlocks('q4_1', 4, true),
  6: smallBlocks('q5_0', 5, false),
  7: smallBlocks('q5_1', 5, true),
  8: { name: 'q8_0', gap: 8, code: Q8_0 },
  12: largeBlocks('q4_K', 4),
  13: largeBlocks('q5_K', 5),
  14: { name: 'q6_K', gap: 64, code: Q6_K },
};

/** WGSL for `unitOf`, which reads any of these types from `weights`, and for `quarterOf`, which unpacks four values. */
export function weightReader(types: readonly number[]): string {
  const branches = types.map((type, index) => {
    const { code } = WEIGHT_TYPES[type];
    return index < types.length - 1 ? `if (kind == ${type}) { ${code} }` : code;
  });
  return `
    struct Unit { bytes: vec4u, scales: vec2f, offsets: vec2f }

    fn alignedPairAt(at: u32) -> vec2u { return vec2u(weights[at / 4], weights[at / 4 + 1]); }
    // Most blocks start at any even offset.
    fn pairAt(at: u32) -> vec2u {
      let words = alignedPairAt(at);
      return select(words, (words >> vec2u(16)) | (vec2u(words.y, weights[at / 4 + 2]) << vec2u(16)), at % 4 != 0);
    }
    fn wordAt(at: u32) -> u32 { return pairAt(at).x; }
    fn halfAt(at: u32) -> f32 { return unpack2x16float(weights[at / 4] >> (at % 4 * 8)).x; }
    fn nibbles(pair: vec2u) -> vec4u { return vec4u(pair, pair >> vec2u(4)) & vec4u(0x0F0F0F0F); }
    // Makes each of a word's four lowest bits the fifth bit of a byte.
    fn spread(bits: vec4u) -> vec4u { return ((bits & vec4u(15)) * 0x02040810) & vec4u(0x10101010); }

    fn unitOf(kind: u32, row: u32, unit: u32) -> Unit { ${branches.join('\n')} }

    fn quarterOf(word: u32, scale: f32, offset: f32) -> vec4f {
      return vec4f((vec4u(word) >> vec4u(0, 8, 16, 24)) & vec4u(255)) * scale + offset;
    }`;
}
