// How each type of weights is laid out in a model file, and how to read a strip of it.
//
// A strip is 128 neighbouring values of one row: four blocks of 32, with one block in each lane. Vector `i` holds bytes
// `4i` to `4i + 3` of every block. Sums over a block then never cross lanes, and four blocks' scales apply at once.
// Weights stay in the file's layout, and are unpacked into registers each time that they are used.
#pragma once
#include "simd.h"

enum { BLOCK = 32, STRIP_BLOCKS = 4, STRIP = STRIP_BLOCKS * BLOCK, SUPERBLOCK_BLOCKS = 8 };

/** A weight is `scale * quant - minimum`. Only Q6_K has a second scale and minimum, for each block's last 16 values. */
typedef struct {
  v128_t quants[8], scale[2], minimum[2];
} QuantStrip;

typedef struct { Half scale; int8_t quants[32]; } BlockQ8_0;
typedef struct { Half scale; uint8_t nibbles[16]; } BlockQ4_0;
typedef struct { Half scale; uint8_t fifth_bits[4], nibbles[16]; } BlockQ5_0;
typedef struct { Half scale, minimum; uint8_t factors[12]; } HeaderK;
typedef struct { HeaderK header; uint8_t nibbles[128]; } SuperblockQ4_K;
typedef struct { HeaderK header; uint8_t fifth_bits[32], nibbles[128]; } SuperblockQ5_K;
typedef struct { uint8_t nibbles[128], top_bits[64]; int8_t factors[16]; Half scale; } SuperblockQ6_K;

/** Loads the same 16 bytes of four blocks that lie `stride` apart, with one block in each lane. */
INLINE void load_across(v128_t out[4], const void *first, size_t stride) {
  const char *at = first;
  transpose(out, load(at), load(at + stride), load(at + 2 * stride), load(at + 3 * stride));
}

/** The scales that start four blocks. */
INLINE v128_t load_scales(const void *first, size_t stride) {
  const char *at = first;
  v128_t halves = wasm_v128_load32_zero(at);
  halves = wasm_v128_load32_lane(at + stride, halves, 1);
  halves = wasm_v128_load32_lane(at + 2 * stride, halves, 2);
  return even_halves(wasm_v128_load32_lane(at + 3 * stride, halves, 3));
}

INLINE v128_t keep_bits(v128_t bytes, uint8_t mask) { return wasm_v128_and(bytes, WORDS_OF(mask * 0x01010101u)); }
INLINE v128_t low_nibbles(v128_t bytes) { return keep_bits(bytes, 15); }
INLINE v128_t high_nibbles(v128_t bytes) { return keep_bits(wasm_u32x4_shr(bytes, 4), 15); }

/** Q8_0: a signed byte for each value. */
INLINE QuantStrip read_q8_0(const BlockQ8_0 *blocks) {
  QuantStrip strip = {.scale = {load_scales(blocks, sizeof *blocks)}};
  load_across(strip.quants, blocks->quants, sizeof *blocks);
  load_across(strip.quants + 4, blocks->quants + 16, sizeof *blocks);
  return strip;
}

/** Q4_0 and Q5_0 keep a block's first 16 values in the low nibbles, and centre their quants on `middle`. */
INLINE QuantStrip read_nibble_blocks(const void *blocks, const uint8_t *nibbles, size_t stride, float middle) {
  QuantStrip strip = {.scale = {load_scales(blocks, stride)}};
  strip.minimum[0] = wasm_f32x4_mul(strip.scale[0], FLOATS_OF(middle));
  v128_t packed[4];
  load_across(packed, nibbles, stride);
  UNROLLED for (int i = 0; i < 4; i++) {
    strip.quants[i] = low_nibbles(packed[i]);
    strip.quants[i + 4] = high_nibbles(packed[i]);
  }
  return strip;
}

INLINE QuantStrip read_q4_0(const BlockQ4_0 *blocks) {
  return read_nibble_blocks(blocks, blocks->nibbles, sizeof *blocks, 8);
}

/** Q5_0: bit `i` of a 32-bit word is the fifth bit of value `i`. */
INLINE QuantStrip read_q5_0(const BlockQ5_0 *blocks) {
  QuantStrip strip = read_nibble_blocks(blocks, blocks->nibbles, sizeof *blocks, 16);
  v128_t words[4];
  load_across(words, blocks->fifth_bits, sizeof *blocks);
  UNROLLED for (int i = 0; i < 8; i++) {
    // The product puts copies of four bits 7 places apart, which brings each to bit 4 of a byte of its own.
    v128_t bits = wasm_v128_and(wasm_u32x4_shr(words[0], 4 * i), WORDS_OF(15));
    strip.quants[i] |= keep_bits(wasm_i32x4_mul(bits, WORDS_OF(0x02040810)), 16);
  }
  return strip;
}

INLINE v128_t bytes_to_floats(uint32_t bytes) {
  return wasm_f32x4_convert_i32x4(wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_u32x4_splat(bytes))));
}

/**
 * Q4_K and Q5_K group eight blocks in a superblock, so a strip is its first or second half. Each block has two 6-bit
 * factors, for the superblock's scale and for its minimum. The first half's are the low bits of the first eight bytes.
 * The second half's are the nibbles of the last four bytes, under the top bits of the first eight.
 */
