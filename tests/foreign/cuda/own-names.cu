#include "../support/check.h"

// These are builtins in OpenCL C, where they have the same mangled names.
__device__ __noinline__ float clamp(float x, float low, float high) { return x + low + high; }
__device__ __noinline__ int get_global_id(unsigned axis) { return 40 + axis; }
__device__ __noinline__ void barrier(unsigned) { printf("my barrier\n"); }

// These have the names of the C library's functions, and of libdevice's.
extern "C" __device__ __noinline__ int ffs(int x) { return x + 1; }
extern "C" __device__ __noinline__ int __nv_popc(int x) { return -x; }

// CUDA has no such overload, and many programs add it.
__device__ float atomicMax(float *p, float v) { return *p + v; }

__global__ void own_names() {
  float cell = 1;
  CHECK(clamp(hide(5), 1, 2) == 8 && get_global_id(1) == 41 && atomicMax(&cell, 2) == 3);
  CHECK(ffs(hide(8)) == 9 && __nv_popc(hide(7)) == -7);
  barrier(0);
}
