// A sketch of the output layer has two bits for each weight, and estimates every logit for a third of the work.
//
// Each row, less the mean of all rows, is rotated and then rounded. The rotation spreads large weights and large inputs
// over many places, which makes the error of a logit normal, with a deviation that is known for each row.
#pragma once
#include "tile.h"

/** A normal error is larger than this many deviations three times in ten million. */
#define DEVIATIONS 5.0f

enum { STRIP_VECTORS = STRIP / 4 };

/** Four rows, with one in each lane of `scales` and `margins`. Their strips take turns, so a tile is read in order. */
typedef struct {
  v128_t scales, margins;
  SketchStrips strips[];
} SketchTile;

INLINE size_t sketch_tile_size(int strips) { return sizeof(SketchTile) + strips * sizeof(SketchStrips); }

/** Writes a row's weights as floats. */
INLINE void expand_row_of(TensorType type, float *values, const char *row, int blocks) {
  ROLLED for (int wanted = 0; wanted < blocks; wanted += blocks_per_stretch(type)) {
    size_t block = first_block_of(type, wanted, blocks);
    QuantStrip strips[2];
    read_quants(strips, type, row, block, ZERO);
    EACH_STRIP UNROLLED for (int i = 0; i < 8; i++) {
      int half = i / 4, part = half % scales_per_lane(type);
      v128_t scale = strips[strip].scale[part], columns[4];
      v128_t minimum =
          has_minimum(type) ? strips[strip].minimum[part] : wasm_f32x4_mul(scale, FLOATS_OF(centre_of(type, SHORTS)));
      UNROLLED for (int byte = 0; byte < 4; byte++) {
        v128_t quants =
            wasm_f32x4_convert_i32x4(wasm_i32x4_shr(wasm_i32x4_shl(strips[strip].quants[i], 24 - 8 * byte), 24));
        columns[byte] = wasm_f32x4_sub(wasm_f32x4_mul(quants, scale), minimum);
      }
      transpose(columns, columns[0], columns[1], columns[2], columns[3]);
      UNROLLED for (int lane = 0; lane < 4; lane++) {
        store(values + block * BLOCK + place_of(type, strip, lane, half) + i % 4 * 4, columns[lane]);
      }
    }
  }
}

/** Leaves zeros up to the end of the last strip. */
APART void expand_row(v128_t *values, const Tensor *weights, int row) {
  const char *packed = row_of(weights, row, 0, 0);
  int blocks = weights->size[0] / BLOCK;
  ROLLED for (int i = weights->size[0] / 4; i % STRIP_VECTORS > 0; i++) values[i] = hoisted(ZERO);
#define EXPAND(each) \
  if (!is_float(each) && weights->type == each) expand_row_of(each, (float *)values, packed, blocks);
  FOR_EACH_TYPE(EXPAND)
}

/** Flips fixed, random signs, and then takes a Hadamard transform of each lane. Lengths grow by the root of 32. */
INLINE void rotate_strip(v128_t strip[STRIP_VECTORS]) {
  const v128_t signs = WORDS(0x9e3779b9, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f);
  UNROLLED for (int i = 0; i < STRIP_VECTORS; i++) strip[i] ^= wasm_i32x4_shl(signs, i) & WORDS_OF(0x80000000);
  UNROLLED for (int gap = 1; gap < STRIP_VECTORS; gap *= 2) UNROLLED for (int i = 0; i < STRIP_VECTORS; i++) {
    if (i & gap) continue;
    v128_t first = strip[i], second = strip[i + gap];
    strip[i] = wasm_f32x4_add(first, second);
    strip[i + gap] = wasm_f32x4_sub(first, second);
  }
}

/** Takes off the mean, if there is one, rotates the values in place, and gives the sum of their squares. */
APART float rotate(v128_t *values, const v128_t *mean, int strips) {
  v128_t squares = ZERO;
  ROLLED for (size_t at = 0; at < strips * STRIP_VECTORS; at += STRIP_VECTORS) {
    v128_t strip[STRIP_VECTORS];
    UNROLLED for (int i = 0; i < STRIP_VECTORS; i++) strip[i] = (values + at)[i];
    if (mean) UNROLLED for (int i = 0; i < STRIP_VECTORS; i++) strip[i] = wasm_f32x4_sub(strip[i], (mean + at)[i]);
    rotate_strip(strip);
    UNROLLED for (int i = 0; i < STRIP_VECTORS; i++) {
      (values + at)[i] = strip[i];
      squares = multiply_add(strip[i], strip[i], squares);
    }
  }
  return sum_lanes(squares);
}

