;;; Items enter a cycle at different blocks, and all meet at the barrier in it three times.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(flat cycle ((odd bool) (cells (ptr int)) (me int) (other int)) -> int
  (def one int (const 1))
  (def hash int (id me))
  (def round int (const 0))
  (br odd .scramble .exchange)
 .scramble
  (def hash int (call @mix hash round))
 .exchange
  (def mine (ptr int) (ptradd cells me))
  (store mine hash)
  (barrier)
  (def theirs (ptr int) (ptradd cells other))
  (def hash int (load theirs))
  (barrier)
  (def round int (add round one))
  (def rounds int (const 3))
  (def more bool (lt round rounds))
  (br more .scramble .done)
 .done
  (ret hash))

(kernel enter ((out (ptr int)))
  (let ((me (local_id.x)))
    (set! (at out me) (cycle (= (% me 2) 1) (alloc.shared int 20) me (% (+ me 1) 20)))))

(function main ()
  (let ((out (filled 20 -1)))
    (launch enter 1 20 out)
    (for (me 0 20)
      (let ((source (% (+ me 3) 20)))
        (expect out me (mix (mix (if (= (% source 2) 1) (mix source 0) source) 1) 2))))
    (finish out)))
