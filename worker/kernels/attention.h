// Attention over a half-precision cache, for a batch of any size.
//
// A query is one head of one token. Queries that read the same key head form teams of up to four, and a team converts
// each key and value from half precision once for all its members. A task is a few teams. It walks the cache in chunks
// of keys, which its teams find in the processor's cache, and a team skips a chunk that the mask hides from it.
//
// The softmax is computed on the way: a query keeps its highest score so far, the sum of its weights and the weighted
// sum of the values, and scales both sums down when a higher score turns up. Chunks start at fixed places, and a hidden
// key adds exactly nothing, so a query's result does not depend on its team, its batch or the number of threads.
#pragma once
#include "tasks.h"

enum { TEAM = 4, TASK_TEAMS = 8, CHUNK = 32, HIDDEN = 0xfc00, LARGEST_HALF = 65504 };

/** Vectors come in pairs, as `even_halves` and `odd_halves` give them. The members' pairs lie side by side. */
typedef struct {
  int members;
  const char *keys, *values;
  const Half *mask[TEAM];
  float *result[TEAM];
  /** These have one lane for each member. */
  v128_t highest, weight_sum, scores[CHUNK];
  /** The queries, and after them the weighted sums of the values. */
  v128_t vectors[][TEAM][2];
} Team;

INLINE const Tensor *queries_of(const Tensor *node) { return node->sources[0]; }
INLINE const Tensor *keys_of(const Tensor *node) { return node->sources[1]; }
INLINE const Tensor *values_of(const Tensor *node) { return node->sources[2]; }
INLINE const Tensor *mask_of(const Tensor *node) { return node->sources[3]; }
INLINE int key_pairs(const Tensor *node) { return keys_of(node)->size[0] / 8; }
INLINE int value_pairs(const Tensor *node) { return values_of(node)->size[0] / 8; }
INLINE float score_cap(const Tensor *node) { return node->parameters[2].real; }

static bool can_attend(const Tensor *node) {
  const Tensor *keys = keys_of(node), *values = values_of(node);
  // Position biases (ALiBi), attention sinks and a table of cache rows are rare, and stay with ggml.
  bool is_plain = node->parameters[1].real == 0 && !node->sources[4] && !node->sources[5];
  return is_plain && mask_of(node) && queries_of(node)->type == F32 && keys->type == F16 && values->type == F16 &&
         keys->size[0] % 8 == 0 && values->size[0] % 8 == 0 && keys->size[1] % CHUNK == 0 &&
         keys->size[2] == values->size[2] && keys->size[3] == node->size[3];
}

INLINE size_t team_size(const Tensor *node) {
  return __builtin_align_up(sizeof(Team) + (key_pairs(node) + value_pairs(node)) * sizeof(v128_t[TEAM][2]), CACHE_LINE);
}

static size_t attention_scratch_size(const Tensor *node, int threads) {
  return TASK_COUNTER_SIZE + threads * TASK_TEAMS * team_size(node);
}

INLINE int heads_per_key(const Tensor *node) { return queries_of(node)->size[2] / keys_of(node)->size[2]; }
INLINE int queries_per_key(const Tensor *node) { return queries_of(node)->size[1] * heads_per_key(node); }
INLINE int teams_per_key(const Tensor *node) { return divide_up(queries_per_key(node), TEAM); }

/** Teams are numbered by sequence, then key head, then token. A team that is short repeats its last member. */
APART void form_team(Team *team, const Tensor *node, int number) {
  const Tensor *mask = mask_of(node);
  int key_heads = keys_of(node)->size[2], group = heads_per_key(node), first = number % teams_per_key(node) * TEAM;
  int key_head = number / teams_per_key(node) % key_heads, sequence = number / teams_per_key(node) / key_heads;
  v128_t scale = splat(node->parameters[0].real / (score_cap(node) != 0 ? score_cap(node) : 1));
  team->members = smaller(TEAM, queries_per_key(node) - first);
  team->keys = row_of(keys_of(node), 0, key_head, sequence);
  team->values = row_of(values_of(node), 0, key_head, sequence);
  team->highest = splat(-__FLT_MAX__);
  team->weight_sum = ZERO;
  ROLLED for (int member = 0; member < TEAM; member++) {
    int query = first + smaller(member, team->members - 1);
    int token = query / group, head = key_head * group + query % group;
    team->mask[member] = (const Half *)row_of(mask, token, head % (int)mask->size[2], sequence % (int)mask->size[3]);
    team->result[member] = (float *)row_of(node, head, token, sequence);
    const float *values = (const float *)row_of(queries_of(node), token, head, sequence);
    ROLLED for (int pair = 0; pair < key_pairs(node) + value_pairs(node); pair++) {
      v128_t split[2] = {ZERO, ZERO};
      if (pair < key_pairs(node)) split_even_odd(split, values + 8 * pair);
      UNROLLED for (int i = 0; i < 2; i++) team->vectors[pair][member][i] = wasm_f32x4_mul(split[i], scale);
    }
  }
}

