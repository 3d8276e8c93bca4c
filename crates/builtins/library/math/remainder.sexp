;;; Remainders, all exact. While the quotient of magnitudes a / b is below SMALL, a division finds
;;; it to within one, and a fused multiply-add gives what is left without rounding.

(each (T SMALL) ((f32 0x1p22) (float 0x1p51))

  (function small-fmod.T ((a T) (b T)) -> T
    (let ((r (math.fma (- (math.trunc (/ a b))) b a)))
      (select (< r 0) (+ r b) r)))

  ;; Takes multiples of 128 b from `a` until the quotient is small, which keeps its low 7 bits.
  ;; NaN if there is no remainder.
  (function small-dividend.T ((a T) (b T)) -> T
    (let ((a (select (both (< a inf) (> b 0)) a nan)))
      (while (> a (* b SMALL))
        (let ((gap (- (exponent.T a) (exponent.T b) (- fraction-bits.T 2))))
          (set! a (small-fmod.T a (math.ldexp b (smax gap 7))))))
      a))

  (function math.fmod.T ((x T) (y T)) -> T
    (let ((b (math.fabs y))
          (a (small-dividend.T (math.fabs x) b)))
      (math.copysign (select (= b inf) a (small-fmod.T a b)) x)))

  ;; The division may round to a tie that is not one, and `rint` then go the wrong way.
  (function nearest-quotient.T ((a T) (b T)) -> T
    (let ((q (math.rint (/ a b)))
          (r (math.fma (- q) b a)))
      (select (> (* 2 (math.fabs r)) b) (+ q (math.copysign 1 r)) q)))

  (function left-over.T ((a T) (b T) (q T)) -> T (select (= q 0) a (math.fma (- q) b a)))

  (function math.remainder.T ((x T) (y T)) -> T
    (let ((b (math.fabs y))
          (a (small-dividend.T (math.fabs x) b)))
      (times-sign.T (left-over.T a b (nearest-quotient.T a b)) x)))

  (function math.remquo.T ((x T) (y T) (quotient (ptr i32))) -> T
    (let ((b (math.fabs y))
          (a (small-dividend.T (math.fabs x) b))
          (q (nearest-quotient.T a b))
          (low-bits (fptosi.sat i32 (math.fma -128 (math.trunc (* q 0x1p-7)) q))))
      (set! (at quotient) (select (= (math.signbit x) (math.signbit y)) low-bits (- low-bits)))
      (times-sign.T (left-over.T a b q) x))))
