// The types of weights that come in superblocks of 256 values, as they lie in a model file.
//
// A superblock makes two strips. It has one scale, and a small whole factor of it for every 32 or 16 values. Which
// values go to which lane follows from how they are packed, so that the bytes are transposed before they are unpacked.
#pragma once
#include "strips.h"

typedef struct { Half scale, minimum; uint8_t factors[12]; } HeaderK;
typedef struct { uint8_t factors[16], low_bits[64]; Half scale, minimum; } SuperblockQ2_K;
typedef struct { uint8_t third_bits[32], low_bits[64], factors[12]; Half scale; } SuperblockQ3_K;
typedef struct { HeaderK header; uint8_t nibbles[128]; } SuperblockQ4_K;
typedef struct { HeaderK header; uint8_t fifth_bits[32], nibbles[128]; } SuperblockQ5_K;
typedef struct { uint8_t nibbles[128], top_bits[64]; int8_t factors[16]; Half scale; } SuperblockQ6_K;
typedef struct { Half scale; uint16_t factor_tops; uint32_t factor_nibbles; uint8_t nibbles[128]; } SuperblockIQ4_XS;

/** A factor becomes a float from the top byte of a lane, which keeps its sign. The scale makes up for that. */
#define TOP_BYTE 0x1p-24f

INLINE v128_t load_scale(const Half *scale) { return odd_halves_times(wasm_v128_load16_splat(scale), TOP_BYTE); }

/** The scale times four of the 16 factors. */
INLINE v128_t scale_by(v128_t scale, v128_t factors, int a, int b, int c, int d) {
  const uint32_t zeros = 0x808080;
  v128_t picked = look_up(factors, WORDS(a << 24 | zeros, b << 24 | zeros, c << 24 | zeros, d << 24 | zeros));
  return wasm_f32x4_mul(scale, wasm_f32x4_convert_i32x4(picked));
}

/**
 * Q4_K and Q5_K have two 6-bit factors for each block of 32, one for the scale and one for the minimum. The first four
 * blocks' are the low bits of two words. The last four's are the nibbles of a third, under the top bits of those two.
 */
INLINE void read_header_k(QuantStrip strips[2], const HeaderK *header) {
  v128_t words = load(header), low = wasm_i32x4_shuffle(words, words, 1, 2, 3, 3);
  v128_t tops = wasm_u32x4_shr(wasm_i32x4_shuffle(words, words, 1, 2, 1, 2), 2);
  v128_t factors = (low & WORDS(0x3f3f3f3f, 0x3f3f3f3f, 0x0f0f0f0f, 0)) |
                   (wasm_u32x4_shr(low, 4) & WORDS(0, 0, 0, 0x0f0f0f0f)) |
                   (tops & WORDS(0, 0, 0x30303030, 0x30303030));
  v128_t both = odd_halves_times(wasm_i16x8_shuffle(words, words, 0, 0, 1, 1, 2, 2, 3, 3), TOP_BYTE);
  UNROLLED for (int i = 0; i < 2; i++) {
    strips[i].scale[0] = scale_by(wasm_i32x4_shuffle(both, both, 0, 0, 0, 0), factors, i, i + 2, i + 8, i + 10);
    strips[i].minimum[0] = scale_by(wasm_i32x4_shuffle(both, both, 1, 1, 1, 1), factors, i + 4, i + 6, i + 12, i + 14);
  }
}

/** Q4_K: each run of 32 bytes has a block in its low nibbles, for the first strip, and the next in its high ones. */
INLINE void read_nibbles_k(QuantStrip strips[2], const HeaderK *header, const uint8_t *nibbles) {
  read_header_k(strips, header);
  v128_t packed[8];
  UNROLLED for (int half = 0; half < 2; half++) load_across(packed + 4 * half, nibbles + 16 * half, 32);
  UNROLLED for (int i = 0; i < 16; i++) strips[i / 8].quants[i % 8] = nibbles_of(packed[i % 8], i / 8);
}

INLINE void read_q4_k(QuantStrip strips[2], const SuperblockQ4_K *superblock) {
  read_nibbles_k(strips, &superblock->header, superblock->nibbles);
}

/** Q5_K: as Q4_K, and bit `b` of byte `i` is the fifth bit of value `i` of block `b`. */
INLINE void read_q5_k(QuantStrip strips[2], const SuperblockQ5_K *superblock) {
  read_nibbles_k(strips, &superblock->header, superblock->nibbles);
  v128_t fifths[8];
  UNROLLED for (int half = 0; half < 2; half++) {
    v128_t bits = load(superblock->fifth_bits + 16 * half);
    transpose(fifths + 4 * half, bits, wasm_u32x4_shr(bits, 2), wasm_u32x4_shr(bits, 4), wasm_u32x4_shr(bits, 6));
  }
  UNROLLED for (int i = 0; i < 16; i++) strips[i / 8].quants[i % 8] |= move_bits(fifths[i % 8], i / 8, 1, 4);
}

