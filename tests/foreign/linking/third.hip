extern "C" __device__ int in_opencl(int n);

extern "C" __device__ int in_hip(int n) { return 10 * in_opencl(n) + blockDim.x; }
