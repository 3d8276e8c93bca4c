;;; Each round reads a neighbour's value from the round before, with a trip count known only at
;;; launch.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel diffuse ((out (ptr int)) (rounds int))
  (let ((cells (alloc.shared int 48)) (me (local_id.x)) (mine (sample (global_id.x))))
    (for (round 0 (+ rounds (group_id.x)))
      (set! (at cells me) mine)
      (barrier)
      (set! mine (mix mine (at cells (% (+ me round 1) 48))))
      (barrier))
    (set! (at out (global_id.x)) mine)))

(function model ((group int) (me int) (rounds int)) -> int
  (if (= rounds 0)
      (sample (+ (* group 48) me))
      (mix (model group me (- rounds 1)) (model group (% (+ me rounds) 48) (- rounds 1)))))

(function main ()
  (let ((out (filled 192 -1)))
    (launch diffuse 4 48 out 0)
    (for (i 0 192)
      (expect out i (model (/ i 48) (% i 48) (/ i 48))))
    (finish out)))
