;;; Items leave a loop of barriers after different numbers of rounds, and then store and return.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function rounds-of ((me int)) -> int (% (sample me) 6))

(kernel dwindle ((out (ptr int)))
  (let ((present (alloc.shared int 6)) (me (local_id.x)) (hash 0) (round 0))
    (when (< me 6) (set! (at present me) 0))
    (barrier)
    (while (< round (rounds-of me))
      (atomic.add (ptradd present round) 1)
      (barrier)
      (set! hash (mix hash (at present round)))
      (+= round 1))
    (set! (at out me) (mix hash round))))

(function main ()
  (let ((out (filled 50 -1)))
    (launch dwindle 1 50 out)
    (for (me 0 50)
      (let ((hash 0))
        (for (round 0 (rounds-of me))
          (let ((present 0))
            (for (other 0 50)
              (+= present (int (< round (rounds-of other)))))
            (set! hash (mix hash present))))
        (expect out me (mix hash (rounds-of me)))))
    (finish out)))
