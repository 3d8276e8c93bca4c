// A 16-bit float and a pair of them. This is included once for half and once for bfloat16, with:
//
//   __BG_H, __BG_H2          the two types' names
//   __BG_BITS                Clang's own type for the value
//   __BG_NAME                a function's name, from what comes before and after the type's word
//   __BG_SPLAT               the name of the function that makes a pair of one value
//   __BG_NARROW              the function that converts a float in a rounding mode

struct alignas(2) __BG_H {
  __BG_BITS __value;

  __BG_H() = default;
  template <class T, class = __bg_of_numbers<void, T>>
  __BG_BOTH constexpr __BG_H(T x) : __value((__BG_BITS)x) {}

  __BG_BOTH constexpr operator float() const { return __value; }
};

struct alignas(4) __BG_H2 {
  __BG_H x, y;

  __BG_H2() = default;
  __BG_BOTH constexpr __BG_H2(__BG_H x, __BG_H y) : x(x), y(y) {}
};

// Conversions.
__BG_BOTH float __BG_NAME(__, 2float)(__BG_H h) { return h; }
__BG_BOTH __BG_H __BG_NAME(__float2, )(float x) { return x; }
__BG_BOTH __BG_H __BG_NAME(__double2, )(double x) { return x; }
__BG_BOTH __BG_H __BG_NAME(__float2, _rn)(float x) { return x; }
__BG_DEVICE __BG_H __BG_NAME(__float2, _rz)(float x) { return __BG_NARROW(rtz)(x); }
__BG_DEVICE __BG_H __BG_NAME(__float2, _ru)(float x) { return __BG_NARROW(rtp)(x); }
__BG_DEVICE __BG_H __BG_NAME(__float2, _rd)(float x) { return __BG_NARROW(rtn)(x); }

