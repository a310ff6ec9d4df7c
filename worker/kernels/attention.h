// Attention over half-precision keys and values, for a batch of any size.
//
// A query is one head of one token. Queries that read the same key head form a team, which walks the keys in chunks
// and skips those that the mask hides from all its members. A team converts a square of 16 by 16 keys or values into
// local variables once, and multiplies it with every member.
//
// The softmax is computed on the way: a query keeps its highest score so far, the sum of its weights and the weighted
// sum of the values, and scales both sums down when a higher score turns up. Chunks start at fixed places, and a hidden
// key adds exactly nothing, so a query's result does not depend on its team, its batch or the number of threads.
#pragma once
#include "tasks.h"

enum { TEAM = 32, MOST_TASK_TEAMS = 8, CHUNK = 32, SQUARE = 16, HIDDEN = 0xfc00, LARGEST_HALF = 65504 };

typedef struct {
  const Half *mask;
  float *result;
  /** `highest` is the same in every lane. */
  v128_t highest, weight_sums, scores[CHUNK / 4];
  /** The query, and after it the weighted sums of the values, in pairs as `even_halves` and `odd_halves` give them. */
  v128_t vectors[];
} Query;

typedef struct {
  const char *keys, *values;
  /** Members are taken two at a time, so an odd team repeats its last. */
  char *members, *end;
  size_t member_size;
} Team;

#define EACH_MEMBER(query, team)                                                \
  ROLLED for (Query *query = (Query *)team->members; (char *)query < team->end; \
              query = (Query *)((char *)query + team->member_size))

INLINE const Tensor *queries_of(const Tensor *node) { return node->sources[0]; }
INLINE const Tensor *keys_of(const Tensor *node) { return node->sources[1]; }
INLINE const Tensor *values_of(const Tensor *node) { return node->sources[2]; }
INLINE const Tensor *mask_of(const Tensor *node) { return node->sources[3]; }
INLINE int key_vectors(const Tensor *node) { return keys_of(node)->size[0] / 4; }
INLINE int value_vectors(const Tensor *node) { return values_of(node)->size[0] / 4; }
INLINE float score_cap(const Tensor *node) { return node->parameters[2].real; }

static bool can_attend(const Tensor *node) {
  if (node->operation != OP_FLASH_ATTN_EXT) return false;
  const Tensor *keys = keys_of(node), *values = values_of(node);
  // Position biases (ALiBi), attention sinks and a table of cache rows are rare, and stay with ggml.
  bool is_plain = node->parameters[1].real == 0 && !node->sources[4] && !node->sources[5];
  return is_plain && mask_of(node) && queries_of(node)->type == F32 && keys->type == F16 && values->type == F16 &&
         keys->size[0] % SQUARE == 0 && values->size[0] % SQUARE == 0 && keys->size[1] >= CHUNK &&
         keys->size[2] == values->size[2] && keys->size[3] == node->size[3];
}

INLINE int heads_per_key(const Tensor *node) { return queries_of(node)->size[2] / keys_of(node)->size[2]; }
INLINE int queries_per_key(const Tensor *node) { return queries_of(node)->size[1] * heads_per_key(node); }

/** Teams are smaller where there would otherwise be too few for the threads. */
INLINE int full_team(const Tensor *node, int threads) {
  int each = divide_up(queries_per_key(node), divide_up(threads, keys_of(node)->size[2]));
  return smaller(TEAM, each + each % 2);
}

/** Small teams come several to a task, since neighbouring heads' keys lie side by side in memory. */
INLINE int most_task_teams(const Tensor *node, int threads) {
  return smaller(MOST_TASK_TEAMS, TEAM / full_team(node, threads));
}

INLINE size_t member_size(const Tensor *node) {
  return sizeof(Query) + (key_vectors(node) + value_vectors(node)) * sizeof(v128_t);
}

