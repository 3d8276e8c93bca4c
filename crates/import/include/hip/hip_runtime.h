// HIP's API. Clang includes this before every .hip file.
//
// HIP's device API is CUDA's with a few additions, so both are written over NVIDIA's primitives,
// and a wave has 32 lanes.
#pragma once
#pragma clang system_header

#define __HIP_PLATFORM_AMD__ 1
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60000000

#include <brilgpu/device.h>

#define __BG_API(name) hip##name
#define __BG_DEVICE_PROPERTIES hipDeviceProp_t
#define __BG_ATTRIBUTE(name) hipDeviceAttribute##name
#include <brilgpu/host.h>

// Clang turns <<<...>>> into a call of one of these.
extern "C" hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" hipError_t hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);

#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  (kernel)<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__)
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

enum { hipHostMallocDefault, hipHostMallocPortable, hipHostMallocMapped };
template <class T> hipError_t hipHostMalloc(T **, size_t, unsigned = 0);
hipError_t hipHostFree(void *);

__BG_DEVICE unsigned __lane_id() { return __bg_lane(); }
template <class T> __BG_DEVICE T unsafeAtomicAdd(T *p, __bg_same<T> v) { return atomicAdd(p, v); }
template <class T> __BG_DEVICE T safeAtomicAdd(T *p, __bg_same<T> v) { return atomicAdd(p, v); }
