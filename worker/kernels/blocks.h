// The types of weights that come in blocks of 32 values, as they lie in a model file. Four blocks make a strip.
#pragma once
#include "strips.h"

typedef struct { Half scale; int8_t quants[32]; } BlockQ8_0;
typedef struct { Half scale; uint8_t nibbles[16]; } BlockQ4_0, BlockIQ4_NL;
typedef struct { Half scale, lowest; uint8_t nibbles[16]; } BlockQ4_1;
typedef struct { Half scale; uint8_t fifth_bits[4], nibbles[16]; } BlockQ5_0;
typedef struct { Half scale, lowest; uint8_t fifth_bits[4], nibbles[16]; } BlockQ5_1;

/** Every block starts with its scale. Where the lowest value follows, the strip's minimum is that, negated. */
INLINE void read_scales(QuantStrip *strip, const void *blocks, size_t stride) {
  v128_t halves = load_words_across(blocks, stride);
  strip->scale[0] = even_halves(halves);
  strip->minimum[0] = odd_halves_times(halves, -1);
}

/** Q8_0: a signed byte for each value. `flip` has the top bit of each byte set if the tile needs them unsigned. */
INLINE void read_q8_0(QuantStrip *strip, const BlockQ8_0 *blocks, v128_t flip) {
  read_scales(strip, blocks, sizeof *blocks);
  UNROLLED for (int i = 0; i < 2; i++) load_across(strip->quants + 4 * i, blocks->quants + 16 * i, sizeof *blocks);
  UNROLLED for (int i = 0; i < 8; i++) strip->quants[i] ^= flip;
}

/** The other types end each block with 16 bytes of nibbles. */
INLINE void read_nibble_blocks(QuantStrip *strip, const void *blocks, size_t stride) {
  read_scales(strip, blocks, stride);
  read_nibbles(strip, (const uint8_t *)blocks + stride - 16, stride);
}

/** Q5_0 and Q5_1: bit `i` of the word before the nibbles is the fifth bit of value `i`. */
INLINE void read_five_bit_blocks(QuantStrip *strip, const void *blocks, size_t stride) {
  read_nibble_blocks(strip, blocks, stride);
  v128_t words = load_words_across((const char *)blocks + stride - 20, stride);
  UNROLLED for (int i = 0; i < 8; i++) {
    // Each byte of a lane gets a copy of the four bits in its high nibble, keeps its own, and lowers that to 16.
    uint32_t byte = i / 2 * 0x01010101;
    v128_t copies = look_up(words, WORDS(byte, byte + 0x04040404, byte + 0x08080808, byte + 0x0c0c0c0c));
    v128_t own = wasm_i32x4_shl(copies, i % 2 ? 0 : 4) & WORDS_OF(0x80402010);
    strip->quants[i] |= wasm_u8x16_min(own, WORDS_OF(0x10101010));
  }
}

/** A strip of each of four rows of a sketch. Each half is one vector, with four quants in a byte. */
typedef struct { v128_t rows[4][2]; } SketchStrips;
#define SKETCH_CENTRE 1.5f

INLINE void read_sketch(QuantStrip *strip, const v128_t halves[2]) {
  strip->scale[0] = splat(1);
  strip->minimum[0] = FLOATS_OF(SKETCH_CENTRE);
  UNROLLED for (int i = 0; i < 8; i++) strip->quants[i] = move_bits(halves[i / 4], 2 * (i % 4), 2, 0);
}