/**
 * Q2_K, Q3_K and Q6_K have a factor for every 16 values, and pack two bits of each value in four runs of 16 bytes. A
 * run is a lane, and each pair of its bits is a quarter of the superblock: the first halves of both strips, and then
 * their second halves.
 */
#define EACH_QUARTER \
  UNROLLED for (int quarter = 0, strip = 0, half = 0; quarter < 4; quarter++, strip = quarter % 2, half = quarter / 2)

INLINE v128_t scale_quarter(v128_t scale, v128_t factors, int quarter) {
  return scale_by(scale, factors, 2 * quarter, 2 * quarter + 1, 2 * quarter + 8, 2 * quarter + 9);
}

INLINE void read_quarters(QuantStrip strips[2], const uint8_t *bit_pairs, int to, v128_t scale, v128_t factors) {
  v128_t packed[4];
  load_across(packed, bit_pairs, 16);
  EACH_QUARTER {
    strips[strip].scale[half] = scale_quarter(scale, factors, quarter);
    UNROLLED for (int i = 0; i < 4; i++) strips[strip].quants[4 * half + i] = move_bits(packed[i], 2 * quarter, 2, to);
  }
}

/** Q2_K: a byte has the scale's factor in its low nibble, and the minimum's in its high one. */
INLINE void read_q2_k(QuantStrip strips[2], const SuperblockQ2_K *superblock) {
  v128_t factors = load(superblock->factors), minimum = load_scale(&superblock->minimum);
  read_quarters(strips, superblock->low_bits, 0, load_scale(&superblock->scale), nibbles_of(factors, 0));
  EACH_QUARTER strips[strip].minimum[half] = scale_quarter(minimum, nibbles_of(factors, 1), quarter);
}

/** Q3_K: a factor has a nibble of the first eight bytes under two bits of the last four, and centres on 32. */
INLINE void read_q3_k(QuantStrip strips[2], const SuperblockQ3_K *superblock) {
  v128_t low = wasm_v128_load64_splat(superblock->factors), thirds[4];
  uint32_t top = *(const uint32_t *)(superblock->factors + 8);
  v128_t factors = nibbles_of(wasm_i64x2_shuffle(low, wasm_u32x4_shr(low, 4), 0, 2), 0) |
                   move_bits(wasm_u32x4_make(top, top >> 2, top >> 4, top >> 6), 0, 2, 4);
  factors = wasm_i8x16_sub(factors, WORDS_OF(0x20202020));
  read_quarters(strips, superblock->low_bits, 0, load_scale(&superblock->scale), factors);
  v128_t first = load(superblock->third_bits), second = load(superblock->third_bits + 16);
  transpose(thirds, first, second, wasm_u32x4_shr(first, 4), wasm_u32x4_shr(second, 4));
  EACH_QUARTER UNROLLED for (int i = 0; i < 4; i++) {
    strips[strip].quants[4 * half + i] |= move_bits(thirds[i], quarter, 1, 2);
  }
}

/** Q6_K: the pairs of bits are the top ones. A strip's first half has low nibbles, and its second high ones. */
INLINE void read_q6_k(QuantStrip strips[2], const SuperblockQ6_K *superblock) {
  read_quarters(strips, superblock->top_bits, 4, load_scale(&superblock->scale), load(superblock->factors));
  UNROLLED for (int strip = 0; strip < 2; strip++) {
    const uint8_t *at = superblock->nibbles + 32 * strip;
    v128_t packed[4];
    transpose(packed, load(at), load(at + 16), load(at + 64), load(at + 80));
    UNROLLED for (int i = 0; i < 8; i++) strips[strip].quants[i] |= nibbles_of(packed[i % 4], i / 4);
  }
}

/** IQ4_XS: eight blocks as in IQ4_NL. Each has a factor of a nibble under two more bits, which centres on 32. */
INLINE void read_iq4_xs(QuantStrip strips[2], const SuperblockIQ4_XS *superblock, v128_t flip) {
  v128_t scale = load_scale(&superblock->scale), nibbles = wasm_v128_load32_splat(&superblock->factor_nibbles);
  v128_t tops = wasm_v128_load16_splat(&superblock->factor_tops);
  UNROLLED for (int i = 0; i < 2; i++) {
    // A product shifts each lane by an amount of its own.
    v128_t low = wasm_i32x4_mul(wasm_u32x4_shr(nibbles, 16 * i), WORDS(1 << 24, 1 << 20, 1 << 16, 1 << 12));
    v128_t top = wasm_i32x4_mul(wasm_u32x4_shr(tops, 8 * i), WORDS(1 << 28, 1 << 26, 1 << 24, 1 << 22));
    v128_t factors = wasm_i32x4_sub((low & WORDS_OF(15 << 24)) | (top & WORDS_OF(48 << 24)), WORDS_OF(32 << 24));
    strips[i].scale[0] = wasm_f32x4_mul(scale, wasm_f32x4_convert_i32x4(factors));
    read_nibbles(strips + i, superblock->nibbles + 64 * i, 16);
    look_up_levels(strips + i, flip);
  }
}
