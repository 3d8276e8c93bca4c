// Atomic functions. All are relaxed, and `_block` and `_system` give their scope.
#pragma once

#define __BG_ATOMIC(name, builtin, T, scope) \
  __BG_DEVICE T name(T *p, T v) { return __scoped_atomic_##builtin(p, v, __ATOMIC_RELAXED, scope); }

#define __BG_NUMBER_ATOMICS(T, suffix, scope)                       \
  __BG_ATOMIC(atomicAdd##suffix, fetch_add, T, scope)               \
  __BG_ATOMIC(atomicSub##suffix, fetch_sub, T, scope)               \
  __BG_DEVICE T atomicExch##suffix(T *p, T v) {                     \
    T old;                                                          \
    __scoped_atomic_exchange(p, &v, &old, __ATOMIC_RELAXED, scope); \
    return old;                                                     \
  }

#define __BG_CAS(T, suffix, scope)                                              \
  __BG_DEVICE T atomicCAS##suffix(T *p, T expected, T v) {                      \
    __scoped_atomic_compare_exchange(p, &expected, &v, false, __ATOMIC_RELAXED, \
                                     __ATOMIC_RELAXED, scope);                  \
    return expected;                                                            \
  }

#define __BG_ORDERED_ATOMICS(T, suffix, scope)        \
  __BG_CAS(T, suffix, scope)                          \
  __BG_ATOMIC(atomicMin##suffix, fetch_min, T, scope) \
  __BG_ATOMIC(atomicMax##suffix, fetch_max, T, scope)

#define __BG_INTEGER_ATOMICS(T, suffix, scope)        \
  __BG_NUMBER_ATOMICS(T, suffix, scope)               \
  __BG_ORDERED_ATOMICS(T, suffix, scope)              \
  __BG_ATOMIC(atomicAnd##suffix, fetch_and, T, scope) \
  __BG_ATOMIC(atomicOr##suffix, fetch_or, T, scope)   \
  __BG_ATOMIC(atomicXor##suffix, fetch_xor, T, scope)

// CUDA has no `atomicMin`, `atomicMax` or `atomicCAS` of floats, and programs define their own.
#ifdef __HIP__
#define __BG_FLOAT_ATOMICS(...) __BG_NUMBER_ATOMICS(__VA_ARGS__) __BG_ORDERED_ATOMICS(__VA_ARGS__)
#else
#define __BG_FLOAT_ATOMICS(T, suffix, scope) __BG_ATOMIC(atomicAdd##suffix, fetch_add, T, scope)
#endif

#define __BG_ATOMICS(suffix, scope)                           \
  __BG_INTEGER_ATOMICS(int, suffix, scope)                    \
  __BG_INTEGER_ATOMICS(unsigned, suffix, scope)               \
  __BG_INTEGER_ATOMICS(unsigned long long, suffix, scope)     \
  __BG_FLOAT_ATOMICS(float, suffix, scope)                    \
  __BG_FLOAT_ATOMICS(double, suffix, scope)                   \
  __BG_CAS(unsigned short, suffix, scope)                     \
  __BG_ATOMIC(atomicInc##suffix, fetch_uinc, unsigned, scope) \
  __BG_ATOMIC(atomicDec##suffix, fetch_udec, unsigned, scope) \
  __BG_VENDOR_ATOMICS(suffix, scope)

#ifdef __HIP__
#define __BG_VENDOR_ATOMICS(suffix, scope)           \
  __BG_INTEGER_ATOMICS(unsigned long, suffix, scope) \
  __BG_ORDERED_ATOMICS(long long, suffix, scope)
#else
#define __BG_VENDOR_ATOMICS(suffix, scope)                                                      \
  __BG_ATOMIC(atomicMin##suffix, fetch_min, long long, scope)                                   \
  __BG_ATOMIC(atomicMax##suffix, fetch_max, long long, scope)                                   \
  __BG_DEVICE float atomicExch##suffix(float *p, float v) {                                     \
    return __builtin_bit_cast(float, atomicExch##suffix((int *)p, __builtin_bit_cast(int, v))); \
  }
#endif

__BG_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__BG_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
__BG_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
