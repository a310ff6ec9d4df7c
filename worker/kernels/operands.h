// The two sides of a multiplication, as the tile takes them: a strip of weights, and the matching strip of one token's
// inputs. Both hold their values in one of four forms, so that one instruction multiplies a vector of each.
#pragma once
#include "layouts.h"

typedef enum {
  /** 16 products at once, which the same instruction adds to 32-bit sums. Arm and newer x86 processors have it. */
  FUSED_BYTES,
  /** 16 products at once, added up in 16 bits. Relaxed SIMD has the instruction, for weights of up to 7 bits. */
  BYTES,
  /** 8 products at once, in any browser. A vector of bytes becomes two: its even bytes, then its odd ones. */
  SHORTS,
  /** 4 products at once, for weights that are floats. Nothing is scaled, so lanes need not follow blocks. */
  FLOATS,
} Form;

/**
 * Relaxed SIMD leaves it to the device what a weight with its eighth bit set means. Arm takes it as signed, and x86 as
 * unsigned. Where x86 has no fused instruction the sum also saturates, which tells the two kinds of x86 apart.
 */
enum { SIGNED_PROBE = 4 * 127 * -1, UNSIGNED_PROBE = 4 * 127 * 255 };

INLINE int probe_device(void) {
  return HAS_RELAXED_SIMD ? wasm_i32x4_extract_lane(dot_bytes_add(WORDS_OF(0x7f7f7f7f), WORDS_OF(-1), ZERO), 0) : 0;
}
INLINE bool device_fuses(void) { return probe_device() == SIGNED_PROBE || probe_device() == UNSIGNED_PROBE; }

INLINE Form form_of(TensorType type, bool fuses) {
  return is_float(type) ? FLOATS : fuses ? FUSED_BYTES : HAS_RELAXED_SIMD && bits_of(type) <= 7 ? BYTES : SHORTS;
}
INLINE int vectors_per_strip(Form form) { return form == FLOATS ? 32 : form == SHORTS ? 16 : 8; }

INLINE bool has_centre(TensorType type, Form form) {
  return bits_of(type) == 8 ? form == FUSED_BYTES : !is_float(type) && !has_minimum(type);
}

/** The quant that stands for 0. Signed quants are moved up by 128 for a device that would misread them. */
INLINE int centre_of(TensorType type, Form form) {
  if (!has_centre(type, form) || (bits_of(type) == 8 && probe_device() == SIGNED_PROBE)) return 0;
  return 1 << (bits_of(type) - 1);
}

typedef struct {
  v128_t values[32], scale[2], minimum[2];
} WeightStrip;

/**
 * Inputs are rounded to whole numbers, with one scale a lane. `correction` is their negated sum: as floats, for a
 * minimum to multiply, or as whole numbers that are already multiplied by the centre.
 */
typedef struct {
  v128_t scale, correction[2], values[32];
} InputStrip;

/** In memory, a strip ends after the values that its form has. */
INLINE size_t input_strip_size(Form form) {
  return offsetof(InputStrip, values) + vectors_per_strip(form) * sizeof(v128_t);
}

/** Weights become shorts by standing in the high byte, which takes one instruction and multiplies them by this. */
enum { HIGH_BYTE = 256 };

/** ggml rounds inputs to 8 bits. Shorts have room for four more before a lane's sum could overflow. */
INLINE float largest_input(Form form) { return form == SHORTS ? 127 * 16 : 127; }

/** Unpacks the stretch of a row that starts at this block. */
INLINE void read_weights(WeightStrip strips[], TensorType type, Form form, const void *row, size_t block, v128_t flip) {
  if (form == FLOATS) {
    UNROLLED for (int i = 0; i < 16; i++) {
      v128_t halves = load((const Half *)row + block * BLOCK + 8 * i);
      strips->values[2 * i] = type == F16 ? even_halves(halves) : wasm_i32x4_shl(halves, 16);
      strips->values[2 * i + 1] = type == F16 ? odd_halves(halves) : halves & WORDS_OF(0xffff0000);
    }
    return;
  }
  QuantStrip packed[2];
  read_quants(packed, type, row, block, flip);
  UNROLLED for (int strip = 0; strip < strips_per_stretch(type); strip++) {
    UNROLLED for (int i = 0; i < 8; i++) {
      if (form == SHORTS) {
        strips[strip].values[2 * i] = wasm_i16x8_shl(packed[strip].quants[i], 8);
        strips[strip].values[2 * i + 1] = packed[strip].quants[i] & WORDS_OF(0xff00ff00);
      } else {
        strips[strip].values[i] = packed[strip].quants[i];
      }
    }
    UNROLLED for (int i = 0; i < scales_per_lane(type); i++) {
      strips[strip].scale[i] = packed[strip].scale[i];
      if (has_minimum(type)) strips[strip].minimum[i] = packed[strip].minimum[i];
    }
  }
}

