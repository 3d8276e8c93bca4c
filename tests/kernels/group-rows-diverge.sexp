;;; Loops, branches and returns that depend on the row alone, on the column alone, and on both.
;;;
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function cell ((x int) (y int)) -> int
  (let ((hash 0))
    (for (i 0 (+ y 2))
      (set! hash (mix hash (if (= (% y 2) 0) i x)))
      (when (= (% (+ x y i) 11) 0) (break)))
    (when (< x 5)
      (for (i 0 (% y 3)) (+= hash 1)))
    hash))

(kernel rows ((in (ptr int)) (out (ptr int)) (n int))
  (let ((x (local_id.x)) (y (local_id.y)) (sum 0))
    (when (= y 1) (return))
    (for (i 0 n)
      (+= sum (* (at in (+ y i)) (at in (+ x i)))))
    (barrier)
    (set! (at out (+ (* y (local_size.x)) x)) (+ sum (cell x y)))))

(function try ((width int) (height int))
  (let ((in (samples 32)) (out (filled (* width height) -1)))
    (launch.2d rows 1 1 width height in out 5)
    (for (y 0 height)
      (for (x 0 width)
        (let ((wanted (cell x y)))
          (for (i 0 5)
            (+= wanted (* (sample (+ y i)) (sample (+ x i)))))
          (expect out (+ (* y width) x) (if (= y 1) -1 wanted)))))
    (free in)
    (finish out)))

(function main ()
  (try 8 8)
  (try 20 6))
