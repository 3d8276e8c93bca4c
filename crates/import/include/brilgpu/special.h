// The error function's relatives, which no opcode gives, and the Bessel functions.
#pragma once

// The x >= 0 whose `erf` is `p` and whose `erfc` is `q`. The smaller of the two has more digits,
// so it is the one that is matched. The estimate, Winitzki's in the tail, has a digit or two, and
// each of Halley's steps nearly triples them. A denormal `q` gives only about seven digits.
__device__ inline __attribute__((nodebug)) double __bg_invert_erf(double p, double q) {
  const double half_root_pi = 0.88622692545275801365, a = 0.147;
  if (q == 0) return __builtin_inf();
  double logarithm = p < 0.5 ? log1p(-p * p) : log(q * (2 - q));
  double middle = 2 / (3.14159265358979323846 * a) + logarithm / 2;
  double x = p < 0.5 ? p * half_root_pi : sqrt(sqrt(middle * middle - logarithm / a) - middle);
  for (int step = 0; step < 4; step++) {
    // In two factors, because the whole overflows when `q` is a denormal.
    double growth = exp(x * x / 2);
    double newton = (p < 0.5 ? erf(x) - p : q - erfc(x)) * growth * growth * half_root_pi;
    x -= newton / (1 + x * newton);
  }
  return x;
}

__BG_DEVICE double erfinv(double p) { return copysign(__bg_invert_erf(fabs(p), 1 - fabs(p)), p); }

__BG_DEVICE double erfcinv(double q) {
  return copysign(__bg_invert_erf(fabs(1 - q), q < 1 ? q : 2 - q), 1 - q);
}

__BG_DEVICE double normcdfinv(double p) { return 0 - 1.41421356237309504880 * erfcinv(2 * p); }

__BG_DEVICE double normcdf(double x) {
  // In the tail, `erfc` magnifies what rounding takes from its argument, so that is put back.
  const double high = -0.70710678118654757, low = 4.8336466567264567e-17;
  double t = x * high, lost = fma(x, high, -t) + x * low;
  return erfc(t) / 2 * (t > 1 && t < 30 ? 1 - 2 * t * lost : 1);
}

#define __BG_THROUGH_DOUBLE(name)                                \
  __BG_DEVICE float name##f(float x) { return name((double)x); } \
  __BG_DEVICE float name(float x) { return name((double)x); }
__BG_THROUGH_DOUBLE(erfinv) __BG_THROUGH_DOUBLE(erfcinv)
__BG_THROUGH_DOUBLE(normcdf) __BG_THROUGH_DOUBLE(normcdfinv)

// Nothing defines these, so a kernel that calls one is refused, and the file's others run.
#define __BG_ORDER_X(T) (int n, T x)
__BG_UNARY(j0) __BG_UNARY(j1) __BG_MATHS(jn, __BG_T, __BG_ORDER_X, (n, x))
__BG_UNARY(y0) __BG_UNARY(y1) __BG_MATHS(yn, __BG_T, __BG_ORDER_X, (n, x))
__BG_UNARY(cyl_bessel_i0) __BG_UNARY(cyl_bessel_i1) __BG_UNARY(erfcx)
