// `__nv_bfloat16` and `__nv_bfloat162`, which HIP calls `__hip_bfloat16` and `__hip_bfloat162`.
#pragma once

extern "C" __device__ __bf16 __ocml_cvtrtz_bf16_f32(float), __ocml_cvtrtp_bf16_f32(float),
    __ocml_cvtrtn_bf16_f32(float);

#define __BG_H __nv_bfloat16
#define __BG_H2 __nv_bfloat162
#define __BG_BITS __bf16
#define __BG_NAME(before, after) before##bfloat16##after
#define __BG_SPLAT __bfloat162bfloat162
#define __BG_NARROW(mode) __ocml_cvt##mode##_bf16_f32
#include <brilgpu/narrow_float.h>

typedef __nv_bfloat16 nv_bfloat16, __hip_bfloat16;
typedef __nv_bfloat162 nv_bfloat162, __hip_bfloat162;
