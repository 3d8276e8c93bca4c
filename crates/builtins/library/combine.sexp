;;; The ways in which a reduction or a scan combines values, each with two starting values.
;;;
;;; `identity` is what an exclusive scan starts from. `neutral` changes no value that it is
;;; combined with, not even -0.0 or NaN, so it can stand in for an item that takes no part.

(each T (i8 i16 i32 int)
  (each (OP IDENTITY) ((add 0) (mul 1) (smin greatest.T) (smax least.T) (umin -1) (umax 0)
                       (and -1) (or 0) (xor 0))
    (constant identity.OP.T IDENTITY)
    (constant neutral.OP.T IDENTITY)
    (function combine.OP.T ((a T) (b T)) -> T (OP a b))))

(each T (f16 bf16 f32 float)
  (each (OP    OPCODE    IDENTITY NEUTRAL)
       ((fadd  fadd      0        -0.0)
        (fmul  fmul      1        1)
        (fmin  math.fmin inf      nan)
        (fmax  math.fmax -inf     nan))
    (constant identity.OP.T IDENTITY)
    (constant neutral.OP.T NEUTRAL)
    (function combine.OP.T ((a T) (b T)) -> T (OPCODE a b))))
