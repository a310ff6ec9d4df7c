// How the threads share out a node's work. Each has a share of its own, which it goes through in order, since memory is
// fastest when it is read in long runs. It then helps with the others', so a slow core delays them by one task at most.
#pragma once
#include "simd.h"

/** The scratch buffer starts with a counter for each share, on a cache line of its own. A kernel's data follows. */
INLINE size_t counters_size(int threads) { return (threads + 1) * CACHE_LINE; }
INLINE int *counter_of(const Thread *thread, int share) {
  return (int *)(__builtin_align_up(thread->scratch, CACHE_LINE) + share * CACHE_LINE);
}
INLINE char *scratch_of(const Thread *thread) { return (char *)counter_of(thread, thread->count); }

/** The items from `first` up to `end`. */
typedef struct {
  int first, end;
} Task;

INLINE Task share_of(const Thread *thread, int share, int total) {
  return (Task){(int64_t)total * share / thread->count, (int64_t)total * (share + 1) / thread->count};
}
INLINE Task own_share(const Thread *thread, int total) { return share_of(thread, thread->index, total); }

/** Waits until every thread is ready to take tasks. */
INLINE void start_tasks(const Thread *thread) {
  *counter_of(thread, thread->index) = 0;
  ggml_barrier(thread->pool);
}

/**
 * Takes some of a node's `total` items, from `least` to `most`, or none if none are left. Tasks grow shorter towards a
 * share's end, so that the threads finish together. `finished` counts the shares that were found empty.
 */
INLINE Task take_task(const Thread *thread, int *finished, int total, int least, int most) {
  for (; *finished < thread->count; ++*finished) {
    int share = (thread->index + *finished) % thread->count, *taken = counter_of(thread, share);
    Task whole = share_of(thread, share, total);
    int left = whole.end - whole.first - *(volatile int *)taken;
    if (left <= 0) continue;
    int size = left / 2 < least ? least : smaller(left / 2, most);
    int first = whole.first + __atomic_fetch_add(taken, size, __ATOMIC_RELAXED);
    if (first < whole.end) return (Task){first, smaller(first + size, whole.end)};
  }
  return (Task){};
}

#define EACH_TASK(task, thread, total, least, most) \
  int finished = 0;                                 \
  for (Task task; task = take_task(thread, &finished, total, least, most), task.first < task.end;)
