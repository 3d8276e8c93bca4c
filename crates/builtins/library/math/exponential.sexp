;;; Exponentials: bˣ = 2ⁿ bʳ, where n is the whole number nearest x log2 b.

;; Each result is zero or infinite before its LIMIT, and n is still one that `scale` takes.
(each (T     BITS EXP-LIMIT EXP2-LIMIT EXP10-LIMIT EXPM1-LIMIT)
     ((f32   i32  150       200        60          89)
      (float int  800       1200       350         710))

  (constant exp-limit.T EXP-LIMIT)
  (constant exp2-limit.T EXP2-LIMIT)

  ;; A value called `shifted` is n plus this, so its bits are ready for `scale`.
  (constant exp-shift.T (+ rounder.T (* 2 bias.T)))

  (function exp-shifted.T ((x T)) -> T (math.fma x log2-e exp-shift.T))

  (function exp-rest.T ((x T) (shifted T)) -> T
    (let ((n (- shifted exp-shift.T)))
      (math.fma n (- ln2-low.T) (math.fma n (- ln2-high.T) x))))

  (function math.exp.T ((x T)) -> T
    (let ((x (confine.T x (- EXP-LIMIT) EXP-LIMIT))
          (shifted (exp-shifted.T x))
          (r (exp-rest.T x shifted)))
      (scale.T (math.fma r (exp-polynomial.T r) 1) (bitcast BITS shifted))))

  (function exp2-of-parts.T ((shifted T) (r T)) -> T
    (scale.T (math.fma r (exp2-polynomial.T r) 1) (bitcast BITS shifted)))

  (function math.exp2.T ((x T)) -> T
    (let ((x (confine.T x (- EXP2-LIMIT) EXP2-LIMIT))
          (shifted (+ x exp-shift.T)))
      (exp2-of-parts.T shifted (- x (- shifted exp-shift.T)))))

  (function math.exp10.T ((x T)) -> T
    (let ((x (confine.T x (- EXP10-LIMIT) EXP10-LIMIT))
          (shifted (math.fma x log2-10 exp-shift.T))
          (n (- shifted exp-shift.T))
          (r (math.fma n (- log10-2-low.T) (math.fma n (- log10-2-high.T) x))))
      (scale.T (math.fma r (exp10-polynomial.T r) 1) (bitcast BITS shifted))))

  (function expm1-of-rest.T ((x T) (shifted T)) -> T
    (let ((r (exp-rest.T x shifted)))
      (math.fma (* r r) (expm1-polynomial.T r) r)))

  ;; 2ⁿ, which must be normal.
  (function exp-power.T ((shifted T)) -> T
    (bitcast T (<< (- (bitcast BITS shifted) bias.T) fraction-bits.T)))

  ;; 2ⁿ (eʳ - 1) + 2ⁿ - 1, worked at half size because 2ⁿ overflows before the result does.
  (function math.expm1.T ((x T)) -> T
    (let ((x (confine.T x -50 EXPM1-LIMIT))
          (shifted (exp-shifted.T x))
          (rest (expm1-of-rest.T x shifted))
          (half (exp-power.T (- shifted 1))))
      (select (= shifted exp-shift.T)
              (math.copysign rest x)
              (* 2 (math.fma half rest (- half 0.5)))))))
