;;; A negated float is kept across a barrier.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel negate ((out (ptr int)))
  (let ((x (global_id.x i32)) (wide (* -1.0 (float x))) (narrow (fneg (f32 x))))
    (barrier)
    (set! (at out (+ x (* 4 (local_id.y i32)))) (+ (int wide) (* 10 (int narrow))))))

(function main ()
  (let ((out (filled 8 1)))
    (launch.2d negate 1 1 4 2 out)
    (for (i 0 8)
      (expect out i (* -11 (% i 4))))
    (finish out)))
