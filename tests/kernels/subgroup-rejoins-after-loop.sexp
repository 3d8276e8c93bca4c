;;; One lane takes a ballot of its own inside a loop, and all lanes take one after it.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel rejoin ((out (ptr int)))
  (subgroup.require 8)
  (let ((me (local_id.x)) (own (at out me)))
    (for (i 0 (- 0 own))
      (when (= me 0)
        (subgroup.ballot true 1))
      (when (> own 0) (return)))
    (set! (at out me) (subgroup.ballot true))))

(function main ()
  (let ((out (filled 8 -1)))
    (launch rejoin 1 8 out)
    (for (me 0 8)
      (expect out me 0xff))
    (finish out)))
