// The types of weights that the kernels cover, and what the tile must know of each.
#pragma once
#include "blocks.h"
#include "superblocks.h"

#define FOR_EACH_TYPE(DO) \
  DO(Q8_0) DO(Q4_0) DO(Q4_1) DO(Q5_0) DO(Q5_1) DO(IQ4_NL) \
  DO(Q2_K) DO(Q3_K) DO(Q4_K) DO(Q5_K) DO(Q6_K) DO(IQ4_XS) DO(F16) DO(BF16)

INLINE bool is_float(TensorType type) { return type == F16 || type == BF16; }
INLINE bool has_quarters(TensorType type) { return type == Q2_K || type == Q3_K || type == Q6_K; }
INLINE bool has_header_k(TensorType type) { return type == Q4_K || type == Q5_K; }
INLINE bool has_minimum(TensorType type) {
  return type == Q4_1 || type == Q5_1 || type == Q2_K || type == SKETCH || has_header_k(type);
}
INLINE int scales_per_lane(TensorType type) { return has_quarters(type) ? 2 : 1; }

/** Quants of 8 bits are signed, and the others are not. */
INLINE int bits_of(TensorType type) {
  if (type == Q8_0 || type == IQ4_NL || type == IQ4_XS) return 8;
  if (type == Q5_0 || type == Q5_1 || type == Q5_K) return 5;
  return type == Q6_K ? 6 : type == Q3_K ? 3 : type == Q2_K || type == SKETCH ? 2 : 4;
}

/** A row is read a stretch at a time: a superblock, or else one strip. */
INLINE int strips_per_stretch(TensorType type) {
  return has_quarters(type) || has_header_k(type) || type == IQ4_XS ? 2 : 1;
}

/** Where in its stretch the 16 values of a lane's half start. */
INLINE int place_of(TensorType type, int strip, int lane, int half) {
  if (has_quarters(type)) return 32 * strip + 128 * (lane / 2) + 16 * (lane % 2) + 64 * half;
  return (has_header_k(type) ? 32 * strip + 64 * lane : STRIP * strip + 32 * lane) + 16 * half;
}

/** Unpacks the stretch of a row that starts at this block of 32 values. */
INLINE void read_quants(QuantStrip strips[], TensorType type, const void *row, size_t block, v128_t flip) {
  size_t superblock = block / (SUPERBLOCK / BLOCK);
  switch (type) {
    case Q8_0: return read_q8_0(strips, (const BlockQ8_0 *)row + block, flip);
    case Q4_0: return read_nibble_blocks(strips, (const BlockQ4_0 *)row + block, sizeof(BlockQ4_0));
    case Q4_1: return read_nibble_blocks(strips, (const BlockQ4_1 *)row + block, sizeof(BlockQ4_1));
    case Q5_0: return read_five_bit_blocks(strips, (const BlockQ5_0 *)row + block, sizeof(BlockQ5_0));
    case Q5_1: return read_five_bit_blocks(strips, (const BlockQ5_1 *)row + block, sizeof(BlockQ5_1));
    case IQ4_NL:
      read_nibble_blocks(strips, (const BlockIQ4_NL *)row + block, sizeof(BlockIQ4_NL));
      return look_up_levels(strips, flip);
    case Q2_K: return read_q2_k(strips, (const SuperblockQ2_K *)row + superblock);
    case Q3_K: return read_q3_k(strips, (const SuperblockQ3_K *)row + superblock);
    case Q4_K: return read_q4_k(strips, (const SuperblockQ4_K *)row + superblock);
    case Q5_K: return read_q5_k(strips, (const SuperblockQ5_K *)row + superblock);
    case Q6_K: return read_q6_k(strips, (const SuperblockQ6_K *)row + superblock);
    case IQ4_XS: return read_iq4_xs(strips, (const SuperblockIQ4_XS *)row + superblock, flip);
    case SKETCH: return read_sketch(strips, ((const SketchStrips *)row)[block / (STRIP / BLOCK)].rows[0]);
    default: __builtin_unreachable();
  }
}