/** Rounds one of a tile's rows to the nearest of -1.5, -0.5, 0.5 and 1.5 times its root mean square. */
APART void sketch_row(SketchTile *tile, int row, v128_t *values, const v128_t *mean, int strips) {
  float squares = rotate(values, mean, strips) + __FLT_MIN__, width = strips * STRIP;
  v128_t inverse = splat(__builtin_sqrtf(width / squares)), overlap = ZERO, level_squares = ZERO;
  ROLLED for (int half = 0; half < 2 * strips; half++) {
    const v128_t *first = values + half / 2 * STRIP_VECTORS + half % 2 * 4;
    v128_t lanes[4];
    UNROLLED for (int lane = 0; lane < 4; lane++) {
      lanes[lane] = ZERO;
      UNROLLED for (int i = 0; i < 4; i++) {
        v128_t value = first[8 * lane + i], floor = wasm_f32x4_floor(wasm_f32x4_mul(value, inverse));
        v128_t level =
            wasm_f32x4_add(wasm_f32x4_pmin(wasm_f32x4_pmax(floor, FLOATS_OF(-2)), FLOATS_OF(1)), FLOATS_OF(0.5f));
        overlap = multiply_add(level, value, overlap);
        level_squares = multiply_add(level, level, level_squares);
        lanes[lane] = multiply_add(level, FLOATS_OF(1 << 2 * i), lanes[lane]);
      }
      // With the centre added to each level, their sum is a byte, which 2^23 moves to the float's low bits.
      v128_t byte = wasm_f32x4_add(lanes[lane], FLOATS_OF(SKETCH_CENTRE * 0x55));
      lanes[lane] = wasm_f32x4_add(byte, FLOATS_OF(0x1p23f)) & WORDS_OF(0xff);
    }
    v128_t low = wasm_u16x8_narrow_i32x4(lanes[0], lanes[1]), high = wasm_u16x8_narrow_i32x4(lanes[2], lanes[3]);
    tile->strips[half / 2].rows[row][half % 2] = wasm_u8x16_narrow_i16x8(low, high);
  }
  // This scale leaves an error at right angles to the row, so the inputs that suit a row best are not underrated.
  float scale = squares / (sum_lanes(overlap) + __builtin_sqrtf(__FLT_MIN__));
  float error = __builtin_fabsf(scale * scale * sum_lanes(level_squares) - squares);
  ((float *)&tile->scales)[row] = scale;
  ((float *)&tile->margins)[row] = DEVIATIONS * __builtin_sqrtf(error / width);
}

/** The inputs, as the sketch takes them. */
typedef struct {
  /** Their product with the mean row, and their length. */
  v128_t mean_logit, length;
  char strips[];
} SketchInputs;

/** `values` is room for a row. */
APART void prepare_sketch_inputs(SketchInputs *out, const Tensor *inputs, v128_t *values, const v128_t *mean,
                                 int strips) {
  Form form = form_of(SKETCH, device_fuses());
  v128_t sums = ZERO;
  ROLLED for (int i = 0; i < strips * STRIP_VECTORS; i++) {
    v128_t value = i < inputs->size[0] / 4 ? ((const v128_t *)inputs->data)[i] : ZERO;
    sums = multiply_add(value, mean[i], sums);
    values[i] = wasm_f32x4_div(value, splat(STRIP_VECTORS));
  }
  out->mean_logit = splat(sum_lanes(sums));
  out->length = splat(__builtin_sqrtf(rotate(values, NULL, strips)));
  ROLLED for (int strip = 0; strip < strips; strip++) {
    InputStrip *prepared = (InputStrip *)(out->strips + strip * input_strip_size(form));
    write_inputs(prepared, SKETCH, form, (const float *)values + strip * STRIP, 0, 0);
  }
}

INLINE void estimate_logits_as(Form form, v128_t *estimates, v128_t *bounds, const char *tiles,
                               const SketchInputs *inputs, int strips, int first, int end) {
  ROLLED for (size_t at = first; at < end; at++) {
    const SketchTile *tile = (const SketchTile *)(tiles + at * sketch_tile_size(strips));
    const char *rows[TILE_ROWS];
    UNROLLED for (int i = 0; i < TILE_ROWS; i++) rows[i] = (const char *)tile->strips->rows[i];
    v128_t totals[TILE_ROWS] = {};
    multiply_single(totals, SKETCH, form, rows, strips * STRIP / BLOCK, inputs->strips, input_strip_size(form));
    v128_t estimate =
        multiply_add(sum_each(totals[0], totals[1], totals[2], totals[3]), tile->scales, inputs->mean_logit);
    estimates[at] = estimate;
    bounds[at] = multiply_add(tile->margins, inputs->length, estimate);
  }
}

/** Writes an estimate of the logit, and an upper bound on it, for each row of these tiles. */
APART void estimate_logits(v128_t *estimates, v128_t *bounds, const char *tiles, const SketchInputs *inputs, int strips,
                           int first, int end) {
  if (device_fuses()) estimate_logits_as(form_of(SKETCH, true), estimates, bounds, tiles, inputs, strips, first, end);
  else estimate_logits_as(form_of(SKETCH, false), estimates, bounds, tiles, inputs, strips, first, end);
}
