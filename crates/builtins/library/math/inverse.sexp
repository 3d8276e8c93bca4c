;;; Inverse trigonometric functions. Each finds its angle as some quarter turns and a small rest.

(each T (f32 float)

  (function angle.radians.T ((quarters T) (rest T)) -> T
    (math.fma quarters half-pi-low.T (math.fma quarters half-pi-high.T rest)))

  (function angle.half-turns.T ((quarters T) (rest T)) -> T
    (math.fma rest one-over-pi (* quarters 0.5)))

  ;; asin a up to a half. Above that, where asin grows too steep, acos a = 2 asin √((1 - a) / 2).
  (function asin-or-acos.T ((a T)) -> T
    (let ((steep (> a 0.5))
          (z (select steep (math.fma a -0.5 0.5) (* a a)))
          (s (select steep (math.sqrt z) a))
          (angle (math.fma (* s z) (asin-polynomial.T z) s)))
      (select steep (* 2 angle) angle)))

  (function atan-up-to-one.T ((t T)) -> T
    (let ((z (* t t)))
      (math.fma (* t z) (atan-polynomial.T z) t)))

  (each (UNIT       ASIN   ACOS   ATAN   ATAN2)
       ((radians    asin   acos   atan   atan2)
        (half-turns asinpi acospi atanpi atan2pi))

    (function math.ASIN.T ((x T)) -> T
      (let ((a (math.fabs x))
            (steep (> a 0.5))
            (rest (asin-or-acos.T a)))
        (math.copysign (angle.UNIT.T (select steep 1 0) (select steep (- rest) rest)) x)))

    (function math.ACOS.T ((x T)) -> T
      (let ((a (math.fabs x))
            (steep (> a 0.5))
            (rest (math.copysign (asin-or-acos.T a) x)))
        (angle.UNIT.T (select steep (select (< x 0) 2 0) 1) (select steep rest (- rest)))))

    (function math.ATAN.T ((x T)) -> T
      (let ((a (math.fabs x))
            (steep (> a 1))
            (rest (atan-up-to-one.T (select steep (/ -1 a) a))))
        (math.copysign (angle.UNIT.T (select steep 1 0) rest) x)))

    ;; Equal magnitudes are set apart because 0/0 and ∞/∞ have prescribed, exact angles.
    (function math.ATAN2.T ((y T) (x T)) -> T
      (let ((rise (math.fabs y))
            (run (math.fabs x))
            (steep (> rise run))
            (equal (= rise run))
            (ratio (/ (select steep (- run) rise) (select steep rise run)))
            (rest (atan-up-to-one.T (select equal 0 ratio)))
            (quarters T (select steep 1 (select (both equal (> run 0)) 0.5 0)))
            (quarters (select (math.signbit x) (- 2 quarters) quarters)))
        (math.copysign (angle.UNIT.T quarters (times-sign.T rest x)) y)))))
