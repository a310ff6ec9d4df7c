// The output layer holds up to half of a small model's weights, and a sampler cares for only a few of its logits. On
// request, a single token gets the sketch's estimates, and exact logits for the rows that could be highest.
#pragma once
#include "multiply.h"
#include "sketch.h"

/** One row in `LISTED` is on the shortlist. The mean row and the ceiling come from one in `SAMPLED`. */
enum { LISTED = 32, SAMPLED = 97, BISECTIONS = 16, MOST_SKETCH_TILES = 1024 };

/** `shortlist.ts` writes the first field and `address`, and reads the rest. */
typedef struct {
  uint32_t rows, wanted_size, address, is_sketched, is_used, ceiling_row;
} ShortlistRequest;

/** The parts of the request's memory. */
typedef struct {
  v128_t *bounds;
  RowList *list;
  float *samples;
  /** `rows` has room for one for each thread. */
  v128_t *mean, *rows;
  SketchInputs *inputs;
  char *tiles, *end;
  int strips;
} Shortlist;

INLINE Shortlist lay_out_shortlist(const Tensor *node, int threads, char *start) {
  size_t rows = node->size[0], strips = divide_up(weights_of(node)->size[0], STRIP), vectors = strips * STRIP_VECTORS;
  RowList *list = (RowList *)((float *)start + rows);
  float *samples = (float *)(list->rows + rows);
  v128_t *mean = __builtin_align_up((v128_t *)(samples + rows / SAMPLED), CACHE_LINE);
  SketchInputs *inputs = (SketchInputs *)(mean + (1 + threads) * vectors);
  char *tiles = inputs->strips + strips * sizeof(InputStrip);
  char *end = tiles + rows / TILE_ROWS * sketch_tile_size(strips);
  return (Shortlist){(v128_t *)start, list, samples, mean, mean + vectors, inputs, tiles, end, strips};
}

/** The output layer is `output.weight`, or `token_embd.weight` where the two are tied. */
static bool can_shortlist(const Tensor *node, const ShortlistRequest *request) {
  if (!request || node->size[0] != request->rows || has_experts(node) || columns_of(node) > 1) return false;
  const Tensor *weights = weights_of(node);
  return (weights->name[0] == 'o' || weights->name[0] == 't') && !is_float(weights->type) &&
         request->rows % TILE_ROWS == 0;
}

APART void average_rows(v128_t *mean, v128_t *values, const Tensor *weights, int strips) {
  int count = weights->size[1] / SAMPLED;
  ROLLED for (int sample = 0; sample < count; sample++) {
    expand_row(values, weights, sample * SAMPLED);
    ROLLED for (int i = 0; i < strips * STRIP_VECTORS; i++) {
      mean[i] = multiply_add(values[i], splat(1.0f / count), sample == 0 ? ZERO : mean[i]);
    }
  }
}

static void draw_sketch(const Thread *thread, const Tensor *node, char *memory) {
  Shortlist parts = lay_out_shortlist(node, thread->count, memory);
  v128_t *values = parts.rows + thread->index * parts.strips * STRIP_VECTORS;
  if (thread->index == 0) average_rows(parts.mean, values, weights_of(node), parts.strips);
  start_tasks(thread);
  EACH_TASK(task, thread, tiles_of(node), FEWEST_TASK_TILES, MOST_TASK_TILES) {
    ROLLED for (int row = task.first * TILE_ROWS; row < task.end * TILE_ROWS; row++) {
      SketchTile *tile = (SketchTile *)(parts.tiles + row / TILE_ROWS * sketch_tile_size(parts.strips));
      expand_row(values, weights_of(node), row);
      sketch_row(tile, row % TILE_ROWS, values, parts.mean, parts.strips);
    }
  }
  ggml_barrier(thread->pool);
}

/**
 * The ceiling is the bound that about one row in `LISTED` passes, so no other logit is above it. The graph may go on to
 * scale the logits, and the ceiling must be scaled alike. So it takes the place of a very unlikely one.
 */
APART float find_ceiling(ShortlistRequest *request, float *samples, const float *bounds) {
  int count = request->rows / SAMPLED;
  float low = __builtin_inff(), high = -__builtin_inff();
  ROLLED for (int i = 0; i < count; i++) {
    float bound = samples[i] = bounds[i * SAMPLED];
    if (bound < low) low = bound, request->ceiling_row = i * SAMPLED;
    if (bound > high) high = bound;
  }
  ROLLED for (int round = 0; round < BISECTIONS; round++) {
    float middle = (low + high) / 2;
    v128_t above = ZERO;
    ROLLED for (int i = 0; i + 4 <= count; i += 4) {
      above = wasm_i32x4_sub(above, wasm_f32x4_gt(load(samples + i), splat(middle)));
    }
    if (sum_lanes(wasm_f32x4_convert_i32x4(above)) * LISTED > count) low = middle;
    else high = middle;
  }
  return low;
}

APART void list_rows(RowList *list, const v128_t *bounds, int tiles, float ceiling) {
  int count = 0;
  ROLLED for (size_t tile = 0; tile < tiles; tile++) {
    uint32_t listed = wasm_i32x4_bitmask(wasm_f32x4_gt(bounds[tile], splat(ceiling)));
    ROLLED for (; listed; listed &= listed - 1) list->rows[count++] = tile * TILE_ROWS + __builtin_ctz(listed);
  }
  list->count = count;
}

/** Writes the estimates, and gives the rows that are to be exact, or no list if all are. */
APART const RowList *make_shortlist(const Thread *thread, const Tensor *node, ShortlistRequest *request) {
  if (!can_shortlist(node, request)) return NULL;
  char *memory = (char *)(size_t)request->address;
  Shortlist parts = lay_out_shortlist(node, thread->count, memory);
  if (!memory) {
    // A cache line more leaves room to align the parts.
    if (thread->index == 0) request->wanted_size = (size_t)parts.end + CACHE_LINE;
    return NULL;
  }
  if (!request->is_sketched) draw_sketch(thread, node, memory);
  if (thread->index == 0) prepare_sketch_inputs(parts.inputs, node->sources[1], parts.rows, parts.mean, parts.strips);
  start_tasks(thread);
  EACH_TASK(task, thread, tiles_of(node), FEWEST_TASK_TILES, MOST_SKETCH_TILES) {
    estimate_logits((v128_t *)node->data, parts.bounds, parts.tiles, parts.inputs, parts.strips, task.first, task.end);
  }
  ggml_barrier(thread->pool);
  if (thread->index == 0) {
    float ceiling = find_ceiling(request, parts.samples, (const float *)parts.bounds);
    list_rows(parts.list, parts.bounds, tiles_of(node), ceiling);
    ((float *)node->data)[request->ceiling_row] = ceiling;
    request->is_sketched = request->is_used = true;
  }
  // The multiplication waits for this thread before it reads the list.
  return parts.list;
}
