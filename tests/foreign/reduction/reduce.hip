#include <hip/hip_runtime.h>

__global__ void reduce(const int *values, int *sums, int count) {
  __shared__ int total;
  if (hipThreadIdx_x == 0) total = 0;
  __syncthreads();
  int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
  int sum = i < count ? values[i] : 0;
  for (int distance = 1; distance < warpSize; distance *= 2) sum += __shfl_xor(sum, distance);
  if (__lane_id() == 0) atomicAdd(&total, sum);
  __syncthreads();
  if (hipThreadIdx_x == 0) sums[hipBlockIdx_x] = total;
}
