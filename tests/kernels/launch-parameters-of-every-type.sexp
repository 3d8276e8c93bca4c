;;; Parameters of every size, some laid out as a struct and as a vector, arrive where they should.
;;;
;;; OUT: true -2 -3 1.5 -5 0.25 7 é 9 10 11 0.125 13 -14

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int)))

(kernel show ((flag bool) (a i8) (b i16) (c float) (d i8) (e f16) (p (ptr int)) (letter char)
              (x f32) (y f32) (z f32) (g bf16) (h i32) (k int))
  (param.struct.align16 a b c d)
  (param.struct e p)
  (param.vector x y z)
  (param.aligned p 8)
  (when (= (local_id.x) 2)
    (print-flag flag)
    (printf " %d %d %g %d %g %d %c %g %g %g %g %d %d\n" a b c d e (at p) letter x y z g h k)))

(function print-flag ((flag bool))
  (printf "%s" (if flag "true" "false")))

(function main ()
  (let ((p (filled 1 7)))
    (launch show 1 4 true -2 -3 1.5 -5 0.25 p 'é' 9 10 11 0.125 13 -14)
    (free p)))
