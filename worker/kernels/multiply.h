// Matrix multiplication: the threads first prepare the inputs together, and then share out the rows of the weights.
#pragma once
#include "tasks.h"
#include "tile.h"

enum { FEWEST_TASK_ROWS = 8 * TILE_ROWS, MOST_TASK_ROWS = 128 * TILE_ROWS };

#define FOR_EACH_TYPE(DO) DO(Q8_0) DO(Q4_0) DO(Q5_0) DO(Q4_K) DO(Q5_K) DO(Q6_K) DO(F16)

INLINE const Tensor *weights_of(const Tensor *node) { return node->sources[0]; }
INLINE int blocks_of(const Tensor *node) { return weights_of(node)->size[0] / BLOCK; }
INLINE int strips_of(const Tensor *node) { return divide_up(blocks_of(node), STRIP_BLOCKS); }
INLINE int tokens_of(const Tensor *node) { return node->size[1] * node->size[2]; }

static bool can_multiply(const Tensor *node) {
  const Tensor *weights = weights_of(node), *inputs = node->sources[1];
  // ggml has a shortcut for a matrix that comes with a hint.
  bool has_hint = node->parameters[1].integer != 0;
#define IS_TYPE(each) weights->type == each ||
  return (FOR_EACH_TYPE(IS_TYPE) false) && !has_hint && weights->size[0] >= STRIP && weights->size[0] % BLOCK == 0 &&
         weights->size[2] * weights->size[3] == 1 && inputs->type == F32 && inputs->stride[0] == sizeof(float) &&
         inputs->size[3] == 1;
}

/** The scratch buffer holds the prepared inputs, and then each thread's totals. */
INLINE size_t inputs_size(const Tensor *node) {
  // An odd batch's last token is paired with whatever strip follows it, so one more must lie within the buffer.
  size_t strips = strips_of(node) * tokens_of(node) + 1;
  return __builtin_align_up(strips * input_strip_size(weights_of(node)->type), CACHE_LINE);
}
INLINE int cells_of(const Tensor *node) { return divide_up(tokens_of(node), TILE_TOKENS) * TILE_CELLS; }
INLINE size_t totals_size(const Tensor *node) {
  return __builtin_align_up(cells_of(node) * sizeof(v128_t), CACHE_LINE);
}

static size_t multiply_scratch_size(const Tensor *node, int threads) {
  return TASK_COUNTER_SIZE + inputs_size(node) + threads * totals_size(node);
}

APART void prepare_inputs(const Thread *thread, const Tensor *node) {
  const Tensor *inputs = node->sources[1];
  TensorType type = weights_of(node)->type;
  int tokens = tokens_of(node), strips = strips_of(node), count = tokens * strips, width = inputs->size[1];
  for (int at = count * thread->index / thread->count; at < count * (thread->index + 1) / thread->count; at++) {
    int token = at / strips, strip = at % strips, block = first_block_of(strip, blocks_of(node));
    const float *values = (const float *)row_of(inputs, token % width, token / width, 0) + block * BLOCK;
    char *prepared = scratch_of(thread) + input_strip_size(type) * (strip * tokens + token);
    write_inputs((InputStrip *)prepared, type, values, strip * STRIP_BLOCKS - block);
  }
}

/** Computes the results of rows `first` to `end`, for every token. */
INLINE void multiply_rows(TensorType type, const Thread *thread, const Tensor *node, int first, int end) {
  const Tensor *weights = weights_of(node);
  const char *inputs = scratch_of(thread);
  int tokens = tokens_of(node), blocks = blocks_of(node);
  if (tokens == 1) {
    ROLLED for (int row = first; row < end; row++) {
      const char *weight_row = row_of(weights, row, 0, 0);
      v128_t total = ZERO;
      multiply_tile(&total, (Shape){type, 1, 1}, &weight_row, blocks, inputs, 1);
      ((float *)node->data)[row] = sum_lanes(total);
    }
    return;
  }
  v128_t *totals = (v128_t *)(inputs + inputs_size(node) + thread->index * totals_size(node));
  // Memory is fastest when it is read in order, so each of a tile's rows goes through its own part of the task.
  int part = divide_up(end - first, TILE_ROWS), cells = cells_of(node);
  ROLLED for (int row = first; row < first + part; row++) {
    const char *weight_rows[TILE_ROWS];
    size_t rows[TILE_ROWS];
    UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
      rows[i] = smaller(row + i * part, end - 1);
      weight_rows[i] = row_of(weights, rows[i], 0, 0);
    }
    ROLLED for (int cell = 0; cell < cells; cell++) totals[cell] = hoisted(ZERO);
    multiply_tile(totals, (Shape){type, TILE_ROWS, TILE_TOKENS}, weight_rows, blocks, inputs, tokens);
    ROLLED for (int token = 0; token < tokens; token++) {
      float *results = (float *)row_of(node, token, 0, 0);
      UNROLLED for (int i = 0; i < TILE_ROWS; i++) results[rows[i]] = sum_lanes(totals[token * TILE_ROWS + i]);
    }
  }
}

// A browser optimises a function between calls, never during one. So each type has a function that returns often.
#define DEFINE_MULTIPLY(type)                                                                \
  APART void multiply_##type(const Thread *thread, const Tensor *node, int first, int end) { \
    multiply_rows(type, thread, node, first, end);                                           \
  }
FOR_EACH_TYPE(DEFINE_MULTIPLY)

static void multiply(const Thread *thread, const Tensor *node) {
  prepare_inputs(thread, node);
  start_tasks(thread);
  for (Task task; task = take_task(thread, node->size[0], FEWEST_TASK_ROWS, MOST_TASK_ROWS), task.first < task.end;) {
#define CALL_MULTIPLY(each) \
  if (weights_of(node)->type == each) multiply_##each(thread, node, task.first, task.end);
    FOR_EACH_TYPE(CALL_MULTIPLY)
  }
}
