// Integer and float intrinsics, and casts. Most are libdevice's functions under another name.
#pragma once

#define __BG_NV(name) __asm__("__nv_" #name)

__device__ int __popc(unsigned) __BG_NV(popc);
__device__ int __popcll(unsigned long long) __BG_NV(popcll);
__device__ int __clz(int) __BG_NV(clz);
__device__ int __clzll(long long) __BG_NV(clzll);
__device__ int __ffs(int) __BG_NV(ffs);
__device__ int __ffsll(long long) __BG_NV(ffsll);
__device__ unsigned __brev(unsigned) __BG_NV(brev);
__device__ unsigned long long __brevll(unsigned long long) __BG_NV(brevll);
__device__ unsigned __byte_perm(unsigned, unsigned, unsigned) __BG_NV(byte_perm);

__device__ int __mul24(int, int) __BG_NV(mul24);
__device__ unsigned __umul24(unsigned, unsigned) __BG_NV(umul24);
__device__ int __mulhi(int, int) __BG_NV(mulhi);
__device__ unsigned __umulhi(unsigned, unsigned) __BG_NV(umulhi);
__device__ long long __mul64hi(long long, long long) __BG_NV(mul64hi);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long) __BG_NV(umul64hi);
__device__ int __hadd(int, int) __BG_NV(hadd);
__device__ int __rhadd(int, int) __BG_NV(rhadd);
__device__ unsigned __uhadd(unsigned, unsigned) __BG_NV(uhadd);
__device__ unsigned __urhadd(unsigned, unsigned) __BG_NV(urhadd);
__device__ unsigned __sad(int, int, unsigned) __BG_NV(sad);
__device__ unsigned __usad(unsigned, unsigned, unsigned) __BG_NV(usad);

// The `c` forms stop the count at 32, and the others wrap it.
__BG_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned count) {
  return ((unsigned long long)high << 32 | low) >> min(count, 32u);
}
__BG_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned count) {
  return __funnelshift_rc(low, high, 32 - min(count, 32u));
}
__BG_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned count) {
  return __funnelshift_rc(low, high, count % 32);
}
__BG_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) {
  return __funnelshift_lc(low, high, count % 32);
}

#define __BG_DOTS(T, signs, Bytes)                                                 \
  __device__ T __dp4a(T, T, T) __BG_NVVM("idp4a." signs);                          \
  __device__ T __bg_dp2a(T, T, bool, T) __BG_NVVM("idp2a." signs);                 \
  __BG_DEVICE T __dp2a_lo(T x, T y, T sum) { return __bg_dp2a(x, y, false, sum); } \
  __BG_DEVICE T __dp2a_hi(T x, T y, T sum) { return __bg_dp2a(x, y, true, sum); }  \
  __BG_DEVICE T __dp4a(Bytes x, Bytes y, T sum) {                                  \
    return __dp4a(__builtin_bit_cast(T, x), __builtin_bit_cast(T, y), sum);        \
  }
__BG_DOTS(int, "s.s", char4)
__BG_DOTS(unsigned, "u.u", uchar4)

__BG_DEVICE float __sinf(float x) { return __nv_fast_sinf(x); }
__BG_DEVICE float __cosf(float x) { return __nv_fast_cosf(x); }
__BG_DEVICE float __tanf(float x) { return __nv_fast_tanf(x); }
__BG_DEVICE float __expf(float x) { return __nv_fast_expf(x); }
__BG_DEVICE float __exp10f(float x) { return __nv_fast_exp10f(x); }
__BG_DEVICE float __logf(float x) { return __nv_fast_logf(x); }
__BG_DEVICE float __log2f(float x) { return __nv_fast_log2f(x); }
__BG_DEVICE float __log10f(float x) { return __nv_fast_log10f(x); }
__BG_DEVICE float __powf(float x, float y) { return __nv_fast_powf(x, y); }
__BG_DEVICE float __fdividef(float x, float y) { return __nv_fast_fdividef(x, y); }
__BG_DEVICE void __sincosf(float x, float *sine, float *cosine) {
  __nv_fast_sincosf(x, sine, cosine);
}
__device__ float __saturatef(float) __BG_NV(saturatef);
__device__ float __frsqrt_rn(float) __BG_NV(frsqrt_rn);

