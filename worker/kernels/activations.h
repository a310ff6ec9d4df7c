// SiLU and GELU, the activations of feed-forward layers, alone or times a gate. ggml's wasm takes one value at a time.
#pragma once
#include "rows.h"

enum { GLU_GEGLU = 1, GLU_SWIGLU = 2, UNARY_GELU = 8, UNARY_SILU = 10 };

INLINE bool is_gated(const Tensor *node) { return node->operation == OP_GLU; }
INLINE bool is_gelu(const Tensor *node) {
  return node->parameters[0].integer == (is_gated(node) ? GLU_GEGLU : UNARY_GELU);
}
INLINE bool is_silu(const Tensor *node) {
  return node->parameters[0].integer == (is_gated(node) ? GLU_SWIGLU : UNARY_SILU);
}

static bool can_activate(const Tensor *node) {
  const Tensor *gates = node->sources[1];
  return (is_gated(node) ? gates && is_flat(gates) : node->operation == OP_UNARY) && (is_gelu(node) || is_silu(node)) &&
         is_flat(node->sources[0]) && is_flat(node);
}

/** Both are x * sigmoid(x * (a + b * x^2)), if GELU is taken in its usual form with tanh. */
APART void activate(const Thread *thread, const Tensor *node) {
  const v128_t *inputs = (const v128_t *)node->sources[0]->data;
  const v128_t *gates = is_gated(node) ? (const v128_t *)node->sources[1]->data : NULL;
  v128_t *results = (v128_t *)node->data;
  const float gelu = 1.5957691f;
  v128_t a = splat(is_gelu(node) ? -gelu : -1), b = splat(is_gelu(node) ? -gelu * 0.044715f : 0);
  Task share = own_share(thread, node->size[0] / 4 * rows_in(node));
  ROLLED for (size_t i = share.first; i < share.end; i++) {
    v128_t x = inputs[i], power = wasm_f32x4_mul(x, multiply_add(wasm_f32x4_mul(b, x), x, a));
    v128_t result = wasm_f32x4_div(x, wasm_f32x4_add(FLOATS_OF(1), exponential(power)));
    results[i] = gates ? wasm_f32x4_mul(result, gates[i]) : result;
  }
}
