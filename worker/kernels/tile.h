// The one inner loop of matrix multiplication.
//
// A tile is a few rows of weights against every token of the batch. It walks along the rows one stretch at a time. Each
// stretch is unpacked once and then multiplied with all the tokens, and each vector of inputs is loaded once and then
// multiplied with all the rows. That sharing is the gain over one dot product at a time. What is shared lies in local
// variables, not in a buffer, because a browser checks the bounds of every access to 64-bit memory but none to its stack.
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

/** A tile's shape is known at compile time. It has a cell for each pair of a token and a row. */
typedef struct {
  TensorType type;
  Form form;
  int rows, tokens;
} Shape;

#define EACH_CELL(shape)                                                            \
  UNROLLED for (int cell = 0, token = 0, row = 0; cell < shape.rows * shape.tokens; \
                cell++, token = cell / shape.rows, row = cell % shape.rows)

INLINE size_t input_stretch_size(TensorType type, Form form) { return strips_per_stretch(type) * input_strip_size(form); }

INLINE const InputStrip *strip_of(Shape shape, const char *inputs, int token, int strip) {
  return (const InputStrip *)(inputs + token * input_stretch_size(shape.type, shape.form) + strip * input_strip_size(shape.form));
}

/** For each cell, the products that share a scale, added up within each lane, as floats. */
INLINE void dot_cells(v128_t sums[], Shape shape, const WeightStrip *weights[], const InputStrip *inputs[], int part) {
  Form form = shape.form;
  int count = vectors_per_strip(form) / scales_per_lane(shape.type), first = part * count;
  v128_t input[TILE_TOKENS];
  UNROLLED for (int token = 0; token < shape.tokens; token++) {
    input[token] = has_centre(shape.type, form) ? inputs[token]->correction[part] : hoisted(ZERO);
  }
  EACH_CELL(shape) sums[cell] = input[token];
  // Products of bytes are added up in 16 bits for as long as that cannot overflow.
  int span = form == BYTES ? smaller(count, 128 >> bits_of(shape.type)) : count;
  UNROLLED for (int start = first; start < first + count; start += span) {
    v128_t partial[TILE_CELLS];
    UNROLLED for (int i = start; i < start + span; i++) {
      UNROLLED for (int token = 0; token < shape.tokens; token++) input[token] = inputs[token]->values[i];
      UNROLLED for (int row = 0; row < shape.rows; row++) UNROLLED for (int token = 0; token < shape.tokens; token++) {
        int cell = token * shape.rows + row;
        v128_t weight = weights[row]->values[i], before = i > start ? partial[cell] : form == FUSED_BYTES ? sums[cell] : ZERO;
        if (form == FUSED_BYTES) partial[cell] = dot_bytes_add(input[token], weight, before);
        if (form == BYTES) partial[cell] = wasm_i16x8_add(before, dot_bytes(input[token], weight));
        if (form == SHORTS) partial[cell] = wasm_i32x4_add(before, wasm_i32x4_dot_i16x8(input[token], weight));
        if (form == FLOATS) partial[cell] = multiply_add(input[token], weight, before);
        PIN(partial[cell]);
      }
    }
    EACH_CELL(shape) {
      v128_t whole = form == BYTES ? wasm_i32x4_extadd_pairwise_i16x8(partial[cell]) : partial[cell];
      bool is_all = form == FUSED_BYTES || (start == first && !has_centre(shape.type, form));
      sums[cell] = is_all ? whole : wasm_i32x4_add(sums[cell], whole);
    }
  }
  EACH_CELL(shape) if (form != FLOATS) sums[cell] = wasm_f32x4_convert_i32x4(sums[cell]);
}

