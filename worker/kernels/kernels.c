// The CPU kernels' entry point.
//
// Before ggml computes a node, it asks its extensions whether one of them wants it. An extension is a C++ object, a
// `tensor_traits`, with one method that sizes the scratch buffer and one that computes. This file builds such an object
// by hand. Both methods answer false for a node that the kernels do not cover, and ggml then runs its own code.
#include "activations.h"
#include "attention.h"
#include "delta-net.h"
#include "multiply.h"
#include "rows.h"
#include "shortlist.h"

static bool size_scratch(const void *self, int threads, const Tensor *node, size_t *size);
static bool compute(const void *self, const Thread *thread, const Tensor *node);

/**
 * The kernels' only data, so it lies at the address that the build gives. llama.cpp reads its extension from there, and
 * finds none until the kernels are installed. A C++ object is a pointer to its virtual methods, destructors first.
 */
struct {
  const void *extension;
  alignas(8) ShortlistRequest *volatile request;
  const void *object, *destructors[2];
  typeof(size_scratch) *size_scratch;
  typeof(compute) *compute;
} KERNELS = {&KERNELS.object, NULL, KERNELS.destructors, {}, size_scratch, compute};

static bool size_scratch(const void *self, int threads, const Tensor *node, size_t *size) {
  if (can_multiply(node)) *size = multiply_scratch_size(node, threads);
  else if (can_attend(node)) *size = attention_scratch_size(node, threads);
  else if (can_run_delta_net(node)) *size = counters_size(threads);
  else return false;
  return true;
}

static bool compute(const void *self, const Thread *thread, const Tensor *node) {
  if (can_multiply(node)) multiply(thread, node, make_shortlist(thread, node, KERNELS.request));
  else if (can_attend(node)) attend(thread, node);
  else if (can_run_delta_net(node)) run_delta_net(thread, node);
  else if (can_activate(node)) activate(thread, node);
  else if (can_combine(node)) combine(thread, node);
  else if (can_normalise(node)) normalise(thread, node);
  else return false;
  return true;
}
