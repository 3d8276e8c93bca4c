#include "../support/check.h"

__global__ void intrinsics() {
  int minus_two = hide(-2);
  unsigned big = hide(0xfffffffeu);
  CHECK(min(minus_two, 1) == -2 && min(big, 1u) == 1 && max(minus_two, 1u) == big);
  CHECK(max(hide(-2ll), 1ll) == 1 && max(hide(~0ull), 1ull) == ~0ull && abs(minus_two) == 2);
  CHECK(__mulhi(minus_two, 3) == -1 && __umulhi(big, 3) == 2);
  CHECK(__mul64hi(minus_two, 3) == -1 && __umul64hi(minus_two, 3) == 2);
  CHECK(__mul24(hide(0x1ffffff), 3) == -3 && __umul24(hide(0x1ffffff), 3) == 0x2fffffd);
  CHECK(__hadd(minus_two, 1) == -1 && __rhadd(minus_two, 1) == 0);
  CHECK(__uhadd(big, 3) == 0x80000000 && __urhadd(big, 3) == 0x80000001);
  CHECK(__sad(minus_two, 1, 10) == 13 && __usad(big, 1, 1) == big);

  CHECK(__popc(big) == 31 && __popcll(minus_two) == 63);
  CHECK(__clz(hide(0)) == 32 && __clz(hide(1)) == 31 && __clzll(hide(1)) == 63);
  CHECK(__ffs(hide(0)) == 0 && __ffs(minus_two) == 2 && __ffsll(hide(1ull << 63)) == 64);
  CHECK(__brev(hide(6)) == 0x60000000 && __brevll(hide(1)) == 1ull << 63);

  unsigned low = hide(0x33221100u), high = hide(0xf7665544u);
  CHECK(__byte_perm(low, high, 0x7531) == 0xf7553311 && __byte_perm(low, high, 0xf) == 0xf7);
  CHECK(__nvvm_prmt(low, high, 0x9f17) == 0x00ff11f7);
  CHECK(__funnelshift_l(low, high, 8) == 0x66554433 && __funnelshift_r(low, high, 8) == 0x44332211);
  CHECK(__funnelshift_l(low, high, 32) == high && __funnelshift_lc(low, high, 40) == low);
  CHECK(__funnelshift_r(low, high, 32) == low && __funnelshift_rc(low, high, 40) == high);

  CHECK(__dp4a(hide(0x01ff0203), 0x04050607, 100) == 100 + 4 - 5 + 12 + 21);
  CHECK(__dp4a(hide(0x01ff0203u), 0x04050607u, 100u) == 100 + 4 + 255 * 5 + 12 + 21);
  CHECK(__dp2a_lo(hide(-0xfffe), 0x04050607, 0) == -6 + 14);
  CHECK(__dp2a_hi(hide(0xffff0002u), 0x04050607u, 0u) == 65535 * 4 + 10);
}

__device__ int lowest, highest;
__device__ unsigned unsigned_lowest = 5, unsigned_highest, up, down, bits;
__device__ long long wide_lowest;
__device__ unsigned long long wide_highest;
__device__ float float_sum;
__device__ double double_sum;

// 64 items offer the numbers from -32 to 31.
__global__ void atomics() {
  int n = (int)(blockIdx.x * blockDim.x + threadIdx.x) - 32;
  atomicMin(&lowest, n);
  atomicMax_system(&highest, n);
  atomicMin(&unsigned_lowest, n);
  atomicMax(&unsigned_highest, n);
  atomicMin(&wide_lowest, n);
  atomicMax(&wide_highest, n);
  atomicInc(&up, 9);
  atomicDec(&down, 9);
  atomicXor(&bits, n < 0 ? 1u << (n + 32) : 1);
  atomicAdd(&float_sum, n * 0.5f);
  atomicAdd(&double_sum, n * 0.25);
}

__global__ void after_atomics() {
  CHECK(lowest == -32 && highest == 31 && unsigned_lowest == 0 && unsigned_highest == ~0u);
  CHECK(wide_lowest == -32 && wide_highest == ~0ull);
  CHECK(up == 4 && down == 6 && bits == ~0u && float_sum == -16 && double_sum == -8);

  __shared__ int cell;
  cell = 7;
  CHECK(atomicCAS_block(&cell, 6, 1) == 7 && atomicCAS(&cell, 7, 2) == 7);
  CHECK(atomicSub(&cell, 5) == 2 && atomicExch(&cell, 12) == -3);
  CHECK(atomicAnd(&cell, 6) == 12 && atomicOr(&cell, 1) == 4 && cell == 5);
  __threadfence();
  CHECK(atomicExch(&float_sum, 1.5f) == -16 && float_sum == 1.5f);
}
