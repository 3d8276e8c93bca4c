;;; Values rotate through variables, and one is read after the loop from before its last change.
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
  (let ((a 1) (b 2) (c x) (previous 0) (count 0) (up true) (down false))
    (for (i 0 (% x 11))
      (let ((first a) (was-up up))
        (set! a b)
        (set! b c)
        (set! c first)
        (set! up down)
        (set! down was-up))
      (set! previous count)
      (+= count 1))
    (mix (mix (mix (mix (mix a b) c) previous) count) (+ (int up) (* 2 (int down))))))

(kernel each-item ((in (ptr int)) (out (ptr int)))
  (set! (at out (global_id.x)) (work (at in (global_id.x)))))

(function main ()
  (let ((in (samples 140)) (out (filled 140 -1)))
    (launch each-item 2 70 in out)
    (for (i 0 140)
      (expect out i (work (sample i))))
    (free in)
    (finish out)))
