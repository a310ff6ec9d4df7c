// Matrix multiplication: the threads first prepare the inputs together, and then share out the rows of the weights.
//
// A mixture of experts has a matrix for each expert, and sends each token to a few of them. A column is one token's
// visit to one matrix. The columns are sorted by matrix, so that an expert's are a batch like any other.
#pragma once
#include "tasks.h"
#include "tile.h"

enum { LARGE_BATCH = 32, FEWEST_TASK_TILES = 4, MOST_TASK_TILES = 128 };

INLINE const Tensor *weights_of(const Tensor *node) { return node->sources[0]; }
INLINE bool has_experts(const Tensor *node) { return node->operation == OP_MUL_MAT_ID; }
INLINE int blocks_of(const Tensor *node) { return weights_of(node)->size[0] / BLOCK; }
INLINE int stretches_of(const Tensor *node) {
  return divide_up(blocks_of(node), blocks_per_stretch(weights_of(node)->type));
}
INLINE int tiles_of(const Tensor *node) { return divide_up(node->size[0], TILE_ROWS); }
INLINE int columns_of(const Tensor *node) { return node->size[1] * node->size[2]; }

static bool can_multiply(const Tensor *node) {
  if (node->operation != OP_MUL_MAT && !has_experts(node)) return false;
  const Tensor *weights = weights_of(node), *inputs = node->sources[1];
  // ggml has a shortcut for a matrix that comes with a hint.
  bool has_hint = node->parameters[1].integer != 0;
#define IS_TYPE(each) weights->type == each ||
  return (FOR_EACH_TYPE(IS_TYPE) false) && !has_hint && weights->size[0] >= STRIP && weights->size[0] % BLOCK == 0 &&
         (weights->size[2] == 1 || has_experts(node)) && weights->size[3] == 1 && inputs->type == F32 &&
         inputs->stride[0] == sizeof(float) && inputs->size[3] == 1;
}

typedef struct {
  int count, rows[];
} RowList;

/** The sorted columns from `first` up to `end` all go through one matrix, or through the listed rows of it. */
typedef struct {
  int matrix, first, end;
  const RowList *list;
} Batch;

/** The parts of the scratch buffer. */
typedef struct {
  /** For each sorted column, its place among the results. */
  int *order;
  Batch *batches;
  char *inputs, *totals;
  size_t stretch_size, totals_size;
} Scratch;

INLINE Scratch lay_out(const Tensor *node, Form form, char *start) {
  size_t columns = columns_of(node), stretch_size = input_stretch_size(weights_of(node)->type, form);
  Batch *batches = __builtin_align_up((Batch *)((int *)start + columns), sizeof(void *));
  char *inputs = __builtin_align_up((char *)(batches + weights_of(node)->size[2] + 1), CACHE_LINE);
  // A tile that has too few tokens left takes whatever follows them, which must lie within the buffer.
  char *totals = __builtin_align_up(inputs + (stretches_of(node) * columns + TILE_TOKENS) * stretch_size, CACHE_LINE);
  return (Scratch){(int *)start, batches,      inputs,
                   totals,       stretch_size, (columns + TILE_TOKENS) * sizeof(v128_t[TILE_ROWS])};
}

static size_t multiply_scratch_size(const Tensor *node, int threads) {
  Scratch scratch = lay_out(node, form_of(weights_of(node)->type, device_fuses()), NULL);
  return counters_size(threads) + (size_t)scratch.totals + threads * scratch.totals_size;
}

INLINE int expert_of(const Tensor *node, int column) {
  const Tensor *choices = node->sources[2];
  int width = node->size[1];
  return *(const int *)(row_of(choices, column / width, 0, 0) + column % width * choices->stride[0]);
}

/** A counting sort. Experts that no token chose get no batch, and the list ends with an empty one. */
APART void sort_columns(const Tensor *node, int *order, Batch *batches) {
  int experts = weights_of(node)->size[2], columns = columns_of(node), count = 0;
  ROLLED for (int expert = 0; expert < experts; expert++) batches[expert] = (Batch){expert, 0, 0};
  ROLLED for (int column = 0; column < columns; column++) batches[expert_of(node, column)].end++;
  ROLLED for (int expert = 0, first = 0; expert < experts; expert++) {
    int size = batches[expert].end;
    batches[expert].first = batches[expert].end = first;
    first += size;
  }
  ROLLED for (int column = 0; column < columns; column++) order[batches[expert_of(node, column)].end++] = column;
  ROLLED for (int expert = 0; expert < experts; expert++) {
    if (batches[expert].end > batches[expert].first) batches[count++] = batches[expert];
  }
  batches[count].end = 0;
}

INLINE const int *order_of(const Tensor *node, Scratch scratch) { return has_experts(node) ? scratch.order : NULL; }
INLINE int place_among_results(const int *order, int column) { return order ? order[column] : column; }

APART void prepare_inputs(const Thread *thread, const Tensor *node, Form form) {
  const Tensor *inputs = node->sources[1];
  TensorType type = weights_of(node)->type;
  Scratch scratch = lay_out(node, form, scratch_of(thread));
  int columns = columns_of(node), stretches = stretches_of(node), width = node->size[1];
  Task share = own_share(thread, stretches * columns);
  for (int at = share.first; at < share.end; at++) {
    int column = at / stretches, stretch = at % stretches;
    int place = place_among_results(order_of(node, scratch), column);
    int wanted = stretch * blocks_per_stretch(type), block = first_block_of(type, wanted, blocks_of(node));
    // A token's experts may all share one row of inputs.
    const float *values = (const float *)row_of(inputs, place % width % (int)inputs->size[1], place / width, 0);
    char *prepared = scratch.inputs + scratch.stretch_size * (stretch * columns + column);
    ROLLED for (int strip = 0; strip < strips_per_stretch(type); strip++, prepared += input_strip_size(form)) {
      write_inputs((InputStrip *)prepared, type, form, values + block * BLOCK, strip, wanted - block);
    }
  }
}

