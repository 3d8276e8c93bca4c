;;; Logarithms: x = 2ⁿ (1 + f), where 1 + f is from √½ to √2.

;; log(1 + f) / f - 1.
(function log-bend.f32 ((f f32)) -> f32 (* f (log1p-polynomial.f32 f)))

;; At this precision a division is cheaper than a longer polynomial: log(1 + f) = 2 atanh s.
(function log-bend.float ((f float)) -> float
  (let ((s (/ f (+ 2 f)))
        (z (* s s)))
    (math.fma (* z (atanh-polynomial.float z)) (- 1 s) (- s))))

(each (T BITS) ((f32 i32) (float int))

  ;; Holds n where a float has its exponent, and what gives f below that.
  (function log-parts.T ((x T)) -> BITS
    (- (normal-bits.T x) (bitcast BITS (the T sqrt-half))))

  (function log-exponent.T ((parts BITS)) -> T (T (i32 (>> parts fraction-bits.T))))

  (function log-fraction.T ((parts BITS)) -> T
    (- (bitcast T (+ (and parts fraction-mask.T) (bitcast BITS (the T sqrt-half)))) 1))

  ;; The logarithm of `x`, given the one that holds if `x` is positive and finite.
  (function log-with-edges.T ((x T) (ordinary T)) -> T
    (select (> x 0) (select (= x inf) x ordinary) (select (= x 0) -inf nan)))

  (each (NAME FROM-N-AND-REST)
       ((log   (math.fma n ln2-high.T rest))
        (log2  (math.fma rest log2-e n))
        (log10 (math.fma n log10-2-high.T (math.fma rest log10-e (* n log10-2-low.T)))))
    (function math.NAME.T ((x T)) -> T
      (let ((parts (log-parts.T x))
            (n (log-exponent.T parts))
            (f (log-fraction.T parts))
            (rest (math.fma f (log-bend.T f) f)))
        (log-with-edges.T x FROM-N-AND-REST))))

  ;; What rounding takes from 1 + x comes back through the logarithm's slope.
  (function math.log1p.T ((x T)) -> T
    (let ((sum (+ 1 x))
          (lost (/ (- x (- sum 1)) sum))
          (parts (log-parts.T sum))
          (n (log-exponent.T parts))
          (f (log-fraction.T parts))
          (small (math.fma f (log-bend.T f) (math.fma n ln2-low.T lost))))
      (math.copysign (log-with-edges.T sum (math.fma n ln2-high.T (+ f small))) x))))
