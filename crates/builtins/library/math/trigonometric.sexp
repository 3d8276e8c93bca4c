;;; Sine, cosine and tangent: |x| = q π/2 + r, where r is within about π/4 of zero.
;;; Only the two low bits of the `quadrant` q mean anything.

;; Below FAR, three floats hold enough of π/2 (Cody and Waite's reduction).
(each (T BITS FAR) ((f32 i32 0x1p17) (float int 0x1p40))

  (function sin-of-parts.T ((quadrant BITS) (r T)) -> T
    (let ((z (* r r))
          (sine (math.fma (* r z) (sin-polynomial.T z) r))
          (cosine (math.fma z (cos-polynomial.T z) 1)))
      (flip.T (select (= (and quadrant 1) 0) sine cosine) (<< quadrant (- width.T 2)))))

  (function tan-of-parts.T ((quadrant BITS) (r T)) -> T
    (let ((z (* r r))
          (tangent (math.fma (* r z) (tan-polynomial.T z) r)))
      (select (= (and quadrant 1) 0) tangent (/ -1 tangent))))

  (function near-shifted.T ((a T)) -> T (math.fma a (* 2 one-over-pi) rounder.T))

  (function near-rest.T ((a T) (shifted T)) -> T
    (let ((q (- shifted rounder.T))
          (r (math.fma q (- half-pi-high.T) a))
          (r (math.fma q (- half-pi-low.T) r)))
      (math.fma q (- half-pi-lowest.T) r)))

  ;; `fast` is the same without the huge angles.
  (each (NAME RESULT)
       ((sin (times-sign.T (sin-of-parts.T quadrant r) x))
        (cos (sin-of-parts.T (+ quadrant 1) r))
        (tan (times-sign.T (tan-of-parts.T quadrant r) x)))

    (function finish.NAME.T ((x T) (quadrant BITS) (r T)) -> T RESULT)

    (function fast.NAME.T ((x T)) -> T
      (let ((a (math.fabs x))
            (shifted (near-shifted.T a)))
        (finish.NAME.T x (bitcast BITS shifted) (near-rest.T a shifted)))))

  (each (NAME PARAMETERS RESULT)
       ((sin ((x T)) (finish.sin.T x quadrant r))
        (cos ((x T)) (finish.cos.T x quadrant r))
        (tan ((x T)) (finish.tan.T x quadrant r))
        (sincos ((x T) (cosine (ptr T)))
                (begin (set! (at cosine) (finish.cos.T x quadrant r))
                       (finish.sin.T x quadrant r))))
    (function math.NAME.T PARAMETERS -> T
      (let ((a (math.fabs x))
            (shifted (near-shifted.T a))
            (quadrant (bitcast BITS shifted))
            (r (near-rest.T a shifted)))
        (when (>= a FAR)
          (let ((turns (far-turns.T a)))
            (set! quadrant (BITS (far-quadrant turns)))
            (set! r (far-rest.T a turns))))
        RESULT)))

  ;; In half turns the reduction is exact. Adding 0 makes a zero positive, as OpenCL asks.
  (each (NAME RESULT)
       ((sinpi (times-sign.T (+ (sin-of-parts.T quadrant r) 0) x))
        (cospi (+ (sin-of-parts.T (+ quadrant 1) r) 0))
        (tanpi (let ((tangent (tan-of-parts.T quadrant r))
                     (on-axis (flip.T (math.fabs tangent) (<< quadrant (- width.T 2)))))
                 (times-sign.T (select (= r 0) on-axis tangent) x))))
    (function math.NAME.T ((x T)) -> T
      (let ((a (math.fabs x))
            (quarters (* 2 (math.fma -2 (math.trunc (* a 0.5)) a)))
            (shifted (+ quarters rounder.T))
            (quadrant (bitcast BITS shifted))
            (rest (- quarters (- shifted rounder.T)))
            (r (math.fma rest half-pi-high.T (* rest half-pi-low.T))))
        RESULT))))
