// The two sides of a multiplication, as the tile takes them: a strip of weights, and the matching strip of one token's
// inputs. Both hold their values in one of three forms, so that one instruction multiplies a vector of each.
#pragma once
#include "layouts.h"

typedef enum {
  /** 16 products at once. Relaxed SIMD has the instruction, for weights of up to 7 bits. */
  BYTES,
  /** 8 products at once, in any browser. A vector of bytes becomes two: its even bytes, then its odd ones. */
  SHORTS,
  /** 4 products at once, for half-precision weights. Nothing is scaled, so lanes need not follow blocks. */
  FLOATS,
} Form;

INLINE Form form_of(TensorType type) {
  return type == F16 ? FLOATS : HAS_RELAXED_SIMD && bits_of(type) <= 7 ? BYTES : SHORTS;
}
INLINE int vectors_per_strip(TensorType type) { return form_of(type) == BYTES ? 8 : form_of(type) == SHORTS ? 16 : 32; }

typedef struct {
  v128_t values[32], scale[2], minimum[2];
} WeightStrip;

/** Inputs are rounded to whole numbers, with one scale a block. A weight's minimum multiplies `negated_sum`. */
typedef struct {
  v128_t scale, negated_sum[2], values[];
} InputStrip;

INLINE size_t input_strip_size(TensorType type) {
  return sizeof(InputStrip) + vectors_per_strip(type) * sizeof(v128_t);
}

/** Weights become shorts by standing in the high byte, which takes one instruction and multiplies them by this. */
enum { HIGH_BYTE = 256 };

/** ggml rounds inputs to 8 bits. Shorts have room for four more before a block's sum could overflow. */
INLINE float largest_input(TensorType type) { return form_of(type) == SHORTS ? 127 * 16 : 127; }

INLINE WeightStrip read_weights(TensorType type, const void *row, size_t block) {
  WeightStrip strip;
  if (form_of(type) == FLOATS) {
    UNROLLED for (int i = 0; i < 16; i++) {
      v128_t halves = load((const Half *)row + block * BLOCK + 8 * i);
      strip.values[2 * i] = even_halves(halves);
      strip.values[2 * i + 1] = odd_halves(halves);
    }
    return strip;
  }
  QuantStrip packed = read_quants(type, row, block);
  UNROLLED for (int i = 0; i < 8; i++) {
    if (form_of(type) == BYTES) {
      strip.values[i] = packed.quants[i];
    } else {
      strip.values[2 * i] = wasm_i16x8_shl(packed.quants[i], 8);
      strip.values[2 * i + 1] = wasm_v128_and(packed.quants[i], WORDS_OF(0xff00ff00));
    }
  }
  UNROLLED for (int i = 0; i < scales_per_block(type); i++) {
    strip.scale[i] = packed.scale[i];
    strip.minimum[i] = packed.minimum[i];
  }
  return strip;
}

/** The largest magnitude in each of a strip's blocks. */
INLINE v128_t block_peaks(const float *inputs) {
  v128_t peaks[4], lanes[4];
  UNROLLED for (int block = 0; block < 4; block++) {
    peaks[block] = ZERO;
    // Without their signs, floats are in the same order as integers.
    UNROLLED for (int i = 0; i < BLOCK; i += 4) {
      peaks[block] = wasm_i32x4_max(peaks[block], wasm_f32x4_abs(load(inputs + block * BLOCK + i)));
    }
  }
  transpose(lanes, peaks[0], peaks[1], peaks[2], peaks[3]);
  return wasm_i32x4_max(wasm_i32x4_max(lanes[0], lanes[1]), wasm_i32x4_max(lanes[2], lanes[3]));
}

/** Prepares 128 inputs for weights of this type. The first `repeated` blocks are in the strip before, and count 0. */
static void write_inputs(InputStrip *strip, TensorType type, const float *inputs, int repeated) {
  if (form_of(type) == FLOATS) {
    ROLLED for (int i = 0; i < STRIP; i += 8) {
      split_even_odd(strip->values + i / 4, inputs + i);
      if (i < repeated * BLOCK) strip->values[i / 4] = strip->values[i / 4 + 1] = ZERO;
    }
    return;
  }
  v128_t peak = wasm_f32x4_pmax(block_peaks(inputs), splat(0x1p-100f));
  v128_t inverse = wasm_f32x4_div(splat(largest_input(type)), peak), sums[2] = {ZERO, ZERO};
  UNROLLED for (int i = 0; i < 8; i++) {
    v128_t columns[4], bytes[4];
    load_across(columns, inputs + 4 * i, BLOCK * sizeof(float));
    UNROLLED for (int j = 0; j < 4; j++) {
      // Adding this rounds to a whole number, and leaves that number in the float's low bits.
      const v128_t rounder = splat(0x1.8p23f);
      bytes[j] = wasm_i32x4_sub(wasm_f32x4_add(wasm_f32x4_mul(columns[j], inverse), rounder), rounder);
      sums[i / 4] = wasm_i32x4_sub(sums[i / 4], bytes[j]);
    }
    v128_t even = wasm_v128_and(bytes[0], wasm_i32x4_splat(0xffff)) | wasm_i32x4_shl(bytes[2], 16);
    v128_t odd = wasm_v128_and(bytes[1], wasm_i32x4_splat(0xffff)) | wasm_i32x4_shl(bytes[3], 16);
    if (form_of(type) == BYTES) {
      strip->values[i] = wasm_v128_and(even, wasm_i16x8_splat(0xff)) | wasm_i16x8_shl(odd, 8);
    } else {
      strip->values[2 * i] = even;
      strip->values[2 * i + 1] = odd;
    }
  }
  if (scales_per_block(type) == 1) sums[0] = wasm_i32x4_add(sums[0], sums[1]);
  v128_t gain = splat(form_of(type) == SHORTS ? HIGH_BYTE : 1);
  v128_t is_new = wasm_i32x4_ge(wasm_i32x4_make(0, 1, 2, 3), wasm_i32x4_splat(repeated));
  strip->scale = wasm_f32x4_div(peak, wasm_f32x4_mul(gain, splat(largest_input(type)))) & is_new;
  UNROLLED for (int i = 0; i < 2; i++) strip->negated_sum[i] = wasm_f32x4_mul(wasm_f32x4_convert_i32x4(sums[i]), gain);
}
