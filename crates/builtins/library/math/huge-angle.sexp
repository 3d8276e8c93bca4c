;;; Reducing a huge angle (Payne and Hanek's method).
;;;
;;; An angle a = m 2ᵏ, with m whole, is m (2ᵏ / 2π) turns. Whole turns do not matter, so neither do
;;; the bits of 1 / 2π before the kth. `turns` is the fraction of a turn, in units of 2⁻⁶⁴.

(function far-quadrant ((turns int)) -> int (lshr (+ turns (<< 1 61)) 62))

(each (T BITS) ((f32 i32) (float int))

  (function far-multiplier.T ((a T)) -> int
    (int (or (and (bitcast BITS a) fraction-mask.T) (<< 1 fraction-bits.T))))

  ;; The `word`th 64 bits of the fraction of 2ᵏ / 2π.
  (function far-window.T ((a T) (word i32)) -> int
    (let ((k (- (i32 (lshr (bitcast BITS a) fraction-bits.T)) (+ bias.T fraction-bits.T)))
          (index (+ (>> k 6) word 1))
          (shift (int (and k 63))))
      (or (<< (at turns-per-radian index) shift)
          (lshr (lshr (at turns-per-radian (+ index 1)) 1) (- 63 shift)))))

  ;; The radians from the nearest quadrant. The last term makes them NaN for an infinite angle.
  (function far-rest.T ((a T) (turns int)) -> T
    (let ((rest (>> (<< turns 2) 2))
          (high (T rest))
          (low (+ (T (- rest (int high))) (far-excess.T a)))
          (small (math.fma high half-pi-low.T (* low half-pi-high.T))))
      (math.fma (math.fma high half-pi-high.T small) 0x1p-62 (- a a)))))

;; `far-excess` is what `far-turns` leaves out, in the same units. No f32 comes close enough to a
;; multiple of π/2 to need it.
(function far-excess.f32 ((a f32)) -> f32 0)

(function far-turns.f32 ((a f32)) -> int
  (let ((m (far-multiplier.f32 a)))
    (+ (* m (far-window.f32 a 0)) (lshr (* m (lshr (far-window.f32 a 1) 32)) 32))))

(function far-low-word ((a float)) -> int
  (let ((m (far-multiplier.float a)))
    (+ (* m (far-window.float a 1)) (umul_hi m (far-window.float a 2)))))

(function far-excess.float ((a float)) -> float (* (float (far-low-word a)) 0x1p-64))

;; Rounded to nearest, since the excess reads the low word as signed.
(function far-turns.float ((a float)) -> int
  (let ((m (far-multiplier.float a))
        (middle (far-window.float a 1))
        (low (far-low-word a))
        (carry (int (ult low (* m middle)))))
    (+ (* m (far-window.float a 0)) (umul_hi m middle) carry (lshr low 63))))