#define __BG_TO_INTEGERS(mode)                                                                  \
  __BG_DEVICE int __BG_NAME(__, 2int_##mode)(__BG_H h) { return __float2int_##mode(h); }        \
  __BG_DEVICE unsigned __BG_NAME(__, 2uint_##mode)(__BG_H h) { return __float2uint_##mode(h); } \
  __BG_DEVICE long long __BG_NAME(__, 2ll_##mode)(__BG_H h) { return __float2ll_##mode(h); }
__BG_TO_INTEGERS(rn) __BG_TO_INTEGERS(rz) __BG_TO_INTEGERS(ru) __BG_TO_INTEGERS(rd)
__BG_BOTH __BG_H __BG_NAME(__int2, _rn)(int n) { return (double)n; }
__BG_BOTH __BG_H __BG_NAME(__uint2, _rn)(unsigned n) { return (double)n; }
__BG_BOTH __BG_H __BG_NAME(__short2, _rn)(short n) { return (float)n; }
__BG_BOTH __BG_H __BG_NAME(__ushort2, _rn)(unsigned short n) { return (float)n; }

__BG_BOTH short __BG_NAME(__, _as_short)(__BG_H h) { return __builtin_bit_cast(short, h); }
__BG_BOTH uint16_t __BG_NAME(__, _as_ushort)(__BG_H h) { return __builtin_bit_cast(short, h); }
__BG_BOTH __BG_H __BG_NAME(__short_as_, )(short n) { return __builtin_bit_cast(__BG_H, n); }
__BG_BOTH __BG_H __BG_NAME(__ushort_as_, )(uint16_t n) { return __builtin_bit_cast(__BG_H, n); }

// Making pairs and taking them apart.
__BG_BOTH __BG_H2 __BG_NAME(make_, 2)(__BG_H x, __BG_H y) { return {x, y}; }
__BG_BOTH __BG_H2 __BG_NAME(__halves2, 2)(__BG_H x, __BG_H y) { return {x, y}; }
__BG_BOTH __BG_H2 __BG_NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
__BG_BOTH __BG_H2 __BG_NAME(__float2, 2_rn)(float x) { return {x, x}; }
__BG_BOTH __BG_H2 __BG_NAME(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
__BG_BOTH float2 __BG_NAME(__, 22float2)(__BG_H2 v) { return make_float2(v.x, v.y); }
__BG_BOTH __BG_H2 __BG_SPLAT(__BG_H h) { return {h, h}; }
__BG_BOTH float __low2float(__BG_H2 v) { return v.x; }
__BG_BOTH float __high2float(__BG_H2 v) { return v.y; }
__BG_BOTH __BG_H __BG_NAME(__low2, )(__BG_H2 v) { return v.x; }
__BG_BOTH __BG_H __BG_NAME(__high2, )(__BG_H2 v) { return v.y; }
__BG_BOTH __BG_H2 __BG_NAME(__low2, 2)(__BG_H2 v) { return {v.x, v.x}; }
__BG_BOTH __BG_H2 __BG_NAME(__high2, 2)(__BG_H2 v) { return {v.y, v.y}; }
__BG_BOTH __BG_H2 __BG_NAME(__lows2, 2)(__BG_H2 a, __BG_H2 b) { return {a.x, b.x}; }
__BG_BOTH __BG_H2 __BG_NAME(__highs2, 2)(__BG_H2 a, __BG_H2 b) { return {a.y, b.y}; }
__BG_BOTH __BG_H2 __lowhigh2highlow(__BG_H2 v) { return {v.y, v.x}; }

// Each of these defines a function of single values, and another that maps it over pairs.
#define __BG_MAP1(name, pair_name, formula)             \
  __BG_DEVICE __BG_H name(__BG_H a) { return formula; } \
  __BG_DEVICE __BG_H2 pair_name(__BG_H2 a) { return {name(a.x), name(a.y)}; }
#define __BG_MAP2(where, name, pair_name, formula)          \
  where __BG_H name(__BG_H a, __BG_H b) { return formula; } \
  where __BG_H2 pair_name(__BG_H2 a, __BG_H2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __BG_MAP3(name, pair_name, formula)                                 \
  __BG_DEVICE __BG_H name(__BG_H a, __BG_H b, __BG_H c) { return formula; } \
  __BG_DEVICE __BG_H2 pair_name(__BG_H2 a, __BG_H2 b, __BG_H2 c) {          \
    return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                      \
  }

// Arithmetic. A float has over twice the digits, so rounding to it first changes no result.
#define __BG_ARITHMETIC(op, name, pair_name)                                   \
  __BG_MAP2(__BG_BOTH, name, pair_name, (float)a op (float)b)                  \
  __BG_MAP2(__BG_BOTH, name##_rn, pair_name##_rn, name(a, b))                  \
  __BG_MAP2(__BG_DEVICE, name##_sat, pair_name##_sat, __saturatef(name(a, b))) \
  __BG_MAP2(__BG_BOTH, operator op, operator op, name(a, b))                   \
  __BG_BOTH __BG_H &operator op##=(__BG_H &a, __BG_H b) { return a = a op b; } \
  __BG_BOTH __BG_H2 &operator op##=(__BG_H2 &a, __BG_H2 b) { return a = a op b; }
__BG_ARITHMETIC(+, __hadd, __hadd2)
__BG_ARITHMETIC(-, __hsub, __hsub2)
__BG_ARITHMETIC(*, __hmul, __hmul2)
__BG_ARITHMETIC(/, __hdiv, __h2div)

__BG_MAP3(__hfma, __hfma2, __builtin_elementwise_fma(a.__value, b.__value, c.__value))
__BG_MAP3(__hfma_sat, __hfma2_sat, __saturatef(__hfma(a, b, c)))
__BG_MAP2(__BG_BOTH, __hmin, __hmin2, min((float)a, (float)b))
__BG_MAP2(__BG_BOTH, __hmax, __hmax2, max((float)a, (float)b))
__BG_MAP1(__hneg, __hneg2, -(float)a)
__BG_MAP1(operator-, operator-, __hneg(a))
__BG_MAP1(__habs, __habs2, fabsf(a))
__BG_MAP1(hrcp, h2rcp, 1 / (float)a)

#define __BG_IN_FLOAT(name) __BG_MAP1(h##name, h2##name, name##f(a))
__BG_IN_FLOAT(sqrt) __BG_IN_FLOAT(rsqrt) __BG_IN_FLOAT(sin) __BG_IN_FLOAT(cos) __BG_IN_FLOAT(tanh)
__BG_IN_FLOAT(exp) __BG_IN_FLOAT(exp2) __BG_IN_FLOAT(exp10)
__BG_IN_FLOAT(log) __BG_IN_FLOAT(log2) __BG_IN_FLOAT(log10)
__BG_IN_FLOAT(floor) __BG_IN_FLOAT(ceil) __BG_IN_FLOAT(trunc) __BG_IN_FLOAT(rint)

// Comparisons are false on NaN, and true on it with `u`. Of pairs, `__heq2` gives 1 or 0 for each
// half, and `__hbeq2` tells whether both hold.
#define __BG_COMPARISON(name, formula)                                                 \
  __BG_BOTH bool __h##name(__BG_H a, __BG_H b) { float x = a, y = b; return formula; } \
  __BG_BOTH __BG_H2 __h##name##2(__BG_H2 a, __BG_H2 b) {                               \
    return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)};                   \
  }                                                                                    \
  __BG_BOTH bool __hb##name##2(__BG_H2 a, __BG_H2 b) {                                 \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                 \
  }
#define __BG_RELATION(op, name)                                              \
  __BG_BOTH bool operator op(__BG_H a, __BG_H b) { return __h##name(a, b); } \
  __BG_BOTH bool operator op(__BG_H2 a, __BG_H2 b) { return __hb##name##2(a, b); }
__BG_COMPARISON(eq, x == y) __BG_COMPARISON(equ, !(x < y || x > y)) __BG_RELATION(==, eq)
__BG_COMPARISON(ne, x < y || x > y) __BG_COMPARISON(neu, x != y) __BG_RELATION(!=, neu)
__BG_COMPARISON(lt, x < y) __BG_COMPARISON(ltu, !(x >= y)) __BG_RELATION(<, lt)
__BG_COMPARISON(le, x <= y) __BG_COMPARISON(leu, !(x > y)) __BG_RELATION(<=, le)
__BG_COMPARISON(gt, x > y) __BG_COMPARISON(gtu, !(x <= y)) __BG_RELATION(>, gt)
__BG_COMPARISON(ge, x >= y) __BG_COMPARISON(geu, !(x < y)) __BG_RELATION(>=, ge)

__BG_BOTH bool __hisnan(__BG_H h) { return h != h; }
__BG_DEVICE int __hisinf(__BG_H h) { return isinf((float)h) ? (signbit((float)h) ? -1 : 1) : 0; }

// Each half of a pair is added atomically, but not the two together.
__BG_DEVICE __BG_H atomicAdd(__BG_H *p, __BG_H v) {
  return __scoped_atomic_fetch_add(&p->__value, v.__value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
__BG_DEVICE __BG_H2 atomicAdd(__BG_H2 *p, __BG_H2 v) {
  return {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y)};
}

#define __BG_NARROW_SHUFFLE(name, Lane)                                                      \
  __BG_DEVICE __BG_H2 name(__bg_mask mask, __BG_H2 v, Lane lane, int width = warpSize) {     \
    return __builtin_bit_cast(__BG_H2, name(mask, __builtin_bit_cast(int, v), lane, width)); \
  }                                                                                          \
  __BG_DEVICE __BG_H name(__bg_mask mask, __BG_H v, Lane lane, int width = warpSize) {       \
    return name(mask, __BG_H2(v, v), lane, width).x;                                         \
  }
__BG_NARROW_SHUFFLE(__shfl_sync, int) __BG_NARROW_SHUFFLE(__shfl_xor_sync, int)
__BG_NARROW_SHUFFLE(__shfl_up_sync, unsigned) __BG_NARROW_SHUFFLE(__shfl_down_sync, unsigned)

#undef __BG_H
#undef __BG_H2
#undef __BG_BITS
#undef __BG_NAME
#undef __BG_SPLAT
#undef __BG_NARROW
