// The one inner loop of matrix multiplication.
//
// A tile is a few rows of weights against every token of the batch. It walks along the rows one stretch at a time. Each
// stretch is unpacked once and then multiplied with all the tokens, and each vector of inputs is loaded once and then
// multiplied with all the rows. That sharing is the gain over one dot product at a time. What is shared lies in local
// variables, because a browser checks the bounds of every access to 64-bit memory but none to its stack.
//
// Each pair of a row and a token has a running total of four lanes, which the caller adds up at the end. A total goes
// through the same operations in the same order whatever the tile's shape, so a token's result does not depend on the
// size of its batch or on the number of threads.
#pragma once
#include "operands.h"

enum { TILE_ROWS = 4, TILE_TOKENS = 2, TILE_CELLS = TILE_ROWS * TILE_TOKENS };

INLINE int blocks_per_stretch(TensorType type) { return strips_per_stretch(type) * STRIP / BLOCK; }

/** A row that is not a whole number of stretches ends with one that overlaps the one before. */
INLINE int first_block_of(TensorType type, int block, int blocks) {
  return smaller(block, blocks - blocks_per_stretch(type));
}

INLINE size_t input_stretch_size(TensorType type, Form form) {
  return strips_per_stretch(type) * input_strip_size(form);
}

/**
 * A cell is the product of one strip of a row with that of a token. A few are computed side by side, so that none waits
 * for its own last step. Their shape is known at compile time.
 */
typedef struct {
  TensorType type;
  Form form;
  int rows, tokens, strips;
} Shape;

#define EACH_CELL UNROLLED for (int cell = 0; cell < shape.rows * shape.tokens * shape.strips; cell++)

INLINE int row_in(Shape shape, int cell) { return cell / shape.tokens % shape.rows; }
INLINE int strip_in(Shape shape, int cell) { return cell / shape.tokens / shape.rows; }

/** Each row has room for two strips. */
INLINE const WeightStrip *weights_in(Shape shape, int cell, const WeightStrip *weights) {
  return weights + 2 * row_in(shape, cell) + strip_in(shape, cell);
}

INLINE const InputStrip *inputs_in(Shape shape, int cell, const char *inputs) {
  int strip = cell % shape.tokens * strips_per_stretch(shape.type) + strip_in(shape, cell);
  return (const InputStrip *)(inputs + strip * input_strip_size(shape.form));
}

INLINE v128_t *total_in(Shape shape, int cell, v128_t *totals) {
  return totals + cell % shape.tokens * TILE_ROWS + row_in(shape, cell);
}

/** For each cell, the products that share a scale, added up within each lane, as floats. */
INLINE void dot_cells(v128_t sums[], Shape shape, const WeightStrip *weights, const char *inputs, int part) {
  Form form = shape.form;
  bool is_centred = has_centre(shape.type, form);
  int count = vectors_per_strip(form) / scales_per_lane(shape.type), first = part * count;
  EACH_CELL sums[cell] = is_centred ? inputs_in(shape, cell, inputs)->correction[part] : hoisted(ZERO);
  // Products of bytes are added up in 16 bits for as long as that cannot overflow.
  int span = form == BYTES ? smaller(count, 128 >> bits_of(shape.type)) : count;
  UNROLLED for (int start = first; start < first + count; start += span) {
    v128_t partial[TILE_CELLS], input[TILE_CELLS];
    EACH_CELL partial[cell] = form == FUSED_BYTES ? sums[cell] : ZERO;
    UNROLLED for (int i = start; i < start + span; i++) {
      // The compiler merges loads of the same vector only if nothing is pinned between them.
      EACH_CELL input[cell] = inputs_in(shape, cell, inputs)->values[i];
      EACH_CELL {
        v128_t weight = weights_in(shape, cell, weights)->values[i], *sum = partial + cell;
        if (form == FUSED_BYTES) *sum = dot_bytes_add(input[cell], weight, *sum);
        if (form == BYTES) *sum = wasm_i16x8_add(*sum, dot_bytes(input[cell], weight));
        if (form == SHORTS) *sum = wasm_i32x4_add(*sum, wasm_i32x4_dot_i16x8(input[cell], weight));
        if (form == FLOATS) *sum = multiply_add(input[cell], weight, *sum);
        PIN(*sum);
      }
    }
    EACH_CELL {
      v128_t whole = form == BYTES ? wasm_i32x4_extadd_pairwise_i16x8(partial[cell]) : partial[cell];
      sums[cell] = form == FUSED_BYTES || (start == first && !is_centred) ? whole : wasm_i32x4_add(sums[cell], whole);
    }
  }
  EACH_CELL if (form != FLOATS) sums[cell] = wasm_f32x4_convert_i32x4(sums[cell]);
}

