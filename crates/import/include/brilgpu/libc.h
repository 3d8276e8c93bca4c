// The parts of the C library that device code may call, apart from maths.
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

// The vendors' compilers give host code these without an #include. The macro asks libstdc++ for
// the C headers alone, which take a tenth of the time of <cmath>.
#if __has_include(<stdlib.h>)
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#include <stdlib.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#else
#define assert(test) ((test) ? (void)0 : __assert_fail(#test, __FILE__, __LINE__, __func__))
#endif

extern "C" {
__device__ int printf(const char *, ...);
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t)
    __attribute__((noreturn));

// <new> needs these. Nothing defines them, so a kernel that calls one is refused.
__device__ void *malloc(size_t);
__device__ void free(void *);
}

__BG_DEVICE void __assert_fail(const char *test, const char *file, unsigned line,
                               const char *function) {
  __assertfail(test, file, line, function, 1);
}

__BG_DEVICE void __trap() { __builtin_trap(); }
__BG_DEVICE void abort() { __builtin_trap(); }

__BG_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

__BG_DEVICE void *memset(void *to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}

__device__ long long clock64() __BG_NVVM("read.ptx.sreg.clock64");
__BG_DEVICE long clock() { return clock64(); }
