;;; Lanes exchange through shared memory, for more rounds in later subgroups, at the size that is
;;; required.
;;;
;;; ALSO: --subgroup-size 64
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel rotate-lanes ((out (ptr int)))
  (subgroup.require 8)
  (let ((cells (alloc.shared int 40)) (me (local_id.x)) (v (sample me)) (first (* (subgroup.id) 8)))
    (for (round 0 (subgroup.id))
      (set! (at cells me) v)
      (subgroup.barrier)
      (set! v (+ (at cells (+ first (% (+ me 1) 8))) (at cells first)))
      (subgroup.barrier))
    (barrier)
    (set! (at out me) (mix v (subgroup.size)))))

(function model ((first int) (lane int) (rounds int)) -> int
  (if (= rounds 0)
      (sample (+ first lane))
      (+ (model first (% (+ lane 1) 8) (- rounds 1)) (model first 0 (- rounds 1)))))

(function main ()
  (let ((out (filled 40 -1)))
    (launch rotate-lanes 1 40 out)
    (for (me 0 40)
      (expect out me (mix (model (- me (% me 8)) (% me 8) (/ me 8)) 8)))
    (finish out)))
