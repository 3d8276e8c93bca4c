;;; A launch beyond `__launch_bounds__` is refused.
;;;
;;; ERROR: 64

(import "mixed.cu" (bounded ()))

(function main ()
  (launch bounded 1 65)
  (sync))
