// Vector types, which are plain structs with an alignment, and `dim3`.
#pragma once

#ifdef __HIP__
// HIP's vectors align to their whole size, have constructors, and do arithmetic by element.
#define __BG_VECTOR_ALIGN(bytes) alignas(bytes)
#define __BG_VECTOR_METHODS(V, T, lanes, params, each, same) \
  using __bg_element = T;                                    \
  static constexpr int __bg_lanes = lanes;                   \
  V() = default;                                             \
  __BG_BOTH constexpr V params : __BG_UNWRAP each {}         \
  template <class U, class = __bg_of_numbers<void, U>>       \
  __BG_BOTH constexpr explicit V(U x) : __BG_UNWRAP same {}
#define __BG_UNWRAP(...) __VA_ARGS__
#else
#define __BG_VECTOR_ALIGN(bytes) alignas((bytes) < 16 ? (bytes) : 16)
#define __BG_VECTOR_METHODS(...)
#endif

#define __BG_VECTORS(name, T)                                                                   \
  struct name##1 {                                                                              \
    T x;                                                                                        \
    __BG_VECTOR_METHODS(name##1, T, 1, (T x), (x(x)), (x(x)))                                   \
  };                                                                                            \
  struct __BG_VECTOR_ALIGN(2 * sizeof(T)) name##2 {                                             \
    T x, y;                                                                                     \
    __BG_VECTOR_METHODS(name##2, T, 2, (T x, T y), (x(x), y(y)), (x(x), y(x)))                  \
  };                                                                                            \
  struct name##3 {                                                                              \
    T x, y, z;                                                                                  \
    __BG_VECTOR_METHODS(name##3, T, 3, (T x, T y, T z), (x(x), y(y), z(z)), (x(x), y(x), z(x))) \
  };                                                                                            \
  struct __BG_VECTOR_ALIGN(4 * sizeof(T)) name##4 {                                             \
    T x, y, z, w;                                                                               \
    __BG_VECTOR_METHODS(name##4, T, 4, (T x, T y, T z, T w), (x(x), y(y), z(z), w(w)),          \
                        (x(x), y(x), z(x), w(x)))                                               \
  };                                                                                            \
  __BG_BOTH constexpr name##1 make_##name##1(T x) { return {x}; }                               \
  __BG_BOTH constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                       \
  __BG_BOTH constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }               \
  __BG_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__BG_VECTORS(char, signed char) __BG_VECTORS(uchar, unsigned char)
__BG_VECTORS(short, short) __BG_VECTORS(ushort, unsigned short)
__BG_VECTORS(int, int) __BG_VECTORS(uint, unsigned)
__BG_VECTORS(long, long) __BG_VECTORS(ulong, unsigned long)
__BG_VECTORS(longlong, long long) __BG_VECTORS(ulonglong, unsigned long long)
__BG_VECTORS(float, float) __BG_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __BG_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __BG_BOTH constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __BG_BOTH constexpr operator uint3() const { return {x, y, z}; }
};

#ifdef __HIP__
template <class V> using __bg_element = typename V::__bg_element;

// One statement for each member of `a`.
#define __BG_EACH_LANE(before, between)                  \
  before a.x between.x;                                  \
  if constexpr (V::__bg_lanes > 1) before a.y between.y; \
  if constexpr (V::__bg_lanes > 2) before a.z between.z; \
  if constexpr (V::__bg_lanes > 3) before a.w between.w;

#define __BG_VECTOR_OPERATOR(op)                                                                   \
  template <class V, class = __bg_element<V>> __BG_BOTH V &operator op##=(V &a, const V &b) {      \
    __BG_EACH_LANE(, op##= b)                                                                      \
    return a;                                                                                      \
  }                                                                                                \
  template <class V> __BG_BOTH V &operator op##=(V &a, __bg_element<V> b) { return a op##= V(b); } \
  template <class V, class = __bg_element<V>> __BG_BOTH V operator op(V a, const V &b) {           \
    return a op##= b;                                                                              \
  }                                                                                                \
  template <class V> __BG_BOTH V operator op(V a, __bg_element<V> b) { return a op##= V(b); }      \
  template <class V> __BG_BOTH V operator op(__bg_element<V> a, const V &b) { return V(a) op b; }
__BG_VECTOR_OPERATOR(+) __BG_VECTOR_OPERATOR(-) __BG_VECTOR_OPERATOR(*) __BG_VECTOR_OPERATOR(/)
__BG_VECTOR_OPERATOR(%) __BG_VECTOR_OPERATOR(&) __BG_VECTOR_OPERATOR(|) __BG_VECTOR_OPERATOR(^)
__BG_VECTOR_OPERATOR(<<) __BG_VECTOR_OPERATOR(>>)

template <class V, class = __bg_element<V>> __BG_BOTH V operator-(V a) {
  __BG_EACH_LANE(, = -a)
  return a;
}

template <class V, class = __bg_element<V>> __BG_BOTH bool operator==(const V &a, const V &b) {
  bool equal = true;
  __BG_EACH_LANE(equal &=, == b)
  return equal;
}

template <class V, class = __bg_element<V>> __BG_BOTH bool operator!=(const V &a, const V &b) {
  return !(a == b);
}
#endif
