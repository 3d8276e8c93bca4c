;;; A declaration with a vendor's name and another signature is an ordinary `extern`.
;;;
;;; OUT: -7

(import "other-signature.ll" (count ((x int)) -> int))

(function __nv_popc ((x int)) -> int (- x))

(kernel show () (print (count 7)))

(function main ()
  (launch show 1 1)
  (sync))
