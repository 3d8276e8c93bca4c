#include "../support/check.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void halves() {
  // Above 2048, halves are 2 apart.
  float odd = hide(2049.0f);
  CHECK(__half2float(__float2half(odd)) == 2048 && __half2float(__float2half(odd + 2)) == 2052);
  CHECK((float)__float2half_ru(odd) == 2050 && (float)__float2half_rd(-odd) == -2050);
  CHECK((float)__float2half_rz(odd + 2) == 2050 && (float)__double2half(odd + 1e-9) == 2050);
  CHECK(__hisinf(__float2half(odd * -32)) == -1 && __hisnan(__ushort_as_half(hide(0x7e00))));

  half one = hide(1.0f), big = __int2half_rn(hide(2048));
  CHECK(__half_as_ushort(one) == 0x3c00 && big + one + one == big && big > one);
  CHECK(__half2int_rn(__hfma(big, one, __hadd(one, one))) == 2050);
  CHECK(__half_as_ushort(one / half(3)) == 0x3555 && hsqrt(half(4) * one) == half(2));

  half2 pair = __floats2half2_rn(hide(1.5f), -2);
  float2 product = __half22float2(__hmul2(pair, __lowhigh2highlow(pair)) + pair);
  CHECK(product.x == -1.5f && product.y == -5 && sizeof(half2) == 4 && alignof(half2) == 4);
  CHECK(__low2float(__hgt2(pair, __half2half2(one))) == 1 && !__hbgt2(pair, __half2half2(one)));

  // Above 256, bfloats are 2 apart.
  __nv_bfloat16 coarse = __float2bfloat16(hide(257.0f));
  CHECK(__bfloat162float(coarse) == 256 && (float)__float2bfloat16_ru(hide(257.0f)) == 258);
  CHECK((float)__hfma(coarse, coarse, -coarse) == 65280);
}

__global__ void between_lanes() {
  __shared__ half sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, __shfl_xor_sync(0xffffffff, half(threadIdx.x), 1));
  __syncthreads();
  CHECK((float)sum == 31 * 32 / 2);
}