/**
 * Memory is fastest when it is read in order, so each of a tile's rows goes through its own quarter of the matrix. A
 * large batch has time to wait for its weights, and gains more by writing neighbouring results.
 */
INLINE size_t row_in_tile(int tile, int index, int rows, int tokens, const RowList *list) {
  int neighbour = tile * TILE_ROWS + index;
  if (list) return (unsigned)list->rows[smaller(neighbour, list->count - 1)];
  return (unsigned)smaller(tokens < LARGE_BATCH ? tile + index * divide_up(rows, TILE_ROWS) : neighbour, rows - 1);
}

/** Computes one matrix's tiles from `tile` up to `end`, for every column of its batch. */
INLINE void multiply_rows(TensorType type, Form form, bool is_single, const Thread *thread, const Tensor *node,
                          const Batch *batch, int tile, int end) {
  Scratch scratch = lay_out(node, form, scratch_of(thread));
  int first = batch->first, tokens = is_single ? 1 : batch->end - first, blocks = blocks_of(node), rows = node->size[0];
  const char *matrix = row_of(weights_of(node), 0, batch->matrix, 0);
  const char *inputs = scratch.inputs + first * scratch.stretch_size;
  size_t row_size = weights_of(node)->stride[1], stride = columns_of(node) * scratch.stretch_size;
  const int *order = order_of(node, scratch);
  const RowList *list = is_single ? batch->list : NULL;
  float *results = (float *)node->data;
  v128_t *stored = (v128_t *)(scratch.totals + thread->index * scratch.totals_size);
  if (!is_single) {
    ROLLED for (int cell = 0; cell < (tokens + TILE_TOKENS) * TILE_ROWS; cell++) stored[cell] = hoisted(ZERO);
  }
  ROLLED do {
    const char *weight_rows[TILE_ROWS];
    size_t numbers[TILE_ROWS];
    UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
      numbers[i] = row_in_tile(tile, i, rows, tokens, list);
      weight_rows[i] = matrix + numbers[i] * row_size;
    }
    if (list) UNROLLED for (int i = 0; i < TILE_ROWS; i++) fetch(weight_rows[i], row_size);
    v128_t held[TILE_ROWS] = {}, *totals = is_single ? held : stored;
    if (is_single) multiply_single(totals, type, form, weight_rows, blocks, inputs, stride);
    else multiply_batch(totals, type, form, weight_rows, blocks, inputs, stride, tokens);
    ROLLED for (int token = 0; token < tokens; token++, totals += TILE_ROWS) {
      __f32x4 sums = (__f32x4)sum_each(totals[0], totals[1], totals[2], totals[3]);
      float *result = results + (size_t)place_among_results(order, first + token) * rows;
      UNROLLED for (int i = 0; i < TILE_ROWS; i++) result[numbers[i]] = sums[i], totals[i] = hoisted(ZERO);
    }
  } while (++tile < end);
}

// A browser optimises a function between calls, never during one. So each case has a function that returns often.
#define DEFINE_CASE(name, type, fuses, is_single)                                                          \
  APART void name##_##type(const Thread *thread, const Tensor *node, const Batch *batch, int first, int end) { \
    multiply_rows(type, form_of(type, fuses), is_single, thread, node, batch, first, end);                     \
  }
#define DEFINE_CASES(type)                                                        \
  DEFINE_CASE(single, type, false, true) DEFINE_CASE(batch, type, false, false) \
  DEFINE_CASE(fused_single, type, true, true) DEFINE_CASE(fused_batch, type, true, false)
FOR_EACH_TYPE(DEFINE_CASES)

/** A `list` is only for a single column. The results of the rows that it leaves out stay as they are. */
static void multiply(const Thread *thread, const Tensor *node, const RowList *list) {
  TensorType type = weights_of(node)->type;
  bool fuses = device_fuses();
  Scratch scratch = lay_out(node, form_of(type, fuses), scratch_of(thread));
  if (has_experts(node)) {
    if (thread->index == 0) sort_columns(node, scratch.order, scratch.batches);
    ggml_barrier(thread->pool);
  } else if (thread->index == 0) {
    scratch.batches[0] = (Batch){0, 0, columns_of(node), list};
    scratch.batches[1].end = 0;
  }
  prepare_inputs(thread, node, form_of(type, fuses));
  start_tasks(thread);
  int tiles = list ? divide_up(list->count, TILE_ROWS) : tiles_of(node), total = 0;
  for (const Batch *batch = scratch.batches; batch->end > 0; batch++) total += tiles;
  EACH_TASK(task, thread, total, FEWEST_TASK_TILES, MOST_TASK_TILES) {
    // A task may reach from one matrix into the next.
    for (int at = task.first, first, end; at < task.end; at += end - first) {
      const Batch *batch = scratch.batches + at / tiles;
      bool is_single = batch->end - batch->first == 1;
      first = at % tiles, end = smaller(tiles, first + task.end - at);
#define CALL_CASE(name, each) name##_##each(thread, node, batch, first, end)
#define CALL_CASES(each)                                                                                   \
  if (type == each) {                                                                                      \
    if (fuses && !is_float(each)) is_single ? CALL_CASE(fused_single, each) : CALL_CASE(fused_batch, each); \
    else is_single ? CALL_CASE(single, each) : CALL_CASE(batch, each);                                     \
  }
      FOR_EACH_TYPE(CALL_CASES)
    }
  }
}
