;;; Integer opcodes that are not primitive. None needs a type wider than its own.

(each (T BITS) ((i8 8) (i16 16) (i32 32) (int 64))
  (constant greatest.T (- (<< 1 (- BITS 1)) 1))
  (constant least.T (- -1 greatest.T))

  ;; The greatest signed value if x is not negative, and otherwise the least.
  (function limit-toward.T ((x T)) -> T
    (xor (>> x (- BITS 1)) greatest.T))

  (function smad_hi.T ((a T) (b T) (c T)) -> T (+ (smul_hi a b) c))
  (function umad_hi.T ((a T) (b T) (c T)) -> T (+ (umul_hi a b) c))

  ;; A sum has overflowed if its sign differs from that of both operands.
  (function sadd_sat.T ((a T) (b T)) -> T
    (let ((sum (+ a b)))
      (select (< (and (xor sum a) (xor sum b)) 0) (limit-toward.T a) sum)))

  (function ssub_sat.T ((a T) (b T)) -> T
    (let ((difference (- a b)))
      (select (< (and (xor a b) (xor difference a)) 0) (limit-toward.T a) difference)))

  (function uadd_sat.T ((a T) (b T)) -> T (+ a (umin b (not a))))
  (function usub_sat.T ((a T) (b T)) -> T (- a (umin a b)))

  ;; The exact result has two halves, and fits if the high one only repeats the low one's sign.
  (function smad_sat.T ((a T) (b T) (c T)) -> T
    (let ((low (+ (* a b) c))
          (carry (T (ult low c)))
          (high (+ (smul_hi a b) (>> c (- BITS 1)) carry)))
      (select (= high (>> low (- BITS 1))) low (limit-toward.T high))))

  (function umad_sat.T ((a T) (b T) (c T)) -> T
    (select (= (umul_hi a b) 0) (uadd_sat (* a b) c) -1))

  ;; a + b is 2 (a and b) + (a xor b), and also 2 (a or b) - (a xor b).
  (function shadd.T ((a T) (b T)) -> T (+ (and a b) (ashr (xor a b) 1)))
  (function uhadd.T ((a T) (b T)) -> T (+ (and a b) (lshr (xor a b) 1)))
  (function srhadd.T ((a T) (b T)) -> T (- (or a b) (ashr (xor a b) 1)))
  (function urhadd.T ((a T) (b T)) -> T (- (or a b) (lshr (xor a b) 1)))

  (function sabs_diff.T ((a T) (b T)) -> T (- (smax a b) (smin a b)))
  (function uabs_diff.T ((a T) (b T)) -> T (- (umax a b) (umin a b)))

  (function sclamp.T ((x T) (low T) (high T)) -> T (smin (smax x low) high))
  (function uclamp.T ((x T) (low T) (high T)) -> T (umin (umax x low) high))

  ;; Shift counts are taken modulo the width, so -n stands for the width less n.
  (function rotate.T ((x T) (n T)) -> T (or (shl x n) (lshr x (- n))))

  (function bitselect.T ((a T) (b T) (c T)) -> T (xor a (and (xor a b) c))))

(each (T BITS WIDE) ((i8 8 i16) (i16 16 i32) (i32 32 int))
  (function upsample.T ((high T) (low T)) -> WIDE
    (or (<< (zext WIDE high) BITS) (zext WIDE low))))

(function smul24 ((a i32) (b i32)) -> i32 (* (>> (<< a 8) 8) (>> (<< b 8) 8)))
(function umul24 ((a i32) (b i32)) -> i32 (* (and a 0xffffff) (and b 0xffffff)))
(function smad24 ((a i32) (b i32) (c i32)) -> i32 (+ (smul24 a b) c))
(function umad24 ((a i32) (b i32) (c i32)) -> i32 (+ (umul24 a b) c))
