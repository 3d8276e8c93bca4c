;;; Loops that never end, one of them around a barrier, which no item enters.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel avoid ((in (ptr int)) (out (ptr int)) (forever bool))
  (let ((i (global_id.x)) (x (at in i)))
    (when (> x 1000)
      (while true (+= (at out i) 1)))
    (when (< x 0)
      (while true (nop)))
    (when forever
      (while true (barrier)))
    (set! (at out i) (+ x 1))))

(function main ()
  (let ((in (samples 60)) (out (filled 60 -1)))
    (launch avoid 2 30 in out false)
    (for (i 0 60)
      (expect out i (+ (sample i) 1)))
    (free in)
    (finish out)))
