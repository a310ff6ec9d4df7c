// What the kernels know of ggml, the tensor library inside llama.cpp. These declarations mirror its own, so they must
// be compared with its source when wllama is upgraded.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** The bits of a half-precision float. */
typedef uint16_t Half;

typedef enum {
  F32 = 0, F16 = 1, Q4_0 = 2, Q4_1 = 3, Q5_0 = 6, Q5_1 = 7, Q8_0 = 8,
  Q2_K = 10, Q3_K = 11, Q4_K = 12, Q5_K = 13, Q6_K = 14, IQ4_NL = 20, IQ4_XS = 23, BF16 = 30,
  /** The kernels' own type, for `sketch.h`. */
  SKETCH = -1,
} TensorType;

typedef enum {
  OP_ADD = 2, OP_MUL = 7, OP_NORM = 24, OP_MUL_MAT = 29, OP_MUL_MAT_ID = 30,
  OP_FLASH_ATTN_EXT = 74, OP_GATED_DELTA_NET = 86, OP_UNARY = 92, OP_GLU = 101,
} Operation;

/** `ggml_tensor`. A tensor that is the result of an operation is also a node of the graph. */
typedef struct Tensor {
  TensorType type;
  void *buffer;
  /** The number of values in each dimension. The first is the length of a row. */
  int64_t size[4];
  /** The bytes from one index to the next, in each dimension. */
  size_t stride[4];
  Operation operation;
  union {
    int32_t integer;
    float real;
  } parameters[16];
  int32_t flags;
  const struct Tensor *sources[10];
  struct Tensor *viewed;
  size_t view_offset;
  char *data;
  char name[64];
} Tensor;

/** `ggml_compute_params`. Every thread of the pool enters each node, and they all share one scratch buffer. */
typedef struct {
  int index, count;
  size_t scratch_size;
  char *scratch;
  void *pool;
} Thread;

/** Waits until every thread of the pool has come this far. */
__attribute__((import_name("ggml_barrier"))) void ggml_barrier(void *pool);

static inline char *row_of(const Tensor *tensor, size_t i1, size_t i2, size_t i3) {
  return tensor->data + i1 * tensor->stride[1] + i2 * tensor->stride[2] + i3 * tensor->stride[3];
}
