// The feed-forward activation of most models, x * sigmoid(x) * gate. ggml's wasm build calls `expf` for each value.
#pragma once
#include "simd.h"

enum { GLU_SWIGLU = 2 };

/** Rows that follow one another with no gaps. */
INLINE bool is_flat(const Tensor *tensor) {
  return tensor->type == F32 && tensor->stride[0] == sizeof(float) && tensor->size[2] * tensor->size[3] == 1 &&
         tensor->stride[1] == tensor->size[0] * sizeof(float);
}

static bool can_swiglu(const Tensor *node) {
  const Tensor *gates = node->sources[1];
  return node->parameters[0].integer == GLU_SWIGLU && gates && is_flat(gates) && is_flat(node->sources[0]) &&
         is_flat(node) && node->size[0] % 4 == 0;
}

APART void swiglu(const Thread *thread, const Tensor *node) {
  const v128_t *inputs = (const v128_t *)node->sources[0]->data, *gates = (const v128_t *)node->sources[1]->data;
  v128_t *results = (v128_t *)node->data;
  size_t count = node->size[0] / 4 * node->size[1], end = count * (thread->index + 1) / thread->count;
  ROLLED for (size_t i = count * thread->index / thread->count; i < end; i++) {
    v128_t divisor = wasm_f32x4_add(FLOATS_OF(1), exponential(wasm_f32x4_neg(inputs[i])));
    results[i] = wasm_f32x4_mul(wasm_f32x4_div(inputs[i], divisor), gates[i]);
  }
}
