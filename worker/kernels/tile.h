// The one inner loop of matrix multiplication.
//
// A tile is a few rows of weights against every token of the batch. It walks along the rows one strip at a time. Each
// strip is unpacked once and then multiplied with all the tokens, and each vector of inputs is loaded once and then
// multiplied with all the rows. That sharing is the gain over one dot product at a time. The unpacked strips are local
// variables, not a buffer, because a browser checks the bounds of every access to 64-bit memory but none to its stack.
//
// Each pair of a row and a token has a running total of four lanes, which the caller adds up at the end. A total goes
// through the same operations in the same order whatever the tile's shape, so a token's result does not depend on the
// size of its batch or on the number of threads.
#pragma once
#include "operands.h"

enum { TILE_ROWS = 3, TILE_TOKENS = 2, TILE_CELLS = TILE_ROWS * TILE_TOKENS };

/** A row that is not a whole number of strips ends with one that overlaps the one before. */
INLINE int first_block_of(int strip, int blocks) { return smaller(strip * STRIP_BLOCKS, blocks - STRIP_BLOCKS); }

/** A tile's shape is known at compile time. It has a cell for each pair of a token and a row. */
typedef struct {
  TensorType type;
  int rows, tokens;
} Shape;

#define EACH_CELL(shape)                                                            \
  UNROLLED for (int cell = 0, token = 0, row = 0; cell < shape.rows * shape.tokens; \
                cell++, token = cell / shape.rows, row = cell % shape.rows)

INLINE const InputStrip *strip_of(Shape shape, const char *inputs, int token) {
  return (const InputStrip *)(inputs + token * input_strip_size(shape.type));
}

/** For each cell, the products of `count` vectors from `first` on, added up within each lane, as floats. */
INLINE void dot_cells(v128_t sums[], Shape shape, const WeightStrip weights[], const char *inputs, int first,
                      int count) {
  Form form = form_of(shape.type);
  // Products of bytes are added up in 16 bits for as long as that cannot overflow.
  int span = form == BYTES ? 128 >> bits_of(shape.type) : count;
  UNROLLED for (int start = first; start < first + count; start += span) {
    v128_t partial[TILE_CELLS];
    UNROLLED for (int i = start; i < start + span; i++) {
      v128_t input[TILE_TOKENS];
      UNROLLED for (int token = 0; token < shape.tokens; token++) {
        input[token] = strip_of(shape, inputs, token)->values[i];
      }
      UNROLLED for (int row = 0; row < shape.rows; row++) UNROLLED for (int token = 0; token < shape.tokens; token++) {
        int cell = token * shape.rows + row;
        v128_t weight = weights[row].values[i], before = i == start ? ZERO : partial[cell];
        if (form == BYTES) partial[cell] = wasm_i16x8_add(before, dot_bytes(input[token], weight));
        if (form == SHORTS) partial[cell] = wasm_i32x4_add(before, wasm_i32x4_dot_i16x8(input[token], weight));
        if (form == FLOATS) partial[cell] = multiply_add(input[token], weight, before);
        PIN(partial[cell]);
      }
    }
    EACH_CELL(shape) {
      v128_t whole = form == BYTES ? wasm_i32x4_extadd_pairwise_i16x8(partial[cell]) : partial[cell];
      sums[cell] = start == first ? whole : wasm_i32x4_add(sums[cell], whole);
    }
  }
  EACH_CELL(shape) if (form != FLOATS) sums[cell] = wasm_f32x4_convert_i32x4(sums[cell]);
}

/** Adds one strip's products to each cell's total. */
INLINE void add_products(v128_t totals[], Shape shape, const WeightStrip weights[], const char *inputs) {
  TensorType type = shape.type;
  v128_t sums[TILE_CELLS], scaled[TILE_CELLS];
  if (form_of(type) == FLOATS) {
    dot_cells(sums, shape, weights, inputs, 0, vectors_per_strip(type));
    EACH_CELL(shape) totals[cell] = wasm_f32x4_add(totals[cell], sums[cell]);
    return;
  }
  int count = vectors_per_strip(type) / scales_per_block(type);
  UNROLLED for (int part = 0; part < scales_per_block(type); part++) {
    dot_cells(sums, shape, weights, inputs, part * count, count);
    EACH_CELL(shape) {
      v128_t scale = weights[row].scale[part], negated_sum = strip_of(shape, inputs, token)->negated_sum[part];
      scaled[cell] = part == 0 ? wasm_f32x4_mul(sums[cell], scale) : multiply_add(sums[cell], scale, scaled[cell]);
      if (has_minimum(type)) scaled[cell] = multiply_add(weights[row].minimum[part], negated_sum, scaled[cell]);
      PIN(scaled[cell]);
    }
  }
  v128_t input_scale[TILE_TOKENS];
  UNROLLED for (int token = 0; token < shape.tokens; token++) {
    input_scale[token] = strip_of(shape, inputs, token)->scale;
  }
  EACH_CELL(shape) totals[cell] = multiply_add(scaled[cell], input_scale[token], totals[cell]);
}

/**
 * `inputs` has every token's first strip, then every token's second, and so on. `totals` has `TILE_ROWS` vectors for
 * each token.
 */
INLINE void multiply_tile(v128_t *restrict totals, Shape shape, const char *const weight_rows[], int blocks,
                          const char *inputs, int tokens) {
  ROLLED for (int strip = 0; strip * STRIP_BLOCKS < blocks; strip++) {
    WeightStrip weights[TILE_ROWS];
    UNROLLED for (int row = 0; row < shape.rows; row++) {
      weights[row] = read_weights(shape.type, weight_rows[row], (unsigned)first_block_of(strip, blocks));
      UNROLLED for (int i = 0; i < vectors_per_strip(shape.type); i++) if (shape.rows > 1) PIN(weights[row].values[i]);
    }
    v128_t *cells = totals;
    const char *end = inputs + input_strip_size(shape.type) * tokens;
    ROLLED do {
      add_products(cells, shape, weights, inputs);
      cells += TILE_ROWS * shape.tokens;
    } while ((inputs += input_strip_size(shape.type) * shape.tokens) < end);
    // An odd batch has gone one token too far.
    inputs = end;
  }
}
