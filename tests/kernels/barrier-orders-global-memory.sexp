;;; What was loaded before a barrier must be loaded again after it, `param.restrict` or not.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel reread ((cells (ptr int)) (out (ptr int)))
  (param.restrict cells out)
  (let ((me (local_id.x)) (next (% (+ me 1) 32)) (before (at cells next)) (first (at cells 0)))
    (barrier)
    (set! (at cells me) (+ me 5000))
    (barrier)
    (set! (at out me) (mix (mix before first) (+ (at cells next) (at cells 0))))))

(function main ()
  (let ((cells (samples 32)) (out (filled 32 -1)))
    (launch reread 1 32 cells out)
    (for (me 0 32)
      (let ((next (% (+ me 1) 32)))
        (expect out me (mix (mix (sample next) (sample 0)) (+ next 10000)))))
    (free cells)
    (finish out)))
