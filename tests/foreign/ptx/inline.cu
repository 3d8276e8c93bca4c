// Inline PTX, as people write it.
#include <cuda_fp16.h>

#include "../support/check.h"

__device__ int cell = 5;

template <int Table> __device__ unsigned logic(unsigned a, unsigned b, unsigned c) {
  unsigned d;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(d) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return d;
}

// Its registers and label appear once for each call.
__device__ __forceinline__ int sum_to(int n) {
  int sum;
  asm("{\n\t"
      ".reg .pred p; .reg .s32 i;\n\t"
      "mov.s32 i, %1; mov.s32 %0, 0;\n"
      "again:\n\t"
      "add.s32 %0, %0, i; // a comment\n\t"
      "sub.s32 i, i, 1; setp.gt.s32 p, i, 0;\n\t"
      "@p bra again;\n\t"
      "}"
      : "=r"(sum)
      : "r"(n));
  return sum;
}

__global__ void operands() {
  unsigned lane, r = hide(7u);
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  CHECK(lane == threadIdx.x);
  asm("mad.lo.u32 %0, %0, %0, %1;" : "+r"(r) : "r"(3));
  CHECK(r == 52);
  CHECK(logic<0xe8>(hide(0xf0), 0xcc, 0xaa) == 0xe8);
  CHECK(sum_to(hide(4)) + sum_to(lane + 1) == 10 + (lane + 1) * (lane + 2) / 2);

  unsigned short h;
  float f;
  double d;
  long long l;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(hide(1.5f)));
  asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h));
  asm("cvt.f64.f32 %0, %1; add.f64 %0, %0, %2;" : "=d"(d) : "f"(f), "d"(-4.0));
  asm("cvt.rmi.s64.f64 %0, %1;" : "=l"(l) : "d"(d));
  CHECK(h == 0x3e00 && f == 1.5f && d == -2.5 && l == -3);
  unsigned low, high;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(l));
  CHECK(low == -3u && high == -1u);
  // A guard that is false leaves the operand as it came.
  asm("{ .reg .pred %%p; setp.eq.u32 %%p, %1, 0; @%%p mov.u32 %0, 9; }" : "+r"(r) : "r"(lane));
  CHECK(r == (lane ? 52 : 9));

  // The carry passes from one statement to the next.
  unsigned x[3] = {hide(-1u), -1u, lane};
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(x[0]) : "r"(lane));
  asm volatile("addc.cc.u32 %0, %0, 0;" : "+r"(x[1]));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(x[2]));
  CHECK(x[0] == lane - 1 && x[1] == (lane ? 0 : -1u) && x[2] == (lane ? lane + 1 : 0));

  // So does a register that is declared outside braces.
  asm volatile(".reg .u32 kept;");
  asm volatile("mov.u32 kept, %0;" ::"r"(lane));
  asm volatile("add.u32 %0, kept, 1;" : "=r"(r));
  CHECK(r == lane + 1);
  asm volatile("{ .reg .pred odd;");
  asm volatile("setp.eq.u32 odd, %0, 1;" ::"r"(lane & 1));
  asm volatile("selp.u32 %0, 5, 4, odd; }" : "=r"(r));
  CHECK(r == 4 + lane % 2);
}

__global__ void memory() {
  __shared__ __align__(16) int tile[4];
  __align__(8) int own[2] = {1, 2};
  int r, s;
  asm volatile("ld.global.cg.s32 %0, [%1];" : "=r"(r) : "l"(&cell));
  asm volatile("red.release.gpu.global.add.s32 [%0], %1;" ::"l"(&cell), "r"(r) : "memory");
  CHECK(cell == 10);
  asm volatile("st.s32 [%0+4], 8;" ::"l"(own) : "memory");
  asm volatile("" ::: "memory");
  CHECK(own[1] == 8);

  unsigned at = __cvta_generic_to_shared(tile), same;
  asm("{ .reg .u64 p; cvta.to.shared.u64 p, %1; cvt.u32.u64 %0, p; }" : "=r"(same) : "l"(tile));
  CHECK(at == same && __cvta_shared_to_generic(at) == tile);
  CHECK(__isShared(tile) && !__isShared(own) && __isLocal(own) && __isGlobal(&cell));
  asm volatile("st.shared.v2.s32 [%0], {%1, %2};" ::"r"(at), "r"(3), "r"(4) : "memory");
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(at + 8), "l"(&cell), "n"(4));
  asm volatile("cp.async.commit_group;");
  asm volatile("cp.async.wait_group %0;" ::"n"(0) : "memory");
  asm volatile("bar.sync %0;" ::"r"(0) : "memory");
  asm volatile("ld.v2.s32 {%0, %1}, [%2];" : "=r"(r), "=r"(s) : "l"(tile) : "memory");
  CHECK(r == 3 && s == 4 && tile[2] == 10);
}

__global__ void product() {
  __shared__ __align__(16) __half a[16][16], b[16][8];
  int lane = threadIdx.x;
  for (int i = lane; i < 256; i += 32) a[i / 16][i % 16] = __int2half_rn(i % 23 - 11);
  for (int i = lane; i < 128; i += 32) b[i / 8][i % 8] = __int2half_rn(i % 13 - 6);
  __syncwarp();
  unsigned x[4], y[2];
  unsigned a_row = __cvta_generic_to_shared(&a[lane % 16][lane / 16 * 8]);
  unsigned b_row = __cvta_generic_to_shared(b[lane % 16]);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
               : "r"(a_row));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(y[0]), "=r"(y[1])
               : "r"(b_row));
  float d[4] = {0.5f, 0.5f, 0.5f, 0.5f};
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
               "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  for (int i = 0; i < 4; i++) {
    int row = lane / 4 + i / 2 * 8, column = lane % 4 * 2 + i % 2;
    float sum = 0.5f;
    for (int k = 0; k < 16; k++) sum += __half2float(a[row][k]) * __half2float(b[k][column]);
    CHECK(d[i] == sum);
  }
}