/** Adds each cell's product to its total. */
INLINE void add_products(v128_t *totals, Shape shape, const WeightStrip *weights, const char *inputs) {
  v128_t sums[TILE_CELLS], scaled[TILE_CELLS], input[TILE_CELLS];
  if (shape.form == FLOATS) {
    dot_cells(sums, shape, weights, inputs, 0);
    EACH_CELL *total_in(shape, cell, totals) = wasm_f32x4_add(*total_in(shape, cell, totals), sums[cell]);
    return;
  }
  UNROLLED for (int part = 0; part < scales_per_lane(shape.type); part++) {
    dot_cells(sums, shape, weights, inputs, part);
    EACH_CELL input[cell] = inputs_in(shape, cell, inputs)->correction[part];
    EACH_CELL {
      const WeightStrip *strip = weights_in(shape, cell, weights);
      v128_t scale = strip->scale[part], *sum = scaled + cell;
      *sum = part == 0 ? wasm_f32x4_mul(sums[cell], scale) : multiply_add(sums[cell], scale, *sum);
      if (has_minimum(shape.type)) *sum = multiply_add(strip->minimum[part], input[cell], *sum);
      PIN(*sum);
    }
  }
  EACH_CELL input[cell] = inputs_in(shape, cell, inputs)->scale;
  EACH_CELL *total_in(shape, cell, totals) = multiply_add(scaled[cell], input[cell], *total_in(shape, cell, totals));
}

INLINE v128_t flip_of(TensorType type, Form form) {
  return bits_of(type) == 8 && form == FUSED_BYTES ? wasm_u8x16_splat(centre_of(type, form)) : ZERO;
}

#define EACH_STRIP UNROLLED for (int strip = 0; strip < strips_per_stretch(type); strip++)

/** `inputs` has the tokens' first stretches side by side, and their next ones `stride` bytes on. */
INLINE void multiply_batch(v128_t *restrict totals, TensorType type, Form form, const char *const weight_rows[],
                           int blocks, const char *inputs, size_t stride, int tokens) {
  const size_t stretch_size = input_stretch_size(type, form);
  v128_t flip = flip_of(type, form);
  int block = 0;
  ROLLED do {
    WeightStrip weights[TILE_ROWS][2];
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
      read_weights(weights[row], type, form, weight_rows[row], (unsigned)first_block_of(type, block, blocks), flip);
      EACH_STRIP UNROLLED for (int i = 0; i < vectors_per_strip(form); i++) PIN(weights[row][strip].values[i]);
    }
    v128_t *total = totals;
    const char *at = inputs, *end = inputs + stretch_size * tokens;
    ROLLED do {
      const Shape shape = {type, form, TILE_ROWS, TILE_TOKENS, 1};
      EACH_STRIP add_products(total, shape, weights[0] + strip, at + strip * input_strip_size(form));
      total += TILE_CELLS;
    } while ((at += stretch_size * TILE_TOKENS) < end);
    inputs += stride;
  } while ((block += blocks_per_stretch(type)) < blocks);
}

/** A single token's inputs are held instead, and the rows pass by, so that their weights stay in registers. */
INLINE void multiply_single(v128_t totals[TILE_ROWS], TensorType type, Form form, const char *const weight_rows[],
                            int blocks, const char *inputs, size_t stride) {
  const Shape shape = {type, form, 2 / strips_per_stretch(type), 1, strips_per_stretch(type)};
  v128_t flip = flip_of(type, form);
  int block = 0;
  ROLLED do {
    v128_t held[2 * sizeof(InputStrip) / sizeof(v128_t)];
    UNROLLED for (int i = 0; i < input_stretch_size(type, form) / sizeof(v128_t); i++) {
      held[i] = ((const v128_t *)inputs)[i];
    }
    UNROLLED for (int first = 0; first < TILE_ROWS; first += shape.rows) {
      WeightStrip weights[2][2];
      UNROLLED for (int row = 0; row < shape.rows; row++) {
        read_weights(weights[row], type, form, weight_rows[first + row], (unsigned)first_block_of(type, block, blocks),
                     flip);
      }
      add_products(totals + first, shape, weights[0], (const char *)held);
      UNROLLED for (int row = 0; row < shape.rows; row++) PIN(totals[first + row]);
    }
    inputs += stride;
  } while ((block += blocks_per_stretch(type)) < blocks);
}
