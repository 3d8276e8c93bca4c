;;; Taking floats apart and scaling them, and the helpers that all the maths shares.

;; `and` and `or` would branch.
(function both ((a bool) (b bool)) -> bool (select a b false))
(function either ((a bool) (b bool)) -> bool (select a true b))

(each (T     BITS WIDTH FRACTION BIAS LEAST-NORMAL ONE-ULP-IS-ONE)
     ((f32   i32  32    23       127  0x1p-126     0x1p23)
      (float int  64    52       1023 0x1p-1022    0x1p52))

  (constant width.T WIDTH)
  (constant fraction-bits.T FRACTION)
  (constant fraction-mask.T (- (<< 1 FRACTION) 1))
  (constant bias.T BIAS)

  ;; Adding this rounds a small number to a whole one, which the sum's low bits then hold.
  (constant rounder.T (* 1.5 ONE-ULP-IS-ONE))

  ;; Unlike `math.fmin` and `math.clamp`, these keep a NaN.
  (function at-most.T ((x T) (high T)) -> T (select (> x high) high x))
  (function confine.T ((x T) (low T) (high T)) -> T (at-most.T (select (< x low) low x) high))

  ;; Negates `x` if the top bit of `sign` is set.
  (function flip.T ((x T) (sign BITS)) -> T
    (bitcast T (xor (bitcast BITS x) (and sign (<< 1 (- WIDTH 1))))))

  (function times-sign.T ((x T) (signed T)) -> T (flip.T x (bitcast BITS signed)))

  (function is-odd.T ((x T)) -> bool
    (let ((half (* x 0.5)))
      (= (math.fabs (- half (math.trunc half))) 0.5)))

  ;; x 2ⁿ, where the low bits of `biased` hold n plus twice the bias. Two factors reach the
  ;; denormals and infinity, and for x near 1 only the second rounds.
  (function scale.T ((x T) (biased BITS)) -> T
    (let ((first (<< (lshr biased 1) FRACTION)))
      (* x (bitcast T first) (bitcast T (- (<< biased FRACTION) first)))))

  ;; The bits of a positive number, as if the exponent could go below zero to hold a denormal.
  (function normal-bits.T ((a T)) -> BITS
    (select (< a LEAST-NORMAL)
            (- (bitcast BITS (* a ONE-ULP-IS-ONE)) (<< FRACTION FRACTION))
            (bitcast BITS a)))

  (function exponent.T ((x T)) -> i32
    (- (i32 (>> (normal-bits.T (math.fabs x)) FRACTION)) BIAS))

  (function has-exponent.T ((x T)) -> bool (both (!= x 0) (math.isfinite x)))

  ;; From 0.5 to below 1 in magnitude. Zeros, infinities and NaN stay as they are.
  (function significand.T ((x T)) -> T
    (let ((fraction (and (normal-bits.T (math.fabs x)) fraction-mask.T))
          (magnitude (bitcast T (or fraction (<< (- BIAS 1) FRACTION)))))
      (select (has-exponent.T x) (math.copysign magnitude x) x)))

  (function math.frexp.T ((x T) (exponent (ptr i32))) -> T
    (set! (at exponent) (select (has-exponent.T x) (+ (exponent.T x) 1) 0))
    (significand.T x))

  (function math.ldexp.T ((x T) (n i32)) -> T
    (let ((total (+ (exponent.T x) 1 (sclamp n (* -4 BIAS) (* 4 BIAS)))))
      (scale.T (significand.T x) (BITS (sclamp (+ total (* 2 BIAS)) 4 (* 4 BIAS))))))

  (function math.ilogb.T ((x T)) -> i32
    (select (has-exponent.T x) (exponent.T x) (select (= x 0) -0x80000000 0x7fffffff)))

  (function math.logb.T ((x T)) -> T
    (select (has-exponent.T x) (T (exponent.T x)) (select (= x 0) -inf (math.fabs x)))))
