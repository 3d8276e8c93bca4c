#include "../support/check.h"
#include <cmath>

__global__ void rounding() {
  float one = hide(1.0f), tiny = 0x1p-30f, above = 0x1.000002p0f, below = 0x1.fffffep-1f;
  CHECK(__fadd_rn(one, tiny) == 1 && __fadd_ru(one, tiny) == above && __fadd_rd(one, tiny) == 1);
  CHECK(__fsub_rz(one, tiny) == below && __fsub_ru(one, tiny) == 1);
  CHECK(__fdiv_rd(one, 3) == 0x1.555554p-2f && __frcp_ru(3 * one) == 0x1.555556p-2f);
  CHECK(__fsqrt_rd(2 * one) == 0x1.6a09e6p0f && __fsqrt_ru(2 * one) == 0x1.6a09e8p0f);
  CHECK(__fmaf_ru(one, 1, tiny) == above && __dadd_ru(one, 0x1p-60) == 1 + 0x1p-52);
  CHECK(__frsqrt_rn(4 * one) == 0.5f);

  // Fused, this would keep the product's last term of 2^-46.
  CHECK(__fadd_rn(__fmul_rn(hide(above), above), -0x1.000004p0f) == 0);

  float x = hide(-2.5f), nan = hide(NAN);
  CHECK(__float2int_rn(x) == -2 && __float2int_rz(x) == -2);
  CHECK(__float2int_rd(x) == -3 && __float2int_ru(x) == -2 && __double2ll_rd(x) == -3);
  CHECK(__float2uint_rn(x) == 0 && __float2int_rn(x * 1e30f) == INT_MIN);
  CHECK(__float2int_rz(nan) == 0 && __double2int_rz(nan) == INT_MIN);
  CHECK(__int2float_ru(hide(0x1000001)) == 0x1000002 && __uint2float_rz(hide(~0u)) == 0xffffff00u);
  CHECK(__double2float_rd(hide(-1 - 0x1p-40)) == -above);
  CHECK(__saturatef(x) == 0 && __saturatef(-x) == 1 && __saturatef(nan) == 0);
  CHECK(__float_as_uint(one) == 0x3f800000 && __double2hiint(x) == (int)0xc0040000);
  CHECK(__hiloint2double(hide(0x3ff00000), 1) == 1 + 0x1p-52 && __double2loint(1 + 0x1p-52) == 1);
  CHECK(__nvvm_add_rn_ftz_f(hide(0x1p-127f), 0x1p-126f) == 0x1p-126f);
}

__device__ bool near(double found, double wanted) {
  return fabs(found - wanted) < 2e-6 * fabs(wanted);
}

template <class T> __device__ void check_maths() {
  T half = hide<T>(0.5), two = hide<T>(2), whole, sine, cosine;
  int n;
  CHECK(near(sin(half), 0.479425539) && near(std::cos(half), 0.877582562));
  CHECK(near(tan(half), 0.546302490) && near(asin(half), M_PI / 6) && near(acos(half), M_PI / 3));
  CHECK(near(atan(two), 1.107148718) && near(atan2(-two, -two), -0.75 * M_PI));
  CHECK(near(sinh(half), 0.521095305) && near(cosh(half), 1.127625965));
  CHECK(near(tanh(half), 0.462117157) && near(atanh(half), 0.549306144));
  CHECK(near(asinh(two), 1.443635475) && near(acosh(two), 1.316957897));
  CHECK(near(exp(two), M_E * M_E) && near(exp2(half), M_SQRT2) && near(exp10(two), 100));
  CHECK(near(log(two), M_LN2) && near(log2(half), -1) && near(log10(two), M_LN2 / M_LN10));
  CHECK(near(expm1(half), 0.648721271) && near(log1p(-half), -M_LN2));
  CHECK(near(sqrt(two), M_SQRT2) && near(rsqrt(two), M_SQRT1_2));
  CHECK(near(cbrt(-4 * two), -2) && near(rcbrt(4 * two), 0.5));
  CHECK(near(pow(two, half), M_SQRT2) && pow(-two, 3) == -8 && near(std::pow(two, 3.0), 8));
  CHECK(near(hypot(3 * two, 4 * two), 10) && near(rhypot(3 * two, 4 * two), 0.1));
  CHECK(near(erf(half), 0.520499878) && near(erfc(half), 0.479500122));
  CHECK(near(tgamma(half), 1.772453851) && near(lgamma(two + 1), M_LN2));
  CHECK(sinpi(half) == 1 && cospi(two) == 1);

  T tie = two + half;
  CHECK(floor(-tie) == -3 && ceil(-tie) == -2 && trunc(tie) == 2 && round(tie) == 3);
  CHECK(rint(tie) == 2 && nearbyint(tie) == 2 && llrint(tie) == 2 && std::lround(-tie) == -3);
  CHECK(fmod(tie + 1, two) == 1.5 && remainder(tie + 1, two) == -0.5);
  CHECK(remquo(tie + 1, two, &n) == -0.5 && n == 2);
  CHECK(modf(tie, &whole) == 0.5 && whole == 2 && frexp(tie, &n) == 0.625 && n == 2);
  CHECK(ldexp(tie, 2) == 10 && scalbn(tie, 1) == 5 && logb(tie) == 1 && ilogb(tie) == 1);
  CHECK(fdim(two, half) == 1.5 && copysign(two, -half) == -2 && std::abs(-tie) == 2.5);
  CHECK(fma(two, two, half) == 4.5 && nextafter(two, tie) > 2);
  sincos(half, &sine, &cosine);
  CHECK(near(sine, 0.479425539) && near(cosine, 0.877582562));
  sincospi(half, &sine, &cosine);
  CHECK(sine == 1 && cosine == 0);

  T nan = hide<T>(NAN), zero = hide<T>(0);
  CHECK(isnan(nan) && std::isinf(1 / zero) && !isfinite(nan) && signbit(-zero) && !signbit(zero));
  CHECK(fmin(nan, two) == 2 && fmax(two, nan) == 2 && max(nan, two) == 2 && ilogb(nan) == INT_MIN);
}

__global__ void maths() {
  check_maths<float>();
  check_maths<double>();
  float half = hide(0.5f);
  CHECK(near(sqrt(hide(2)), M_SQRT2) && near(norm3df(4 * half, 3, 6), 7));
  CHECK(near(erfinvf(-half), -0.476936276) && near(erfinv(hide(1e-30)), 8.86226925e-31));
  CHECK(near(normcdfinv(hide(0.975)), 1.959963985) && near(normcdfinv(hide(1e-300)), -37.04709630));
  CHECK(isinf(erfinv(2 * half)) && isnan(erfinv(3 * half)) && erfcinv(2 * half) == 0);
  CHECK(near(normcdff(half), 0.691462461) && near(__fdividef(half, 4), 0.125));
  CHECK(near(__sinf(half), 0.479425539) && near(__cosf(half), 0.877582562));
  CHECK(near(__expf(half), 1.648721271) && near(__logf(half), -M_LN2));
  CHECK(near(__powf(half, 2), 0.25));
  CHECK(near(__tanf(half), 0.546302490) && near(__exp10f(half), 3.162277660));
  CHECK(near(__log2f(half), -1) && near(__log10f(half), -M_LN2 / M_LN10));
}
