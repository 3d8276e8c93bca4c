;;; Groups take different barriers, by a condition that comes from memory and only looks divergent.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel choose ((in (ptr int)) (out (ptr int)))
  (let ((cells (alloc.shared int 40))
        (me (local_id.x))
        (way (% (at in (/ (global_id.x) 40)) 3))
        (result (sample me)))
    (cond ((= way 0)
           (set! (at cells me) result)
           (barrier)
           (set! result (at cells (- 39 me))))
          ((= way 1)
           (set! (at cells (- 39 me)) me)
           (barrier)
           (+= result (at cells (% (+ me 1) 40)))))
    (set! (at out (global_id.x)) (mix result way))))

(function main ()
  (let ((in (samples 12)) (out (filled 480 -1)))
    (launch choose 12 40 in out)
    (for (i 0 480)
      (let ((me (% i 40)) (way (% (sample (/ i 40)) 3)))
        (expect out i (mix (cond ((= way 0) (sample (- 39 me)))
                                 ((= way 1) (+ (sample me) (- 39 (% (+ me 1) 40))))
                                 (else (sample me)))
                           way))))
    (free in)
    (finish out)))
