// Vector helpers that the kernels share. A vector is 128 bits, and a lane is one of its four 32-bit parts.
#pragma once
#include <wasm_simd128.h>

#include "ggml.h"

/** Callers pass constants for the layout and the tile's shape, so each use compiles to straight code of its own. */
#define INLINE static inline __attribute__((always_inline))
#define APART static __attribute__((noinline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

/**
 * Makes the compiler compute a vector here and no later. It would otherwise finish one running sum before it starts the
 * next, and the browser would run out of registers for the operands that they share.
 */
#define PIN(vector) __asm__ volatile("" : "+r"(vector))

#ifdef __wasm_relaxed_simd__
enum { HAS_RELAXED_SIMD = true };
#define multiply_add wasm_f32x4_relaxed_madd
#define dot_bytes wasm_i16x8_relaxed_dot_i8x16_i7x16
#define dot_bytes_add wasm_i32x4_relaxed_dot_i8x16_i7x16_add
#define look_up wasm_i8x16_relaxed_swizzle
#else
enum { HAS_RELAXED_SIMD = false };
#define multiply_add(a, b, sum) wasm_f32x4_add(wasm_f32x4_mul(a, b), sum)
#define dot_bytes(a, b) (__builtin_unreachable(), a)
#define dot_bytes_add(a, b, sum) (__builtin_unreachable(), a)
#define look_up wasm_i8x16_swizzle
#endif

#define load wasm_v128_load
#define store wasm_v128_store
#define splat wasm_f32x4_splat
#define ZERO wasm_i32x4_const_splat(0)

/** Browsers build a constant vector anew wherever it is written. Disguised so, it moves out of loops. */
INLINE v128_t hoisted(v128_t constant) {
  __asm__("" : "+r"(constant));
  return constant;
}
#define FLOATS_OF(value) hoisted(wasm_f32x4_splat(value))
#define WORDS_OF(value) hoisted(wasm_u32x4_splat(value))
#define WORDS(a, b, c, d) hoisted(wasm_u32x4_make(a, b, c, d))

INLINE int smaller(int a, int b) { return a < b ? a : b; }
INLINE int divide_up(int count, int divisor) { return (count + divisor - 1) / divisor; }

enum { CACHE_LINE = 64 };

/** Wasm has no prefetch. Reading a byte of each cache line, with nothing in between, fetches many lines at once. */
INLINE void fetch(const char *start, size_t length) {
  ROLLED for (size_t at = 0; at < length; at += CACHE_LINE) (void)*(const volatile char *)(start + at);
}

/** Lane `j` of `out[i]` becomes lane `i` of the `j`th vector given. */
INLINE void transpose(v128_t out[4], v128_t a, v128_t b, v128_t c, v128_t d) {
  v128_t ab_low = wasm_i32x4_shuffle(a, b, 0, 4, 1, 5), cd_low = wasm_i32x4_shuffle(c, d, 0, 4, 1, 5);
  v128_t ab_high = wasm_i32x4_shuffle(a, b, 2, 6, 3, 7), cd_high = wasm_i32x4_shuffle(c, d, 2, 6, 3, 7);
  // Left alone, the compiler merges the two rounds into shuffles that no processor has one instruction for.
  PIN(ab_low);
  PIN(cd_low);
  PIN(ab_high);
  PIN(cd_high);
  out[0] = wasm_i64x2_shuffle(ab_low, cd_low, 0, 2);
  out[1] = wasm_i64x2_shuffle(ab_low, cd_low, 1, 3);
  out[2] = wasm_i64x2_shuffle(ab_high, cd_high, 0, 2);
  out[3] = wasm_i64x2_shuffle(ab_high, cd_high, 1, 3);
}

/** Loads the same 16 bytes of four rows that lie `stride` apart, with one row in each lane. */
INLINE void load_across(v128_t out[4], const void *first, size_t stride) {
  const char *at = first;
  transpose(out, load(at), load(at + stride), load(at + 2 * stride), load(at + 3 * stride));
}

INLINE float sum_lanes(v128_t floats) {
  v128_t pairs = wasm_f32x4_add(floats, wasm_i32x4_shuffle(floats, floats, 2, 3, 0, 1));
  return wasm_f32x4_extract_lane(pairs, 0) + wasm_f32x4_extract_lane(pairs, 1);
}

/** The sum of each vector's floats, as the four lanes of one vector. */
INLINE v128_t sum_each(v128_t a, v128_t b, v128_t c, v128_t d) {
  v128_t lanes[4];
  transpose(lanes, a, b, c, d);
  return wasm_f32x4_add(wasm_f32x4_add(lanes[0], lanes[1]), wasm_f32x4_add(lanes[2], lanes[3]));
}

/**
 * Converts the half in the top 16 bits of each lane to a float, for which wasm has no instruction. Moved into a float's
 * fields, its bits stand for the value times 2^-112. The smallest of those are subnormal, which Intel processors are a
 * hundred times slower to multiply, so an offset that no half can cancel is added first and taken off afterwards.
 * Infinities and NaNs come out as large finite numbers.
 */
INLINE v128_t odd_halves_times(v128_t halves, float power_of_two) {
  const float offset = 0x1.001p-1f;
  v128_t tiny = wasm_v128_and(wasm_i32x4_shr(halves, 3), WORDS_OF(0x8fffe000));
  v128_t lifted = wasm_f32x4_add(tiny, FLOATS_OF(offset * 0x1p-112f));
  return multiply_add(lifted, FLOATS_OF(0x1p112f * power_of_two), FLOATS_OF(-offset * power_of_two));
}

INLINE v128_t odd_halves(v128_t halves) { return odd_halves_times(halves, 1); }
INLINE v128_t even_halves(v128_t halves) { return odd_halves(wasm_i32x4_shl(halves, 16)); }

/** Sorts eight floats in the way that `even_halves` and `odd_halves` give a vector of eight halves. */
INLINE void split_even_odd(v128_t out[2], const float *values) {
  v128_t first = load(values), second = load(values + 4);
  out[0] = wasm_i32x4_shuffle(first, second, 0, 2, 4, 6);
  out[1] = wasm_i32x4_shuffle(first, second, 1, 3, 5, 7);
}

/** e^x, as 2^n times a Taylor polynomial of the remainder. It gives 0 below -87, and stops growing above 88. */
INLINE v128_t exponential(v128_t x) {
  v128_t vanishes = wasm_f32x4_lt(x, FLOATS_OF(-87));
  x = wasm_f32x4_pmin(wasm_f32x4_pmax(x, FLOATS_OF(-87)), FLOATS_OF(88));
  // Adding this rounds to a whole number, and leaves that number in the float's low bits.
  const v128_t rounder = FLOATS_OF(0x1.8p23f);
  v128_t shifted = multiply_add(x, FLOATS_OF(0x1.715476p0f), rounder), n = wasm_f32x4_sub(shifted, rounder);
  // ln 2 comes in two parts, so that the first product is exact.
  v128_t rest = multiply_add(n, FLOATS_OF(-0x1.7f7d1cp-20f), multiply_add(n, FLOATS_OF(-0x1.62e4p-1f), x));
  v128_t series = FLOATS_OF(1.0f / 720);
  UNROLLED for (int term = 5, factorial = 120; term >= 0; factorial /= term > 0 ? term : 1, term--) {
    series = multiply_add(series, rest, FLOATS_OF(1.0f / factorial));
  }
  return wasm_v128_andnot(wasm_i32x4_add(series, wasm_i32x4_shl(shifted, 23)), vanishes);
}