/** How many of the chunk's keys to go through, in steps of 8, to reach the last one that any member sees. */
INLINE int keys_in_sight(const Team *team, int first_key) {
  int count = 0;
  UNROLLED for (int key = 0; key < CHUNK; key += 8) {
    v128_t seen = ZERO;
    UNROLLED for (int member = 0; member < TEAM; member++) {
      seen |= load(team->mask[member] + first_key + key) ^ wasm_u16x8_splat(HIDDEN);
    }
    if (wasm_v128_any_true(seen)) count = key + 8;
  }
  return count;
}

/** Each member's dot product with each key, two keys at a time. */
INLINE void score_keys(Team *team, int members, const char *keys, size_t stride, int pairs, int count) {
  ROLLED for (int key = 0; key < count; key += 2, keys += 2 * stride) {
    v128_t sums[2][TEAM] = {0};
    const v128_t(*queries)[TEAM][2] = team->vectors;
    ROLLED for (const char *at = keys; at < keys + pairs * sizeof(v128_t); at += sizeof(v128_t), queries++) {
      v128_t halves[2] = {load(at), load(at + stride)};
      UNROLLED for (int i = 0; i < 2; i++) {
        v128_t floats[2];
        UNROLLED for (int k = 0; k < 2; k++) floats[k] = i ? odd_halves(halves[k]) : even_halves(halves[k]);
        UNROLLED for (int member = 0; member < members; member++) {
          UNROLLED for (int k = 0; k < 2; k++) {
            sums[k][member] = multiply_add((*queries)[member][i], floats[k], sums[k][member]);
            PIN(sums[k][member]);
          }
        }
      }
    }
    UNROLLED for (int k = 0; k < 2; k++) {
      team->scores[key + k] = sum_each(sums[k][0], sums[k][1], sums[k][2], sums[k][3]);
    }
  }
}

/** Gemma 2 bends its scores with `cap * tanh(score / cap)`. The queries are already divided by the cap. */
static void cap_scores(Team *team, int count, float cap) {
  ROLLED for (int key = 0; key < count; key++) {
    v128_t growth = exponential(wasm_f32x4_mul(team->scores[key], splat(2)));
    v128_t tanh = wasm_f32x4_div(wasm_f32x4_sub(growth, splat(1)), wasm_f32x4_add(growth, splat(1)));
    team->scores[key] = wasm_f32x4_mul(splat(cap), tanh);
  }
}

/** The mask holds a number to add to each score, or minus infinity to hide its key. */
static void mask_scores(Team *team, int first_key, int count) {
  const Half *const *mask = team->mask;
  ROLLED for (int key = 0, at = first_key; key < count; key += 8, at += 8) {
    v128_t rows[TEAM], pairs[4];
    UNROLLED for (int member = 0; member < TEAM; member++) rows[member] = load(mask[member] + at);
    if (!wasm_v128_any_true(rows[0] | rows[1] | rows[2] | rows[3])) continue;
    transpose(pairs, rows[0], rows[1], rows[2], rows[3]);
    UNROLLED for (int i = 0; i < 8; i++) {
      v128_t bias = i % 2 ? odd_halves(pairs[i / 2]) : even_halves(pairs[i / 2]);
      v128_t is_hidden = wasm_f32x4_lt(bias, splat(-LARGEST_HALF)), score = wasm_f32x4_add(team->scores[key + i], bias);
      team->scores[key + i] = wasm_v128_bitselect(splat(-__builtin_inff()), score, is_hidden);
    }
  }
}

/** Turns the chunk's scores into weights, and returns the factor by which earlier sums must shrink. */
static v128_t weigh_scores(Team *team, int count) {
  v128_t highest = team->highest;
  ROLLED for (int key = 0; key < count; key++) highest = wasm_f32x4_pmax(highest, team->scores[key]);
  v128_t shrink = exponential(wasm_f32x4_sub(team->highest, highest)), sum = wasm_f32x4_mul(team->weight_sum, shrink);
  ROLLED for (int key = 0; key < count; key++) {
    team->scores[key] = exponential(wasm_f32x4_sub(team->scores[key], highest));
    sum = wasm_f32x4_add(sum, team->scores[key]);
  }
  team->highest = highest;
  team->weight_sum = sum;
  return shrink;
}

