// A thread's position, and the barriers and fences of its block.
#pragma once

// `threadIdx.x` is a property, so that it reads a register and not memory.
#define __BG_AXIS(sreg, axis)                                                             \
  static __device__ unsigned __read_##axis() __BG_NVVM("read.ptx.sreg." #sreg "." #axis); \
  __declspec(property(get = __read_##axis)) unsigned axis;
#define __BG_POSITION(name, sreg)                            \
  struct __bg_##sreg {                                       \
    __BG_AXIS(sreg, x) __BG_AXIS(sreg, y) __BG_AXIS(sreg, z) \
    __BG_DEVICE operator uint3() const { return {x, y, z}; } \
    __BG_DEVICE operator dim3() const { return {x, y, z}; }  \
  };                                                         \
  static constexpr __device__ __bg_##sreg name{};

__BG_POSITION(threadIdx, tid)
__BG_POSITION(blockIdx, ctaid)
__BG_POSITION(blockDim, ntid)
__BG_POSITION(gridDim, nctaid)

// These are LLVM's older spellings, which every version reads.
__device__ void __bg_barrier() __BG_NVVM("barrier0");
__device__ int __syncthreads_count(int) __BG_NVVM("barrier0.popc");
__device__ int __syncthreads_and(int) __BG_NVVM("barrier0.and");
__device__ int __syncthreads_or(int) __BG_NVVM("barrier0.or");

// In CUDA, Clang has this one built in.
#ifdef __HIP__
__BG_DEVICE void __syncthreads() { __bg_barrier(); }
#endif

__device__ void __threadfence_block() __BG_NVVM("membar.cta");
__device__ void __threadfence() __BG_NVVM("membar.gl");
__device__ void __threadfence_system() __BG_NVVM("membar.sys");
__device__ void __nanosleep(unsigned) __BG_NVVM("nanosleep");
