// Threads take a node's tasks from a shared counter, so that a slow core holds the others up by one task at most.
#pragma once
#include "simd.h"

enum { CACHE_LINE = 64 };

/** The scratch buffer starts with the counter, on a cache line of its own. A kernel's data follows. */
enum { TASK_COUNTER_SIZE = 2 * CACHE_LINE };

INLINE int *task_counter(const Thread *thread) { return (int *)__builtin_align_up(thread->scratch, CACHE_LINE); }
INLINE char *scratch_of(const Thread *thread) { return (char *)task_counter(thread) + CACHE_LINE; }

/** Waits until every thread is ready to take tasks. */
INLINE void start_tasks(const Thread *thread) {
  if (thread->index == 0) *task_counter(thread) = 0;
  ggml_barrier(thread->pool);
}

/** The items from `first` up to `end`. */
typedef struct {
  int first, end;
} Task;

/**
 * Takes the next of a node's `total` items, in multiples of `least` and no more than `most`. Tasks start long, which
 * suits the memory, and grow shorter, so that the threads finish together. The task is empty once none are left.
 */
INLINE Task take_task(const Thread *thread, int total, int least, int most) {
  int left = total - __atomic_load_n(task_counter(thread), __ATOMIC_RELAXED);
  if (left <= 0) return (Task){};
  int size = smaller(most, least * divide_up(left, least * (2 * thread->count - 1)));
  int first = __atomic_fetch_add(task_counter(thread), size, __ATOMIC_RELAXED);
  return (Task){first, smaller(first + size, total)};
}
