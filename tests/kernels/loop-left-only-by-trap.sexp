;;; A loop with no exit, which a failed assertion ends.
;;;
;;; FAULT: counted too far

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int)))

(kernel count ((out (ptr int)))
  (let ((i (global_id.x)))
    (while true
      (+= (at out i) 1)
      (assert (< (at out i) 50) "counted too far"))))

(function main ()
  (launch count 1 12 (filled 12 0))
  (sync))
