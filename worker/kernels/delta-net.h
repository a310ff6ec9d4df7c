// The gated delta net, which takes the place of attention in most layers of Qwen3.5.
//
// Each head has a square state. For each token, a row of it decays, moves towards giving the token's value for its key,
// and then answers the token's query. Rows do not depend on each other, so four go through the whole batch together
// while they are in the processor's cache. ggml passes over the whole state four times for each token.
#pragma once
#include "tasks.h"

enum { STATE_ROWS = 4, TASK_ROW_GROUPS = 8 };
enum { DELTA_QUERIES, DELTA_KEYS, DELTA_VALUES, DELTA_DECAYS, DELTA_RATES, DELTA_STATE };

static bool can_run_delta_net(const Tensor *node) {
  if (node->operation != OP_GATED_DELTA_NET) return false;
  const Tensor *values = node->sources[DELTA_VALUES];
  // A decay for each dimension, as Kimi has, and a batch of several sequences stay with ggml.
  return values->type == F32 && values->size[0] % 4 == 0 && values->size[3] == 1 &&
         node->sources[DELTA_DECAYS]->size[0] == 1;
}

/** Several heads may share their queries and keys. */
INLINE const float *operand_of(const Tensor *node, int which, int head, int token) {
  return (const float *)row_of(node->sources[which], head % (int)node->sources[which]->size[1], token, 0);
}

#define EACH_STATE_ROW UNROLLED for (int row = 0; row < STATE_ROWS; row++)

/** The node holds every token's results, and then the states after the last few tokens, latest first. */
APART void run_state_rows(const Tensor *node, int head, int first_row) {
  const Tensor *values = node->sources[DELTA_VALUES];
  size_t size = values->size[0], heads = values->size[1], vectors = size / 4,
         place = (head * size + first_row) * vectors;
  int tokens = values->size[2], states_kept = node->parameters[0].integer;
  v128_t *results = (v128_t *)node->data, *states = results + tokens * heads * vectors;
  const v128_t *before = (const v128_t *)node->sources[DELTA_STATE]->data + place;
  ROLLED for (int token = 0; token < tokens; token++) {
    const v128_t *key = (const v128_t *)operand_of(node, DELTA_KEYS, head, token);
    const v128_t *query = (const v128_t *)operand_of(node, DELTA_QUERIES, head, token);
    v128_t *after = states + smaller(tokens - 1 - token, states_kept - 1) * heads * size * vectors + place;
    v128_t decay = exponential(splat(*operand_of(node, DELTA_DECAYS, head, token)));
    v128_t recalled[STATE_ROWS] = {}, answers[STATE_ROWS] = {}, steps[STATE_ROWS];
    ROLLED for (size_t i = 0; i < vectors; i++) {
      EACH_STATE_ROW recalled[row] = multiply_add(before[row * vectors + i], key[i], recalled[row]);
    }
    v128_t known = wasm_f32x4_mul(decay, sum_each(recalled[0], recalled[1], recalled[2], recalled[3]));
    v128_t error = wasm_f32x4_sub(load(operand_of(node, DELTA_VALUES, head, token) + first_row), known);
    __f32x4 step = (__f32x4)wasm_f32x4_mul(error, splat(*operand_of(node, DELTA_RATES, head, token)));
    EACH_STATE_ROW steps[row] = splat(step[row]);
    ROLLED for (size_t i = 0; i < vectors; i++) {
      v128_t key_part = key[i], query_part = query[i];
      EACH_STATE_ROW {
        v128_t state = multiply_add(steps[row], key_part, wasm_f32x4_mul(before[row * vectors + i], decay));
        after[row * vectors + i] = state;
        answers[row] = multiply_add(state, query_part, answers[row]);
      }
    }
    v128_t answer = sum_each(answers[0], answers[1], answers[2], answers[3]);
    results[(token * heads + head) * vectors + first_row / 4] = wasm_f32x4_div(answer, wasm_f32x4_sqrt(splat(size)));
    before = after;
  }
}

static void run_delta_net(const Thread *thread, const Tensor *node) {
  int groups = node->sources[DELTA_VALUES]->size[0] / STATE_ROWS, heads = node->sources[DELTA_VALUES]->size[1];
  start_tasks(thread);
  EACH_TASK(task, thread, heads * groups, 1, TASK_ROW_GROUPS) {
    for (int at = task.first; at < task.end; at++) run_state_rows(node, at / groups, at % groups * STATE_ROWS);
  }
}
