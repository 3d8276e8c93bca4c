;;; With no groups along an axis nothing runs, and the next launch is not disturbed.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel count ((out (ptr int)))
  (atomic.add out 1))

(function main ()
  (let ((out (filled 1 0)))
    (launch count 0 8 out)
    (launch.3d count 3 0 2 8 1 1 out)
    (expect out 0 0)
    (launch.3d count 3 5 2 8 1 1 out)
    (expect out 0 240)
    (finish out)))