/** A team's members follow it, from the next cache line on. */
INLINE size_t team_size(const Tensor *node, int threads) {
  return __builtin_align_up(CACHE_LINE + full_team(node, threads) * member_size(node), CACHE_LINE);
}

static size_t attention_scratch_size(const Tensor *node, int threads) {
  return counters_size(threads) + threads * most_task_teams(node, threads) * team_size(node, threads);
}

/** Teams are numbered by sequence, then key head, then token. */
APART void form_team(Team *team, const Tensor *node, int full, int number) {
  const Tensor *mask = mask_of(node);
  int key_heads = keys_of(node)->size[2], group = heads_per_key(node), per_key = divide_up(queries_per_key(node), full);
  int key_head = number / per_key % key_heads, sequence = number / per_key / key_heads;
  int next = number % per_key * full, count = smaller(full, queries_per_key(node) - next), last = next + count - 1;
  v128_t scale = splat(node->parameters[0].real / (score_cap(node) != 0 ? score_cap(node) : 1));
  team->keys = row_of(keys_of(node), 0, key_head, sequence);
  team->values = row_of(values_of(node), 0, key_head, sequence);
  team->member_size = member_size(node);
  team->members = (char *)team + CACHE_LINE;
  team->end = team->members + (count + count % 2) * team->member_size;
  EACH_MEMBER(query, team) {
    int index = smaller(next++, last), token = index / group, head = key_head * group + index % group;
    query->mask = (const Half *)row_of(mask, token, head % (int)mask->size[2], sequence % (int)mask->size[3]);
    query->result = (float *)row_of(node, head, token, sequence);
    query->highest = splat(-__FLT_MAX__);
    query->weight_sums = ZERO;
    const v128_t *given = (const v128_t *)row_of(queries_of(node), token, head, sequence);
    ROLLED for (int i = 0, keys = key_vectors(node), all = keys + value_vectors(node); i < all; i++) {
      query->vectors[i] = i < keys ? wasm_f32x4_mul(given[i], scale) : ZERO;
    }
  }
}

static bool is_in_sight(const Team *team, size_t first_key) {
  EACH_MEMBER(query, team) {
    v128_t seen = ZERO;
    UNROLLED for (int key = 0; key < CHUNK; key += 8) {
      seen |= load(query->mask + first_key + key) ^ WORDS_OF(HIDDEN * 0x10001u);
    }
    if (wasm_v128_any_true(seen)) return true;
  }
  return false;
}

/**
 * For every member, adds the square's rows to 16 of its sums, each times one of 16 factors. `factors` and `sums` are
 * those of the first member.
 */
INLINE void add_square(const Team *team, v128_t square[SQUARE][4], const float *factors, v128_t *sums) {
  UNROLLED for (int i = 0; i < SQUARE * 4; i++) PIN(square[i / 4][i % 4]);
  size_t size = team->member_size, end = team->end - team->members, at = 0;
  ROLLED do {
    v128_t running[2][4], factor[2];
    UNROLLED for (int i = 0; i < 8; i++) running[i / 4][i % 4] = ((v128_t *)((char *)sums + at + i / 4 * size))[i % 4];
    UNROLLED for (int row = 0; row < SQUARE; row++) {
      UNROLLED for (int i = 0; i < 2; i++) {
        factor[i] = splat(((const float *)((const char *)factors + at + i * size))[row]);
      }
      UNROLLED for (int column = 0; column < 4; column++) UNROLLED for (int i = 0; i < 2; i++) {
        running[i][column] = multiply_add(factor[i], square[row][column], running[i][column]);
        PIN(running[i][column]);
      }
    }
    UNROLLED for (int i = 0; i < 8; i++) ((v128_t *)((char *)sums + at + i / 4 * size))[i % 4] = running[i / 4][i % 4];
  } while ((at += 2 * size) < end);
}