/** Adds one strip's products to each cell's total. */
INLINE void add_products(v128_t totals[], Shape shape, const WeightStrip *weights[], const InputStrip *inputs[]) {
  v128_t sums[TILE_CELLS], scaled[TILE_CELLS], input[TILE_TOKENS];
  if (shape.form == FLOATS) {
    dot_cells(sums, shape, weights, inputs, 0);
    EACH_CELL(shape) totals[cell] = wasm_f32x4_add(totals[cell], sums[cell]);
    return;
  }
  UNROLLED for (int part = 0; part < scales_per_lane(shape.type); part++) {
    dot_cells(sums, shape, weights, inputs, part);
    UNROLLED for (int token = 0; token < shape.tokens; token++) input[token] = inputs[token]->correction[part];
    EACH_CELL(shape) {
      v128_t scale = weights[row]->scale[part];
      scaled[cell] = part == 0 ? wasm_f32x4_mul(sums[cell], scale) : multiply_add(sums[cell], scale, scaled[cell]);
      if (has_minimum(shape.type)) scaled[cell] = multiply_add(weights[row]->minimum[part], input[token], scaled[cell]);
      PIN(scaled[cell]);
    }
  }
  UNROLLED for (int token = 0; token < shape.tokens; token++) input[token] = inputs[token]->scale;
  EACH_CELL(shape) totals[cell] = multiply_add(scaled[cell], input[token], totals[cell]);
}

INLINE v128_t flip_of(TensorType type, Form form) {
  return bits_of(type) == 8 && form == FUSED_BYTES ? wasm_u8x16_splat(centre_of(type, form)) : ZERO;
}

/** `inputs` has the tokens' first stretches side by side, and their next ones `stride` bytes on. */
INLINE void multiply_batch(v128_t *restrict totals, TensorType type, Form form, const char *const weight_rows[],
                           int blocks, const char *inputs, size_t stride, int tokens) {
  const Shape shape = {type, form, TILE_ROWS, TILE_TOKENS};
  v128_t flip = flip_of(type, form);
  int block = 0;
  ROLLED do {
    WeightStrip weights[TILE_ROWS][2];
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
      read_weights(weights[row], type, form, weight_rows[row], (unsigned)first_block_of(type, block, blocks), flip);
      UNROLLED for (int strip = 0; strip < strips_per_stretch(type); strip++) {
        UNROLLED for (int i = 0; i < vectors_per_strip(form); i++) PIN(weights[row][strip].values[i]);
      }
    }
    v128_t *cells = totals;
    const char *at = inputs, *end = inputs + input_stretch_size(type, form) * tokens;
    ROLLED do {
      UNROLLED for (int strip = 0; strip < strips_per_stretch(type); strip++) {
        const WeightStrip *row_strips[TILE_ROWS];
        const InputStrip *token_strips[TILE_TOKENS];
        EACH_CELL(shape) row_strips[row] = &weights[row][strip], token_strips[token] = strip_of(shape, at, token, strip);
        add_products(cells, shape, row_strips, token_strips);
      }
      cells += TILE_CELLS;
    } while ((at += input_stretch_size(type, form) * TILE_TOKENS) < end);
    inputs += stride;
  } while ((block += blocks_per_stretch(type)) < blocks);
}

/** A single token's inputs are held instead, and the rows pass by one at a time, which keeps each in registers. */
INLINE void multiply_single(v128_t totals[TILE_ROWS], TensorType type, Form form, const char *const weight_rows[],
                            int blocks, const char *inputs, size_t stride) {
  const Shape shape = {type, form, 1, 1};
  v128_t flip = flip_of(type, form);
  int block = 0;
  ROLLED do {
    InputStrip held[2];
    UNROLLED for (int strip = 0; strip < strips_per_stretch(type); strip++) {
      const InputStrip *stored = strip_of(shape, inputs, 0, strip);
      held[strip].scale = stored->scale;
      UNROLLED for (int i = 0; i < 2; i++) held[strip].correction[i] = stored->correction[i];
      UNROLLED for (int i = 0; i < vectors_per_strip(form); i++) held[strip].values[i] = stored->values[i];
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
      WeightStrip weights[2];
      read_weights(weights, type, form, weight_rows[row], (unsigned)first_block_of(type, block, blocks), flip);
      UNROLLED for (int strip = 0; strip < strips_per_stretch(type); strip++) {
        add_products(totals + row, shape, &(const WeightStrip *){weights + strip}, &(const InputStrip *){held + strip});
        PIN(totals[row]);
      }
    }
    inputs += stride;
  } while ((block += blocks_per_stretch(type)) < blocks);
}
