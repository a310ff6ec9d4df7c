// A strip is the form into which every type of quantised weights is unpacked.
//
// It has 128 values of one row, 32 in each lane. A lane's values come from two runs of 16 in the row, its halves.
// Vectors 0 to 3 hold the first half, four bytes at a time, and vectors 4 to 7 the second. Values that share a scale
// then share a lane, so sums never cross lanes and four scales apply at once.
#pragma once
#include "simd.h"

enum { BLOCK = 32, STRIP = 128, SUPERBLOCK = 256 };

/** A weight is `scale * (quant - centre) - minimum`. Some types have a scale and a minimum for each half. */
typedef struct {
  v128_t quants[8], scale[2], minimum[2];
} QuantStrip;

/** Loads the same four bytes of four blocks that lie `stride` apart, with one block in each lane. */
INLINE v128_t load_words_across(const void *first, size_t stride) {
  const char *at = first;
  v128_t words = wasm_v128_load32_zero(at);
  words = wasm_v128_load32_lane(at + stride, words, 1);
  words = wasm_v128_load32_lane(at + 2 * stride, words, 2);
  return wasm_v128_load32_lane(at + 3 * stride, words, 3);
}

/** Takes `count` bits of each byte from bit `from` on, and puts them at bit `to`. */
INLINE v128_t move_bits(v128_t bytes, int from, int count, int to) {
  v128_t moved = from > to ? wasm_u32x4_shr(bytes, from - to) : wasm_i32x4_shl(bytes, to - from);
  return moved & WORDS_OF((((1u << count) - 1) << to) * 0x01010101u);
}

INLINE v128_t nibbles_of(v128_t bytes, int which) { return move_bits(bytes, 4 * which, 4, 0); }

/** Four blocks of 16 bytes, each with its first half in the low nibbles and its second in the high ones. */
INLINE void read_nibbles(QuantStrip *strip, const uint8_t *nibbles, size_t stride) {
  v128_t packed[4];
  load_across(packed, nibbles, stride);
  UNROLLED for (int i = 0; i < 8; i++) strip->quants[i] = nibbles_of(packed[i % 4], i / 4);
}

/** In IQ4_NL and IQ4_XS a nibble picks one of 16 signed levels. `flip` is as in `read_q8_0`. */
INLINE void look_up_levels(QuantStrip *strip, v128_t flip) {
  v128_t levels = hoisted(wasm_i8x16_const(-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113));
  UNROLLED for (int i = 0; i < 8; i++) strip->quants[i] = look_up(levels ^ flip, strip->quants[i]);
}
