// An ordinary program, of which only the kernels are taken.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <vector>

#define TRY(call)                                                   \
  if (cudaError_t error = (call); error != cudaSuccess) {           \
    std::cerr << cudaGetErrorString(error) << std::endl;            \
    exit(EXIT_FAILURE);                                             \
  }

namespace demo {
__global__ void fill(float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = i * i;
}
} // namespace demo

template <class T, int Scale> __global__ void roots(T *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = std::min<T>(Scale * std::sqrt(x[i]), 12);
}

static __global__ void show(const float *x, int n) {
  for (int i = 0; i < n; i++) printf("%g%c", x[i], i + 1 < n ? ' ' : '\n');
}

int main() {
  cudaDeviceProp properties;
  TRY(cudaGetDeviceProperties(&properties, 0));
  std::cout << properties.name << " " << properties.multiProcessorCount << "\n";

  std::vector<float> host(6);
  float *x, elapsed;
  cudaStream_t stream;
  cudaEvent_t start, stop;
  TRY(cudaMalloc(&x, host.size() * sizeof(float)));
  TRY(cudaStreamCreate(&stream));
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start, stream);
  demo::fill<<<2, 2>>>(x, 6);
  roots<float, 3><<<dim3(2), dim3(4, 1), 0, stream>>>(x, 6);
  show<<<1, 1>>>(x, 6);
  cudaEventRecord(stop);
  TRY(cudaGetLastError());
  TRY(cudaDeviceSynchronize());
  cudaEventElapsedTime(&elapsed, start, stop);
  TRY(cudaMemcpy(host.data(), x, host.size() * sizeof(float), cudaMemcpyDeviceToHost));
  cudaFree(x);
  return std::fabs(host[1] - 3) > 1e-6 || max(host[0], sqrtf(0)) > 0;
}
