;;; Divisors are zero in the lanes that skip the division. `MIN / -1` is defined, and must not trap.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function divide ((x int) (zero int)) -> int
  (let ((d (- (% x 4) 1)) (least (<< 1 (+ 63 zero))) (hash 0))
    (when (!= d 0)
      (set! hash (mix (/ least d) (% least d)))
      (set! hash (mix hash (int (/ (i32 (>> least 32)) (i32 d)))))
      (set! hash (mix hash (mix (udiv x d) (int (urem (i8 x) (i8 d)))))))
    (when (> x 1000)
      (set! hash (/ 7 zero)))
    (for (i 0 3)
      (when (!= zero 0) (+= hash (% 9 zero))))
    hash))

(kernel each-item ((in (ptr int)) (out (ptr int)) (zero int))
  (set! (at out (global_id.x)) (divide (at in (global_id.x)) zero)))

(function main ()
  (let ((in (samples 50)) (out (filled 50 -1)))
    (launch each-item 1 50 in out 0)
    (for (i 0 50)
      (expect out i (divide (sample i) 0)))
    (free in)
    (finish out)))