INLINE QuantStrip read_header_k(const HeaderK *header, int half) {
  const uint32_t *words = (const uint32_t *)header->factors;
  uint32_t factors[2];
  UNROLLED for (int i = 0; i < 2; i++) {
    factors[i] = half ? (words[2] >> 4 * i & 0x0f0f0f0f) | (words[i] >> 2 & 0x30303030) : words[i] & 0x3f3f3f3f;
  }
  v128_t halves = wasm_v128_load32_splat(header);
  return (QuantStrip){.scale = {wasm_f32x4_mul(even_halves(halves), bytes_to_floats(factors[0]))},
                      .minimum = {wasm_f32x4_mul(odd_halves(halves), bytes_to_floats(factors[1]))}};
}

/** Q4_K: each run of 32 bytes has one block in its low nibbles, and the next in its high ones. */
INLINE QuantStrip read_q4_k(const SuperblockQ4_K *superblock, int half) {
  QuantStrip strip = read_header_k(&superblock->header, half);
  const uint8_t *nibbles = superblock->nibbles + 64 * (size_t)half;
  UNROLLED for (int i = 0; i < 2; i++) {
    v128_t first = load(nibbles + 16 * i), second = load(nibbles + 32 + 16 * i);
    transpose(strip.quants + 4 * i, low_nibbles(first), high_nibbles(first), low_nibbles(second), high_nibbles(second));
  }
  return strip;
}

/** Q5_K: as Q4_K, and bit `b` of byte `i` is the fifth bit of value `i` of block `b`. */
INLINE QuantStrip read_q5_k(const SuperblockQ5_K *superblock, int half) {
  QuantStrip strip = read_header_k(&superblock->header, half);
  const uint8_t *nibbles = superblock->nibbles + 64 * (size_t)half;
  UNROLLED for (int i = 0; i < 2; i++) {
    v128_t fifth = wasm_u32x4_shr(load(superblock->fifth_bits + 16 * i), 4 * half), blocks[4];
    UNROLLED for (int block = 0; block < 4; block++) {
      v128_t packed = load(nibbles + 32 * (block / 2) + 16 * i);
      blocks[block] = block % 2 ? high_nibbles(packed) : low_nibbles(packed);
      blocks[block] |= keep_bits(wasm_i32x4_shl(fifth, 4 - block), 16);
    }
    transpose(strip.quants + 4 * i, blocks[0], blocks[1], blocks[2], blocks[3]);
  }
  return strip;
}

/**
 * Q6_K: in each half, 64 bytes have two blocks in their low nibbles and two in their high ones, and 32 bytes have the
 * top two bits of all four. Quants centre on 32, and every 16 values have a signed factor for the scale.
 */
INLINE QuantStrip read_q6_k(const SuperblockQ6_K *superblock, int half) {
  QuantStrip strip;
  const uint8_t *nibbles = superblock->nibbles + 64 * (size_t)half;
  const uint8_t *top_bits = superblock->top_bits + 32 * (size_t)half;
  v128_t scale = odd_halves(wasm_v128_load16_splat(&superblock->scale));
  v128_t factors = wasm_i16x8_load8x8(superblock->factors + 8 * (size_t)half);
  UNROLLED for (int i = 0; i < 2; i++) {
    v128_t factor = wasm_i32x4_shr(i ? factors : wasm_i32x4_shl(factors, 16), 16);
    strip.scale[i] = wasm_f32x4_mul(scale, wasm_f32x4_convert_i32x4(factor));
    strip.minimum[i] = wasm_f32x4_mul(strip.scale[i], FLOATS_OF(32));
    v128_t first = load(nibbles + 16 * i), second = load(nibbles + 32 + 16 * i), top = load(top_bits + 16 * i);
    transpose(strip.quants + 4 * i,
              low_nibbles(first) | keep_bits(wasm_i32x4_shl(top, 4), 48),
              low_nibbles(second) | keep_bits(wasm_i32x4_shl(top, 2), 48),
              high_nibbles(first) | keep_bits(top, 48),
              high_nibbles(second) | keep_bits(wasm_u32x4_shr(top, 2), 48));
  }
  return strip;
}

/** The strip of a row that starts at this block. */
INLINE QuantStrip read_quants(TensorType type, const void *row, size_t block) {
  size_t superblock = block / SUPERBLOCK_BLOCKS;
  int half = block % SUPERBLOCK_BLOCKS / STRIP_BLOCKS;
  switch (type) {
    case Q8_0: return read_q8_0((const BlockQ8_0 *)row + block);
    case Q4_0: return read_q4_0((const BlockQ4_0 *)row + block);
    case Q5_0: return read_q5_0((const BlockQ5_0 *)row + block);
    case Q4_K: return read_q4_k((const SuperblockQ4_K *)row + superblock, half);
    case Q5_K: return read_q5_k((const SuperblockQ5_K *)row + superblock, half);
    case Q6_K: return read_q6_k((const SuperblockQ6_K *)row + superblock, half);
    default: __builtin_unreachable();
  }
}

INLINE int bits_of(TensorType type) {
  return type == Q8_0 ? 8 : type == Q6_K ? 6 : type == Q5_0 || type == Q5_K ? 5 : 4;
}
INLINE int scales_per_block(TensorType type) { return type == Q6_K ? 2 : 1; }
INLINE bool has_minimum(TensorType type) { return type != Q8_0; }
