// `__half` and `__half2`.
#pragma once

extern "C" __device__ _Float16 __ocml_cvtrtz_f16_f32(float), __ocml_cvtrtp_f16_f32(float),
    __ocml_cvtrtn_f16_f32(float);

#define __BG_H __half
#define __BG_H2 __half2
#define __BG_BITS _Float16
#define __BG_NAME(before, after) before##half##after
#define __BG_SPLAT __half2half2
#define __BG_NARROW(mode) __ocml_cvt##mode##_f16_f32
#include <brilgpu/narrow_float.h>

typedef __half half;
typedef __half2 half2;