/** Prepares one strip of a stretch of inputs. Its first `repeated` lanes are in the stretch before, and count 0. */
static void write_inputs(InputStrip *out, TensorType type, Form form, const float *inputs, int strip, int repeated) {
  if (form == FLOATS) {
    ROLLED for (int i = 0; i < STRIP; i += 8) {
      split_even_odd(out->values + i / 4, inputs + i);
      if (i < repeated * BLOCK) out->values[i / 4] = out->values[i / 4 + 1] = ZERO;
    }
    return;
  }
  v128_t values[4][8], peaks[4] = {};
  UNROLLED for (int lane = 0; lane < 4; lane++) UNROLLED for (int i = 0; i < 8; i++) {
    values[lane][i] = load(inputs + place_of(type, strip, lane, i / 4) + i % 4 * 4);
    // Without their signs, floats are in the same order as integers.
    peaks[lane] = wasm_i32x4_max(peaks[lane], values[lane][i] & WORDS_OF(0x7fffffff));
  }
  transpose(peaks, peaks[0], peaks[1], peaks[2], peaks[3]);
  v128_t peak = wasm_i32x4_max(wasm_i32x4_max(peaks[0], peaks[1]), wasm_i32x4_max(peaks[2], peaks[3]));
  peak = wasm_f32x4_pmax(peak, splat(0x1p-100f));
  v128_t inverse = wasm_f32x4_div(splat(largest_input(form)), peak), sums[2] = {ZERO, ZERO};
  UNROLLED for (int i = 0; i < 8; i++) {
    v128_t columns[4], whole[4];
    transpose(columns, values[0][i], values[1][i], values[2][i], values[3][i]);
    UNROLLED for (int j = 0; j < 4; j++) {
      // Adding this rounds to a whole number, and leaves that number in the float's low bits.
      const v128_t rounder = FLOATS_OF(0x1.8p23f);
      whole[j] = wasm_i32x4_sub(wasm_f32x4_add(wasm_f32x4_mul(columns[j], inverse), rounder), rounder);
      sums[i / 4] = wasm_i32x4_sub(sums[i / 4], whole[j]);
    }
    v128_t even = (whole[0] & WORDS_OF(0xffff)) | wasm_i32x4_shl(whole[2], 16);
    v128_t odd = (whole[1] & WORDS_OF(0xffff)) | wasm_i32x4_shl(whole[3], 16);
    if (form == SHORTS) {
      out->values[2 * i] = even;
      out->values[2 * i + 1] = odd;
    } else {
      out->values[i] = (even & WORDS_OF(0x00ff00ff)) | wasm_i16x8_shl(odd, 8);
    }
  }
  if (scales_per_lane(type) == 1) sums[0] = wasm_i32x4_add(sums[0], sums[1]);
  int gain = form == SHORTS ? HIGH_BYTE : 1;
  v128_t is_new = wasm_i32x4_ge(wasm_i32x4_make(0, 1, 2, 3), wasm_i32x4_splat(repeated));
  out->scale = wasm_f32x4_div(peak, splat(gain * largest_input(form))) & is_new;
  UNROLLED for (int i = 0; i < 2; i++) {
    v128_t sum = wasm_i32x4_mul(sums[i], wasm_i32x4_splat(has_minimum(type) ? gain : gain * centre_of(type, form)));
    out->correction[i] = has_minimum(type) ? wasm_f32x4_convert_i32x4(sum) : sum;
  }
}
