#include "../support/check.h"

// The C library's names mean nothing in OpenCL C.
__attribute__((noinline)) float sinf(float x) { return x + 1; }
__attribute__((noinline)) int memcpy(int a, int b, int c) { return a + b + c; }
__attribute__((noinline)) int malloc(int n) { return 2 * n; }
__attribute__((noinline)) void exit(int status) { printf("no exit %d\n", status); }

// This has the mangled name of a builtin, and the next is another overload of one.
__attribute__((overloadable, noinline)) float cos(float x) { return x + 7; }
__attribute__((overloadable, noinline)) int sqrt(int a, int b) { return a - b; }

kernel void own_names() {
  int zero = get_global_id(0);
  CHECK(sinf(zero) == 1 && memcpy(zero, 2, 3) == 5 && malloc(zero + 4) == 8);
  CHECK(cos((float)zero) == 7 && sqrt(zero, 1) == -1 && sin((float)zero) == 0);
  exit(3);
}
