;;; Runs of a group wait at different barriers, some in a function, and some items return early.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function meet ()
  (barrier.joint 8))

;; Items below 8 write a row in each round, and those from 8 to 19 read it.
(kernel relay ((out (ptr int)) (rounds int))
  (let ((row (alloc.shared int 8))
        (me (local_id.x))
        (hash me))
    (cond ((< me 8)
           (for (round 0 rounds)
             (set! (at row me) (sample (+ (global_id.x) round)))
             (barrier.joint 8)
             (meet)))
          ((< me 20)
           (for (round 0 rounds)
             (meet)
             (set! hash (mix hash (at row (% (+ me round) 8))))
             (barrier.joint 8)))
          (else (return)))
    (barrier)
    (set! (at out (global_id.x)) hash)))

(function main ()
  (let ((out (filled 72 -1)))
    (launch relay 3 24 out 5)
    (for (i 0 72)
      (let ((me (% i 24)) (hash me))
        (when (>= me 8)
          (for (round 0 5)
            (set! hash (mix hash (sample (+ (- i me) (% (+ me round) 8) round))))))
        (expect out i (if (< me 20) hash -1))))
    (finish out)))
