;;; Float opcodes that need only a few comparisons or roundings.

(constant degrees-per-radian 57.295779513082320877)
(constant radians-per-degree 0.017453292519943295769)

;; BITS is the integer type of the same width, and WIDE the type that formulas are computed in.
(each (T     BITS WIDE  LEAST     LEAST-NORMAL BELOW-ONE)
     ((f16   i16  f32   0x1p-24   0x1p-14      0x1.ffcp-1)
      (bf16  i16  f32   0x1p-133  0x1p-126     0x1.fep-1)
      (f32   i32  f32   0x1p-149  0x1p-126     0x1.fffffep-1)
      (float int  float 0x1p-1074 0x1p-1022    0x1.fffffffffffffp-1))

  (function math.isnan.T ((x T)) -> bool (!= x x))
  (function math.isinf.T ((x T)) -> bool (= (math.fabs x) inf))
  (function math.isfinite.T ((x T)) -> bool (< (math.fabs x) inf))
  (function math.signbit.T ((x T)) -> bool (< (bitcast BITS x) 0))

  (function math.isnormal.T ((x T)) -> bool
    (select (math.isfinite x) (>= (math.fabs x) LEAST-NORMAL) false))

  ;; Adding a half first would round the float just below a half up to 1.
  (function math.round.T ((x T)) -> T
    (let ((whole (math.trunc x)))
      (select (>= (math.fabs (- x whole)) 0.5) (+ whole (math.copysign 1 x)) whole)))

  (function math.sign.T ((x T)) -> T
    (select (math.isnan x) 0 (select (= x 0) x (math.copysign 1 x))))

  (function math.clamp.T ((x T) (low T) (high T)) -> T (math.fmin (math.fmax x low) high))
  (function math.step.T ((edge T) (x T)) -> T (select (< x edge) 0 1))
  (function math.fdim.T ((x T) (y T)) -> T (select (<= x y) 0 (- x y)))

  (function math.mix.T ((x T) (y T) (a T)) -> T
    (T (+ (WIDE x) (* (- (WIDE y) (WIDE x)) (WIDE a)))))

  (function math.smoothstep.T ((low T) (high T) (x T)) -> T
    (let ((t (math.clamp (/ (- (WIDE x) (WIDE low)) (- (WIDE high) (WIDE low))) 0 1)))
      (T (* t t (math.fma -2 t 3)))))

  (function math.degrees.T ((x T)) -> T (T (* (WIDE x) degrees-per-radian)))
  (function math.radians.T ((x T)) -> T (T (* (WIDE x) radians-per-degree)))

  (each (NAME BEATS TIE) ((maxmag > math.fmax) (minmag < math.fmin))
    (function math.NAME.T ((x T) (y T)) -> T
      (let ((a (math.fabs x)) (b (math.fabs y)))
        (select (BEATS a b) x (select (BEATS b a) y (TIE x y))))))

  ;; Floats of one sign are ordered by magnitude as their bits are.
  (function math.nextafter.T ((x T) (y T)) -> T
    (let ((outward (= (< x y) (> x 0)))
          (neighbour (bitcast T (+ (bitcast BITS x) (select outward 1 -1))))
          (next (select (= x 0) (math.copysign LEAST y) neighbour))
          (ordered (select (math.isnan x) false (= y y))))
      (select ordered (select (= x y) y next) (+ x y))))

  ;; Just below zero the difference rounds to 1, which is out of range.
  (function math.fract.T ((x T) (whole (ptr T))) -> T
    (let ((floor (math.floor x))
          (difference (- x floor))
          (exact (select (= x 0) true (math.isinf x))))
      (set! (at whole) floor)
      (select exact (math.copysign 0 x) (select (= difference 1) BELOW-ONE difference))))

  (function math.modf.T ((x T) (whole (ptr T))) -> T
    (let ((truncated (math.trunc x)))
      (set! (at whole) truncated)
      (math.copysign (select (math.isinf x) 0 (- x truncated)) x))))