/** Adds the chunk's weighted values to each member's sums, eight dimensions at a time. */
INLINE void add_values(const Team *team, int members, v128_t (*sums)[TEAM][2], v128_t shrink, const char *values,
                       size_t stride, int pairs, int count) {
  ROLLED for (int pair = 0; pair < pairs; pair++, sums++, values += sizeof(v128_t)) {
    v128_t running[TEAM][2];
    UNROLLED for (int member = 0; member < members; member++) {
      v128_t factor = splat(((__f32x4)shrink)[member]);
      UNROLLED for (int i = 0; i < 2; i++) running[member][i] = wasm_f32x4_mul((*sums)[member][i], factor);
    }
    const char *at = values;
    ROLLED for (const v128_t *weights = team->scores; weights < team->scores + count; weights++, at += stride) {
      v128_t halves = load(at), floats[2] = {even_halves(halves), odd_halves(halves)};
      UNROLLED for (int member = 0; member < members; member++) {
        v128_t weight = wasm_v128_load32_splat((const float *)weights + member);
        UNROLLED for (int i = 0; i < 2; i++) {
          running[member][i] = multiply_add(weight, floats[i], running[member][i]);
          PIN(running[member][i]);
        }
      }
    }
    UNROLLED for (int member = 0; member < members; member++) {
      UNROLLED for (int i = 0; i < 2; i++) (*sums)[member][i] = running[member][i];
    }
  }
}

/** Wasm has no prefetch. Reading a byte of each cache line, with nothing in between, fetches many lines at once. */
INLINE void fetch_rows(const Tensor *cache, const char *head, int first, int count) {
  size_t length = cache->size[0] * sizeof(Half), stride = cache->stride[1];
  const char *row = head + first * stride;
  ROLLED for (; count > 0; count--, row += stride) {
    ROLLED for (size_t at = 0; at < length; at += CACHE_LINE) (void)*(const volatile char *)(row + at);
  }
}

INLINE void attend_as(int members, Team *team, const Tensor *node, int first_key, int count) {
  size_t key_stride = keys_of(node)->stride[1], value_stride = values_of(node)->stride[1];
  score_keys(team, members, team->keys + first_key * key_stride, key_stride, key_pairs(node), count);
  if (score_cap(node) != 0) cap_scores(team, count, score_cap(node));
  mask_scores(team, first_key, count);
  v128_t shrink = weigh_scores(team, count);
  add_values(team, members, team->vectors + key_pairs(node), shrink, team->values + first_key * value_stride,
             value_stride, value_pairs(node), count);
}

/** `is_fetched`: another team has just read the same keys and values. */
APART void attend_to_chunk(Team *team, const Tensor *node, int first_key, bool is_fetched) {
  int count = keys_in_sight(team, first_key);
  if (count == 0) return;
  if (!is_fetched) {
    fetch_rows(keys_of(node), team->keys, first_key, count);
    fetch_rows(values_of(node), team->values, first_key, count);
  }
  if (team->members <= 2) attend_as(2, team, node, first_key, count);
  else attend_as(TEAM, team, node, first_key, count);
}

APART void write_results(const Team *team, const Tensor *node) {
  ROLLED for (int member = 0; member < team->members; member++) {
    float weight_sum = ((const float *)&team->weight_sum)[member];
    v128_t scale = splat(weight_sum == 0 ? 0 : 1 / weight_sum);
    ROLLED for (int pair = 0; pair < value_pairs(node); pair++) {
      const v128_t *sums = team->vectors[key_pairs(node) + pair][member];
      v128_t even = wasm_f32x4_mul(sums[0], scale), odd = wasm_f32x4_mul(sums[1], scale);
      store(team->result[member] + 8 * pair, wasm_i32x4_shuffle(even, odd, 0, 4, 1, 5));
      store(team->result[member] + 8 * pair + 4, wasm_i32x4_shuffle(even, odd, 2, 6, 3, 7));
    }
  }
}

static void attend(const Thread *thread, const Tensor *node) {
  int per_key = teams_per_key(node), teams = per_key * keys_of(node)->size[2] * node->size[3];
  int keys = keys_of(node)->size[1];
  // A single token has few teams, and neighbours' keys share their cache lines.
  int fewest = smaller(TASK_TEAMS, divide_up(teams, thread->count));
  size_t size = team_size(node);
  char *own = scratch_of(thread) + thread->index * TASK_TEAMS * size;
  start_tasks(thread);
  for (Task task; task = take_task(thread, teams, fewest, fewest), task.first < task.end;) {
    int first = task.first, count = task.end - first;
    for (int i = 0; i < count; i++) form_team((Team *)(own + i * size), node, first + i);
    for (int key = 0; key < keys; key += CHUNK) {
      for (int i = 0; i < count; i++) {
        attend_to_chunk((Team *)(own + i * size), node, key, i > 0 && (first + i) % per_key > 0);
      }
    }
    for (int i = 0; i < count; i++) write_results((Team *)(own + i * size), node);
  }
}
