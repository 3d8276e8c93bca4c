;;; Each item picks one of two arrays and its own place in it. A function's array is distinct per
;;; call.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function digit-sum ((x int)) -> int
  (let ((digits (alloc.private i8 5)) (count 0) (sum 0))
    (while (> x 0)
      (set! (at digits count) (i8 (% x 10)))
      (/= x 10)
      (+= count 1))
    (for (i 0 count)
      (+= sum (int (at digits i))))
    sum))

(function work ((x int)) -> int
  (let ((a (alloc.private int 3)) (b (alloc.private int 3)) (one (alloc.private int 1)))
    (mem.fill a 1 3)
    (mem.fill b 2 3)
    (set! (at one) 3)
    (set! (at (if (< x 500) a b) (% x 3)) (digit-sum x))
    (+= (at (if (= (% x 5) 0) one a)) (digit-sum (* x 7)))
    (mix (mix (mix (at a 0) (at a 2)) (at b (% (+ x (/ x 8)) 3))) (at one))))

(kernel each-item ((in (ptr int)) (out (ptr int)))
  (set! (at out (global_id.x)) (work (at in (global_id.x)))))

(function main ()
  (let ((in (samples 140)) (out (filled 140 -1)))
    (launch each-item 2 70 in out)
    (for (i 0 140)
      (expect out i (work (sample i))))
    (free in)
    (finish out)))
