extern "C" __device__ int in_hip(int n);

extern "C" __device__ int in_cuda(int n) { return in_hip(10 * n + threadIdx.x - 1); }
