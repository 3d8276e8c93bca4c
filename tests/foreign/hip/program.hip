#include "../support/check.h"
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <iostream>
#include <vector>

__device__ float highest;

template <int Width> __global__ void __launch_bounds__(64) waves() {
  int lane = __lane_id();
  CHECK(lane == threadIdx.x % warpSize);
  CHECK(__shfl(lane, 1, Width) == lane / Width * Width + 1);
  CHECK(__shfl_down(lane + 0.5, 2, Width) == (lane % Width + 2 < Width ? lane + 2.5 : lane + 0.5));
  CHECK(__shfl_up(lane, 33) == lane);
  CHECK(__popcll(__ballot(lane % 2)) == warpSize / 2);
  CHECK(__any(lane == 3));
  atomicMax(&highest, lane * 0.5f);
}

__global__ void vectors() {
  HIP_DYNAMIC_SHARED(float4, staged)
  staged[0] = make_float4(1, 2, 3, hide(4));
  float4 v = 2 * staged[0] + float4(0.5f);
  v -= staged[0];
  CHECK(v == float4(1.5f, 2.5f, 3.5f, 4.5f) && -int2(hide(1), 2) == make_int2(-1, -2));
  printf("%g %s %g\n", highest, "and", __half2float(__float2half(sqrtf(v.w * 2))));
}

// What HIP's own headers are made of.
__global__ void builtins() {
  unsigned lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  CHECK(lane == __builtin_amdgcn_workitem_id_x() % 32);
  CHECK(__builtin_amdgcn_ballot_w32(lane < 4) == 15);
  CHECK(__builtin_amdgcn_ds_bpermute(4 * (lane + 1), lane) == (lane + 1) % 32);
  CHECK(__builtin_amdgcn_readlane(lane, 7) == 7);
  CHECK(__builtin_amdgcn_readfirstlane(threadIdx.x) == threadIdx.x - lane);
  CHECK(__builtin_amdgcn_workgroup_size_x() == 64 && __builtin_amdgcn_workgroup_size_y() == 1);
  CHECK(__builtin_amdgcn_grid_size_x() == 128 && __builtin_amdgcn_workgroup_id_x() == blockIdx.x);
  __builtin_amdgcn_s_barrier();
  CHECK(__builtin_amdgcn_rcpf(hide(4.0f)) == 0.25f && __builtin_amdgcn_sinf(hide(0.25f)) == 1);
}

int main() {
  std::vector<float> host(4);
  float *buffer;
  hipDeviceProp_t properties;
  if (hipGetDeviceProperties(&properties, 0) != hipSuccess) return 1;
  hipMalloc(&buffer, sizeof(float));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(waves<8>), dim3(1), dim3(64), 0, 0);
  vectors<<<1, 1, sizeof(float4)>>>();
  hipMemcpy(host.data(), buffer, sizeof(float), hipMemcpyDeviceToHost);
  std::cout << hipGetErrorString(hipDeviceSynchronize()) << properties.gcnArchName;
}
