;;; Three loops, each left or continued by a condition that differs among items.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function work ((x int)) -> int
  (let ((hash 0))
    (for (i 0 5)
      (when (= (% (+ x i) 4) 0) (continue))
      (for (j 0 (+ i (% x 3)))
        (when (= (% (+ x j) 5) 0) (continue))
        (let ((k 0))
          (while true
            (+= k 1)
            (when (= (% (* k x) 7) 3) (break))
            (when (= (+ i j k) (% x 17)) (return (- hash)))
            (when (> k 3) (break))
            (when (= (and (>> x k) 1) 1) (continue))
            (set! hash (mix hash k)))
          (when (= (* j k) 6) (break))
          (set! hash (mix hash (+ j k)))))
      (when (= (% hash 9) 0) (break)))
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
