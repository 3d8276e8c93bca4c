__global__ void plain() { printf("plain runs\n"); }

__global__ void textured(cudaTextureObject_t image) { printf("%f\n", tex2D<float>(image, 0, 0)); }

__device__ int twice(int n) { return 2 * n; }
__device__ int thrice(int n) { return 3 * n; }
__device__ int (*table[])(int) = {twice, thrice};

__global__ void indirect() { printf("%d\n", table[threadIdx.x](1)); }

__global__ void __launch_bounds__(64) bounded() {}
