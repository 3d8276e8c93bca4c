;;; The `fast` opcodes, for targets without an approximation of their own. Most of the accurate
;;; forms have little to leave out. The sine, cosine and tangent are in trigonometric.sexp.

(each T (f32 float)
  (function fast.divide.T ((x T) (y T)) -> T (/ x y))
  (function fast.recip.T ((x T)) -> T (/ 1 x))
  (function fast.powr.T ((x T) (y T)) -> T (math.exp2 (* y (math.log2 x))))

  (each NAME (sqrt rsqrt exp exp2 exp10 log log2 log10)
    (function fast.NAME.T ((x T)) -> T (math.NAME x))))