/** Each member's dot product with each of the chunk's keys. A square has a row for each dimension. */
APART void score_keys(const Team *team, const char *keys, size_t stride, size_t dimensions) {
  EACH_MEMBER(query, team) UNROLLED for (int i = 0; i < CHUNK / 4; i++) query->scores[i] = hoisted(ZERO);
  Query *first = (Query *)team->members;
  ROLLED for (size_t at = 0; at < dimensions * CHUNK / SQUARE; at += SQUARE) {
    size_t key = at < dimensions ? 0 : SQUARE, dimension = at < dimensions ? at : at - dimensions;
    v128_t square[SQUARE][4], pairs[4];
    UNROLLED for (int column = 0; column < 4; column++) UNROLLED for (int row = 0; row < SQUARE; row += 8) {
      load_across(pairs, (const Half *)(keys + (key + 4 * column) * stride) + dimension + row, stride);
      UNROLLED for (int i = 0; i < 8; i++) {
        square[row + i][column] = i % 2 ? odd_halves(pairs[i / 2]) : even_halves(pairs[i / 2]);
      }
    }
    add_square(team, square, (const float *)first->vectors + dimension, first->scores + key / 4);
  }
}

/** Adds the chunk's weighted values to each member's sums. A square has a row for each key. */
APART void add_values(const Team *team, const char *values, size_t stride, size_t dimensions, v128_t *sums) {
  const Query *first = (const Query *)team->members;
  ROLLED for (size_t at = 0; at < dimensions * CHUNK / SQUARE; at += SQUARE) {
    size_t key = at < dimensions ? 0 : SQUARE, dimension = at < dimensions ? at : at - dimensions;
    v128_t square[SQUARE][4];
    UNROLLED for (int row = 0; row < SQUARE; row++) UNROLLED for (int column = 0; column < 4; column += 2) {
      v128_t halves = load((const Half *)(values + (key + row) * stride) + dimension + 4 * column);
      square[row][column] = even_halves(halves);
      square[row][column + 1] = odd_halves(halves);
    }
    add_square(team, square, (const float *)first->scores + key, sums + dimension / 4);
  }
}

/** Gemma 2 bends its scores with `cap * tanh(score / cap)`. The queries are already divided by the cap. */
static void cap_scores(Query *query, float cap) {
  ROLLED for (int i = 0; i < CHUNK / 4; i++) {
    v128_t growth = exponential(wasm_f32x4_mul(query->scores[i], splat(2)));
    v128_t tanh = wasm_f32x4_div(wasm_f32x4_sub(growth, splat(1)), wasm_f32x4_add(growth, splat(1)));
    query->scores[i] = wasm_f32x4_mul(splat(cap), tanh);
  }
}

/** The mask holds a number to add to each score, or minus infinity to hide its key. */
INLINE void mask_scores(v128_t scores[], const Half *mask) {
  if (!wasm_v128_any_true(load(mask) | load(mask + 8) | load(mask + 16) | load(mask + 24))) return;
  UNROLLED for (int i = 0; i < CHUNK / 4; i++) {
    v128_t bias = even_halves(wasm_u32x4_load16x4(mask + 4 * i)),
           is_hidden = wasm_f32x4_lt(bias, FLOATS_OF(-LARGEST_HALF));
    scores[i] = wasm_v128_bitselect(FLOATS_OF(-__builtin_inff()), wasm_f32x4_add(scores[i], bias), is_hidden);
  }
}

