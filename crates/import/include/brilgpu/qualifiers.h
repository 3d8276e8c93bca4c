// The words that say where code runs and where data lives.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

#ifdef __HIP__
#define __launch_bounds__(items, ...) __attribute__((amdgpu_flat_work_group_size(1, items)))
#else
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif

// Our wrappers leave no trace: what they do is reported at the line that calls them.
#define __BG_INLINE inline __attribute__((always_inline, nodebug))
#define __BG_DEVICE __device__ __BG_INLINE
#define __BG_BOTH __host__ __device__ __BG_INLINE

// Makes a declaration stand for one of LLVM's intrinsics, on either target.
#define __BG_NVVM(name) __asm__("llvm.nvvm." name)

// `T`, for a parameter that converts its argument and does not decide `T`.
template <class T> struct __bg_identity { using type = T; };
template <class T> using __bg_same = typename __bg_identity<T>::type;
