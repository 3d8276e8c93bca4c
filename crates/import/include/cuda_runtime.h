// CUDA's API. Clang includes this before every .cu file, as nvcc does.
#pragma once
#pragma clang system_header

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000

// Programs test these to learn what has been included.
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__

#include <brilgpu/device.h>

#define __BG_API(name) cuda##name
#define __BG_DEVICE_PROPERTIES cudaDeviceProp
#define __BG_ATTRIBUTE(name) cudaDevAttr##name
#include <brilgpu/host.h>

// Clang turns <<<...>>> into a call of one of these.
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);
extern "C" cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
