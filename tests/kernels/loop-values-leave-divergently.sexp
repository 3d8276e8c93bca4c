;;; Values that are uniform inside a loop differ after it, where items leave by three exits.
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
  (let ((i 0) (square 0) (how 0))
    (while (< i 12)
      (set! square (* i i))
      (when (> (* square 9) x)
        (set! how 1)
        (break))
      (when (= (% x 13) i)
        (return (mix -1 square)))
      (+= i 1))
    ;; This loop's bound and this branch would be uniform if `i` were.
    (for (j 0 i)
      (+= square j))
    (if (= how 1) (mix i square) (mix square i))))

(kernel each-item ((in (ptr int)) (out (ptr int)))
  (set! (at out (global_id.x)) (work (at in (global_id.x)))))

(function main ()
  (let ((in (samples 140)) (out (filled 140 -1)))
    (launch each-item 2 70 in out)
    (for (i 0 140)
      (expect out i (work (sample i))))
    (free in)
    (finish out)))
