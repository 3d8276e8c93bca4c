;;; Small arrays at constant places: in unrollable loops, under branches, passed to a call, and
;;; pointed to.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function order ((a (ptr int)) (b (ptr int)))
  (when (> (at a) (at b))
    (let ((larger (at a)))
      (set! (at a) (at b))
      (set! (at b) larger))))

(function work ((x int)) -> int
  (let ((digits (alloc.private int 4)) (holder (alloc.private (ptr int) 1)) (hash 0))
    (for (i 0 4)
      (set! (at digits i) (% (>> x (* 2 i)) 7)))
    (for (pass 0 3)
      (for (i 0 (- 3 pass))
        (order (ptradd digits i) (ptradd digits (+ i 1)))))
    (set! (at holder) (ptradd digits 2))
    (for (i 0 (% x 4))
      (+= (at (at holder)) (at digits 3)))
    (for (i 3 -1 -1)
      (set! hash (mix hash (at digits i))))
    hash))

(kernel each-item ((in (ptr int)) (out (ptr int)))
  (set! (at out (global_id.x)) (work (at in (global_id.x)))))

(function main ()
  (let ((in (samples 140)) (out (filled 140 -1)))
    (launch each-item 2 70 in out)
    (for (i 0 140)
      (expect out i (work (sample i))))
    (free in)
    (finish out)))
