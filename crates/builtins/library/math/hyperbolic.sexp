;;; Hyperbolic functions from exponentials, and their inverses from `math.log1p`.

;; Above this, 1 is nothing beside a number, whose square may soon overflow.
(constant dwarfs-one 0x1p60)

(each (T BITS) ((f32 i32) (float int))

  ;; eᵃ / 2, which is still finite when eᵃ has just overflowed.
  (function half-exp.T ((a T)) -> T
    (let ((a (at-most.T a exp-limit.T))
          (shifted (exp-shifted.T a)))
      (scale.T (+ 1 (expm1-of-rest.T a shifted)) (- (bitcast BITS shifted) 1))))

  (function math.cosh.T ((x T)) -> T
    (let ((half (half-exp.T (math.fabs x))))
      (+ half (/ 0.25 half))))

  (function math.sinh.T ((x T)) -> T
    (let ((a (math.fabs x))
          (z (* a a))
          (near-zero (math.fma (* a z) (sinh-polynomial.T z) a))
          (half (half-exp.T a)))
      (math.copysign (select (< a 1) near-zero (- half (/ 0.25 half))) x)))

  ;; m / (m + 2), where m = e²ᵃ - 1. By a = 20 that rounds to 1.
  (function math.tanh.T ((x T)) -> T
    (let ((twice (at-most.T (* 2 (math.fabs x)) 40))
          (shifted (exp-shifted.T twice))
          (power (exp-power.T shifted))
          (m (math.fma power (expm1-of-rest.T twice shifted) (- power 1))))
      (math.copysign (/ m (+ m 2)) x)))

  ;; log(1 + a + excess), where the excess tends to a.
  (function log1p-of-sum.T ((a T) (excess T)) -> T
    (let ((huge (> a dwarfs-one)))
      (+ (math.log1p (select huge a (+ a excess))) (select huge ln2-high.T 0))))

  (function math.asinh.T ((x T)) -> T
    (let ((a (math.fabs x)))
      (math.copysign (log1p-of-sum.T a (/ (* a a) (+ 1 (math.sqrt (math.fma a a 1))))) x)))

  (function math.acosh.T ((x T)) -> T
    (select (< x 1) nan (log1p-of-sum.T (- x 1) (math.sqrt (math.fma x x -1)))))

  (function math.atanh.T ((x T)) -> T
    (let ((a (math.fabs x)))
      (math.copysign (* 0.5 (math.log1p (/ (* 2 a) (- 1 a)))) x))))
