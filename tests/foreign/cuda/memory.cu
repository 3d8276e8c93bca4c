#include <cassert>

__constant__ int primes[4] = {2, 3, 5, 7};
__constant__ float scale;
__device__ int visits[2];
__device__ const int *chosen = &primes[2];

__global__ void reverse() {
  extern __shared__ int staged[];
  __shared__ int fixed[4];
  staged[threadIdx.x] = primes[threadIdx.x];
  fixed[threadIdx.x] = 100 * threadIdx.x;
  atomicAdd(&visits[1], 1);
  __syncthreads();
  if (threadIdx.x != __ldg(&visits[0])) return;
  int copy[4];
  memcpy(copy, staged, sizeof copy);
  memset(copy + 1, 0, sizeof(int));
  printf("%d %d %d %d\n", copy[3] + fixed[3], copy[2], copy[1], *chosen);
}

__global__ void report() {
  printf("%d %u %lld %#hhx %5.2f %s %c%%\n", -visits[1], -visits[1], -(5ll << 32), 0x1ff, 3 * scale,
         "text", 'c');
  assert(visits[0] == 1);
}
