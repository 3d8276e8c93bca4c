;;; The error function and its complement. Each is 1 less the other where that loses little.

;; By LIMIT the complement has underflowed.
(each (T LIMIT) ((f32 11) (float 28))

  (function erf-up-to-one.T ((x T)) -> T (* x (erf-polynomial.T (* x x))))

  ;; The exponential magnifies the rounding of a², so that is put back through its slope.
  (function erfc-from-half.T ((a T)) -> T
    (let ((a (at-most.T a LIMIT))
          (square (* a a))
          (lost (math.fma a a (- square)))
          (factor (/ (erfc-polynomial.T (/ (- a 3) (+ a 3))) (math.fma 2 a 1))))
      (* (math.fma (- lost) factor factor) (math.exp (- square)))))

  (function math.erf.T ((x T)) -> T
    (let ((a (math.fabs x)))
      (select (< a 1) (erf-up-to-one.T x) (math.copysign (- 1 (erfc-from-half.T a)) x))))

  (function math.erfc.T ((x T)) -> T
    (let ((a (math.fabs x))
          (tail (erfc-from-half.T a)))
      (select (< a 0.5) (- 1 (erf-up-to-one.T x)) (select (< x 0) (- 2 tail) tail)))))