// `name_rn`, `_rz`, `_ru` and `_rd`. None is ever fused with another operation.
#define __BG_ROUNDED(R, name, params)                   \
  __device__ R __##name##_rn params __BG_NV(name##_rn); \
  __device__ R __##name##_rz params __BG_NV(name##_rz); \
  __device__ R __##name##_ru params __BG_NV(name##_ru); \
  __device__ R __##name##_rd params __BG_NV(name##_rd);

#define __BG_ROUNDED_ARITHMETIC(T, t)                                                 \
  __BG_ROUNDED(T, t##add, (T, T)) __BG_ROUNDED(T, t##sub, (T, T))                     \
  __BG_ROUNDED(T, t##mul, (T, T)) __BG_ROUNDED(T, t##div, (T, T))                     \
  __BG_ROUNDED(T, t##rcp, (T)) __BG_ROUNDED(T, t##sqrt, (T))                          \
  __BG_ROUNDED(int, T##2int, (T)) __BG_ROUNDED(unsigned, T##2uint, (T))               \
  __BG_ROUNDED(long long, T##2ll, (T)) __BG_ROUNDED(unsigned long long, T##2ull, (T)) \
  __BG_ROUNDED(T, int2##T, (int)) __BG_ROUNDED(T, uint2##T, (unsigned))               \
  __BG_ROUNDED(T, ll2##T, (long long)) __BG_ROUNDED(T, ull2##T, (unsigned long long))
__BG_ROUNDED_ARITHMETIC(float, f)
__BG_ROUNDED_ARITHMETIC(double, d)
__BG_ROUNDED(float, fmaf, (float, float, float))
__BG_ROUNDED(double, fma, (double, double, double))
__BG_ROUNDED(float, double2float, (double))

__device__ int __float_as_int(float) __BG_NV(float_as_int);
__device__ unsigned __float_as_uint(float) __BG_NV(float_as_uint);
__device__ float __int_as_float(int) __BG_NV(int_as_float);
__device__ float __uint_as_float(unsigned) __BG_NV(uint_as_float);
__device__ long long __double_as_longlong(double) __BG_NV(double_as_longlong);
__device__ double __longlong_as_double(long long) __BG_NV(longlong_as_double);
__device__ int __double2hiint(double) __BG_NV(double2hiint);
__device__ int __double2loint(double) __BG_NV(double2loint);
__device__ double __hiloint2double(int, int) __BG_NV(hiloint2double);

// Cache hints change no value.
#define __BG_LOAD(name) template <class T> __BG_DEVICE T name(const T *p) { return *p; }
#define __BG_STORE(name) template <class T> __BG_DEVICE void name(T *p, __bg_same<T> v) { *p = v; }
__BG_LOAD(__ldg) __BG_LOAD(__ldca) __BG_LOAD(__ldcg) __BG_LOAD(__ldcs) __BG_LOAD(__ldlu)
__BG_STORE(__stwb) __BG_STORE(__stcg) __BG_STORE(__stcs) __BG_STORE(__stwt)

#define __BG_IS_IN(name, space)                                                  \
  __device__ bool __bg_is_##space(const void *) __BG_NVVM("isspacep." #space); \
  __BG_DEVICE unsigned name(const void *p) { return __bg_is_##space(p); }
__BG_IS_IN(__isGlobal, global) __BG_IS_IN(__isShared, shared) __BG_IS_IN(__isLocal, local)

// An address within one memory, as inline PTX takes it. Only a shared one differs from the pointer.
__BG_DEVICE size_t __cvta_generic_to_global(const void *p) { return (size_t)p; }
__BG_DEVICE void *__cvta_global_to_generic(size_t address) { return (void *)address; }
using __bg_shared_pointer = __attribute__((address_space(3))) void *;
__BG_DEVICE size_t __cvta_generic_to_shared(const void *p) { return (size_t)(__bg_shared_pointer)p; }
__BG_DEVICE void *__cvta_shared_to_generic(size_t at) { return (void *)(__bg_shared_pointer)at; }
