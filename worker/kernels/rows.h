// Sums, products and layer norms of rows of floats, of which an encoder has many. ggml takes one value at a time.
#pragma once
#include "tasks.h"

/** Rows of whole vectors that follow one another with no gaps. */
INLINE bool is_flat(const Tensor *tensor) {
  size_t stride = sizeof(float);
  UNROLLED for (int i = 0; i < 4; stride *= tensor->size[i++]) {
    if (tensor->size[i] > 1 && tensor->stride[i] != stride) return false;
  }
  return tensor->type == F32 && tensor->size[0] % 4 == 0;
}

INLINE int rows_in(const Tensor *tensor) { return tensor->size[1] * tensor->size[2] * tensor->size[3]; }

/** The second operand has a row for each of the first's, or one for all. */
static bool can_combine(const Tensor *node) {
  if (node->operation != OP_ADD && node->operation != OP_MUL) return false;
  const Tensor *second = node->sources[1];
  return is_flat(node) && is_flat(node->sources[0]) && is_flat(second) && second->size[0] == node->size[0] &&
         (rows_in(second) == 1 || rows_in(second) == rows_in(node));
}

APART void combine(const Thread *thread, const Tensor *node) {
  size_t vectors = node->size[0] / 4, step = rows_in(node->sources[1]) == 1 ? 0 : vectors;
  bool is_sum = node->operation == OP_ADD;
  Task share = own_share(thread, rows_in(node));
  ROLLED for (size_t row = share.first; row < share.end; row++) {
    const v128_t *first = (const v128_t *)node->sources[0]->data + row * vectors;
    const v128_t *second = (const v128_t *)node->sources[1]->data + row * step;
    v128_t *results = (v128_t *)node->data + row * vectors;
    ROLLED for (size_t i = 0; i < vectors; i++) {
      results[i] = is_sum ? wasm_f32x4_add(first[i], second[i]) : wasm_f32x4_mul(first[i], second[i]);
    }
  }
}

static bool can_normalise(const Tensor *node) {
  return node->operation == OP_NORM && is_flat(node) && is_flat(node->sources[0]);
}

/** Gives each row a mean of 0 and a variance of 1. */
APART void normalise(const Thread *thread, const Tensor *node) {
  size_t vectors = node->size[0] / 4;
  Task share = own_share(thread, rows_in(node));
  ROLLED for (size_t row = share.first; row < share.end; row++) {
    const v128_t *inputs = (const v128_t *)node->sources[0]->data + row * vectors;
    v128_t *results = (v128_t *)node->data + row * vectors, sums = ZERO, squares = ZERO;
    ROLLED for (size_t i = 0; i < vectors; i++) sums = wasm_f32x4_add(sums, inputs[i]);
    v128_t mean = splat(sum_lanes(sums) / node->size[0]);
    ROLLED for (size_t i = 0; i < vectors; i++) {
      v128_t gap = wasm_f32x4_sub(inputs[i], mean);
      squares = multiply_add(gap, gap, squares);
    }
    v128_t scale = splat(1 / __builtin_sqrtf(sum_lanes(squares) / node->size[0] + node->parameters[0].real));
    ROLLED for (size_t i = 0; i < vectors; i++) results[i] = wasm_f32x4_mul(wasm_f32x4_sub(inputs[i], mean), scale);
  }
}
