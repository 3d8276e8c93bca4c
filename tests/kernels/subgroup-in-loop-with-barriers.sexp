;;; Subgroups reduce, meet at a barrier, and only the first combines their sums; round after round.
;;;
;;; ALSO: --subgroup-size 16
;;; ALSO: --subgroup-size 64
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel two-levels ((out (ptr int)) (rounds int))
  (let ((partial (alloc.shared int 8)) (total (alloc.shared int 1)) (me (local_id.x))
        (v (sample me)))
    (for (round 0 rounds)
      (let ((sum (subgroup.reduce.add v)))
        (when (= (subgroup.lane) 0) (set! (at partial (subgroup.id)) sum)))
      (barrier)
      (when (= (subgroup.id) 0)
        (let ((sum (subgroup.reduce.add (if (< me (subgroup.count)) (at partial me) 0))))
          (when (= me 0) (set! (at total) sum))))
      (barrier)
      (set! v (xor (* v 3) (at total))))
    (set! (at out me) v)))

(function main ()
  (let ((out (filled 100 -1)) (values (alloc int 100)))
    (launch two-levels 1 100 out 3)
    (for (me 0 100) (set! (at values me) (sample me)))
    (for (round 0 3)
      (let ((total 0))
        (for (me 0 100) (+= total (at values me)))
        (for (me 0 100) (set! (at values me) (xor (* (at values me) 3) total)))))
    (for (me 0 100) (expect out me (at values me)))
    (free values)
    (finish out)))
