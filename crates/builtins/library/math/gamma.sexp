;;; The gamma function and its logarithm.
;;;
;;; Near zero, Γ(x + 1) = x Γ(x) leads to Γ(2 + f), with f within a half of zero. Further out there
;;; is Stirling's formula, and for x = -a the reflection Γ(x) = π / (a sin(πx) Γ(a)).

(constant stirling-from 8)

;; By LIMIT, Γ has overflowed on one side and underflowed on the other.
(each (T LIMIT) ((f32 45) (float 200))

  ;; Γ(x) / Γ(2 + f) from 1.5 up, and its inverse below. The loop is the same for every item.
  (function gamma-steps.T ((x T)) -> T
    (let ((above (>= x 1.5))
          (count (math.fabs (- (math.rint x) 2)))
          (factor (select above (- x 1) x))
          (product T 1))
      (for (step 0 (the i32 (+ stirling-from 2)))
        (*= product (select (< (T step) count) factor 1))
        (+= factor (select above -1 1)))
      product))

  (function is-gamma-pole.T ((x T)) -> bool (both (<= x 0) (= x (math.floor x))))

  ;; The power in Stirling's formula overflows before Γ does, so its root is applied twice.
  (function math.tgamma.T ((x T)) -> T
    (let ((steps (gamma-steps.T x))
          (f (- x (math.rint x)))
          (centre (math.fma f (gamma-polynomial.T f) 1))
          (near (select (>= x 1.5) (* centre steps) (/ centre steps)))
          (a (at-most.T (math.fabs x) LIMIT))
          (root (math.powr a (math.fma a 0.5 -0.25)))
          (others (* root (math.exp (- a)) (stirling-polynomial.T (/ 1 a))))
          (far (select (< x 0) (/ pi (* a (math.sinpi x) others) root) (* others root))))
      (select (both (is-gamma-pole.T x) (!= x 0)) nan (select (< a stirling-from) near far))))

  (function math.lgamma.T ((x T)) -> T
    (let ((steps (math.log (math.fabs (gamma-steps.T x))))
          (f (- x (math.rint x)))
          (near (math.fma f (log-gamma-polynomial.T f) (select (>= x 1.5) steps (- steps))))
          (a (math.fabs x))
          (stirling (math.fma (- a 0.5) (- (math.log a) 1) (log-stirling-polynomial.T (/ 1 a))))
          (reflected (- (math.log (/ pi (math.fabs (* a (math.sinpi x))))) stirling))
          (far (select (< x 0) reflected stirling)))
      (select (is-gamma-pole.T x) inf (select (< a stirling-from) near far))))

  (function math.lgamma_r.T ((x T) (sign (ptr i32))) -> T
    (let ((negative (both (< x 0) (is-odd.T (math.floor x)))))
      (set! (at sign) (select (is-gamma-pole.T x) 0 (select negative -1 1)))
      (math.lgamma x))))
