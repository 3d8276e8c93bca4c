;;; Nothing after a failed assertion happens, such as the wild access that it guards against.
;;;
;;; FAULT: index out of range

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int)))

(kernel look-up ((table (ptr int)) (far int))
  (let ((me (local_id.x)) (index (if (= me 6) far me)))
    (assert (< index 16) "index out of range")
    (set! (at table index) me)))

(function main ()
  (launch look-up 1 16 (filled 16 0) (<< 1 44))
  (sync))