/** Turns the chunk's scores into weights. Its first `repeated` keys were in the chunk before. */
APART void weigh_scores(const Team *team, const Tensor *node, size_t first_key, int repeated) {
  EACH_MEMBER(query, team) {
    if (score_cap(node) != 0) cap_scores(query, score_cap(node));
    ROLLED for (int key = 0; key < repeated; key++) ((float *)query->scores)[key] = -__builtin_inff();
    v128_t scores[CHUNK / 4], highest = query->highest, sums = query->weight_sums;
    UNROLLED for (int i = 0; i < CHUNK / 4; i++) scores[i] = query->scores[i];
    mask_scores(scores, query->mask + first_key);
    UNROLLED for (int i = 0; i < CHUNK / 4; i++) highest = wasm_f32x4_pmax(highest, scores[i]);
    if (wasm_v128_any_true(highest ^ query->highest)) {
      highest = wasm_f32x4_pmax(highest, wasm_i32x4_shuffle(highest, highest, 2, 3, 0, 1));
      highest = wasm_f32x4_pmax(highest, wasm_i32x4_shuffle(highest, highest, 1, 0, 3, 2));
      v128_t shrink = exponential(wasm_f32x4_sub(query->highest, highest)),
             *values = query->vectors + key_vectors(node);
      ROLLED for (const v128_t *end = values + value_vectors(node); values < end; values++) {
        *values = wasm_f32x4_mul(*values, shrink);
      }
      sums = wasm_f32x4_mul(sums, shrink);
      query->highest = highest;
    }
    UNROLLED for (int i = 0; i < CHUNK / 4; i++) {
      query->scores[i] = exponential(wasm_f32x4_sub(scores[i], highest));
      sums = wasm_f32x4_add(sums, query->scores[i]);
    }
    query->weight_sums = sums;
  }
}

INLINE const char *fetch_chunk(const Tensor *cache, const char *head, size_t first_key) {
  size_t length = cache->size[0] * sizeof(Half), stride = cache->stride[1];
  const char *chunk = head + first_key * stride;
  ROLLED for (const char *row = chunk; row < chunk + CHUNK * stride; row += stride) fetch(row, length);
  return chunk;
}

/** Keys that are not a whole number of chunks, as an encoder's, end with one that overlaps the one before. */
APART void attend_to_chunk(const Team *team, const Tensor *node, int wanted) {
  const Tensor *keys = keys_of(node), *values = values_of(node);
  int first_key = smaller(wanted, keys->size[1] - CHUNK);
  if (!is_in_sight(team, first_key)) return;
  const char *key_rows = fetch_chunk(keys, team->keys, first_key),
             *value_rows = fetch_chunk(values, team->values, first_key);
  score_keys(team, key_rows, keys->stride[1], keys->size[0]);
  weigh_scores(team, node, first_key, wanted - first_key);
  add_values(team, value_rows, values->stride[1], values->size[0],
             ((Query *)team->members)->vectors + key_vectors(node));
}

APART void write_results(const Team *team, const Tensor *node) {
  EACH_MEMBER(query, team) {
    float weight_sum = sum_lanes(query->weight_sums);
    v128_t scale = splat(weight_sum == 0 ? 0 : 1 / weight_sum);
    const v128_t *sums = query->vectors + key_vectors(node);
    ROLLED for (int i = 0, count = value_vectors(node); i < count; i += 2) {
      v128_t even = wasm_f32x4_mul(sums[i], scale), odd = wasm_f32x4_mul(sums[i + 1], scale);
      store(query->result + 4 * i, wasm_i32x4_shuffle(even, odd, 0, 4, 1, 5));
      store(query->result + 4 * i + 4, wasm_i32x4_shuffle(even, odd, 2, 6, 3, 7));
    }
  }
}

static void attend(const Thread *thread, const Tensor *node) {
  int full = full_team(node, thread->count), most = most_task_teams(node, thread->count), keys = keys_of(node)->size[1];
  int teams = divide_up(queries_per_key(node), full) * keys_of(node)->size[2] * node->size[3];
  size_t size = team_size(node, thread->count);
  char *own = scratch_of(thread) + thread->index * most * size;
  start_tasks(thread);
  EACH_TASK(task, thread, teams, most, most) {
    int count = task.end - task.first;
    for (int i = 0; i < count; i++) form_team((Team *)(own + i * size), node, full, task.first + i);
    for (int key = 0; key < keys; key += CHUNK) {
      for (int i = 0; i < count; i++) attend_to_chunk((Team *)(own + i * size), node, key);
    }
    for (int i = 0; i < count; i++) write_results((Team *)(own + i * size), node);
  }
}
