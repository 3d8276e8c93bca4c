;;; Powers and roots.
;;;
;;; aʸ = 2^(y log2 a). The product magnifies the logarithm's error up to a thousandfold, so that
;;; is kept as a sum of two floats. With a = 2ⁿ (1 + s) / (1 - s), it is n + c s + c s³/3 + ...

;; `log2-head` adds to `linear` the further terms that need two floats, and `log2-tail` is what
;; the two leave of the series. An f32 has no such term; a float has the cubic.
(function log2-head.f32 ((s f32) (linear f32)) -> f32 linear)

(function log2-tail.f32 ((s f32) (linear f32) (head f32)) -> f32
  (let ((z (* s s)))
    (* s (math.fma z (log2-ratio-polynomial.f32 z) log2-slope-low.f32))))

(function log2-head.float ((s float) (linear float)) -> float
  (math.fma (* s s s) log2-cubic-high.float linear))

(function log2-tail.float ((s float) (linear float) (head float)) -> float
  (let ((z (* s s))
        (cube (* z s))
        (cube-low (math.fma (math.fma s s (- z)) s (math.fma z s (- cube))))
        (tail (math.fma cube log2-cubic-high.float (- linear head)))
        (tail (math.fma cube-low log2-cubic-high.float tail))
        (tail (math.fma s log2-slope-low.float tail)))
    (math.fma cube (math.fma z (log2-ratio-polynomial.float z) log2-cubic-low.float) tail)))

;; Between 1/LARGE and LARGE a square is safe, and a factor of RESCALE brings any float there.
(each (T LARGE RESCALE) ((f32 0x1p50 0x1p90) (float 0x1p400 0x1p600))

  ;; `a` to the `y + y-low`. It is NaN for a negative `a`, and for 0⁰, ∞⁰ and 1^∞.
  (function power.T ((a T) (y T) (y-low T)) -> T
    (let ((parts (log-parts.T a))
          (n (log-exponent.T parts))
          (f (log-fraction.T parts))
          (inverse (/ 1 (+ 2 f)))
          (s (* f inverse))
          (s-low (* (math.fma (- s) f (math.fma -2 s f)) inverse))
          (linear (math.fma s log2-slope-high.T n))
          (linear-low (math.fma s log2-slope-high.T (- n linear)))
          (slope (math.fma (* s s) log2-slope-high.T log2-slope-high.T))
          (head (log2-head.T s linear))
          (tail (+ (math.fma s-low slope linear-low) (log2-tail.T s linear head)))
          (sum (+ head tail))
          (log-low (+ (- head sum) tail))
          (log (log-with-edges.T a sum))
          (product (* y log))
          (shifted (+ (confine.T product (- exp2-limit.T) exp2-limit.T) exp-shift.T))
          (r (math.fma y log (- exp-shift.T shifted)))
          (r (math.fma y-low log (math.fma y log-low r))))
      (exp2-of-parts.T shifted (select (> (math.fabs product) exp2-limit.T) 0 r))))

  (function math.powr.T ((x T) (y T)) -> T (power.T x y 0))

  (function math.pow.T ((x T) (y T)) -> T
    (let ((a (math.fabs x))
          (magnitude (select (either (= y 0) (= a 1)) 1 (power.T a y 0)))
          (complex (both (both (< x 0) (< a inf)) (!= y (math.trunc y)))))
      (select complex nan (select (is-odd.T y) (math.copysign magnitude x) magnitude))))

  ;; An f32 cannot hold every `n`, but it holds the top 24 bits and the other 8 apart.
  (function math.pown.T ((x T) (n i32)) -> T
    (let ((y (T n))
          (y-low (+ (- (T (and n -256)) y) (T (and n 255))))
          (magnitude (select (= n 0) 1 (power.T (math.fabs x) y y-low))))
      (select (= (and n 1) 1) (math.copysign magnitude x) magnitude)))

  (function math.rootn.T ((x T) (n i32)) -> T
    (let ((y (/ 1 (T n)))
          (magnitude (power.T (math.fabs x) y (* y (math.fma (- y) (T n) 1)))))
      (select (= (and n 1) 1)
              (math.copysign magnitude x)
              (select (either (= n 0) (< x 0)) nan magnitude))))

  (function math.rsqrt.T ((x T)) -> T (/ 1 (math.sqrt x)))

  ;; The guess has more than half of the bits, so one step of Newton's method gives the rest.
  (function math.cbrt.T ((x T)) -> T
    (let ((a (math.fabs x))
          (guess (math.exp2 (* (math.log2 a) (/ 1.0 3))))
          (root (math.fma (- (/ a (* guess guess)) guess) (/ 1.0 3) guess)))
      (select (has-exponent.T x) (math.copysign root x) x)))

  (function math.hypot.T ((x T) (y T)) -> T
    (let ((larger (math.fmax (math.fabs x) (math.fabs y)))
          (huge (> larger LARGE))
          (tiny (< larger (/ 1 LARGE)))
          (factor T (select huge (/ 1 RESCALE) (select tiny RESCALE 1)))
          (undo T (select huge RESCALE (select tiny (/ 1 RESCALE) 1)))
          (x (* x factor))
          (y (* y factor)))
      (select (= larger inf) inf (* (math.sqrt (math.fma x x (* y y))) undo)))))
