;;; Clang's own errors are shown.
;;;
;;; ERROR: broken.cl:2:10: error: use of undeclared identifier 'missing'
;;; ERROR: *out = missing;

(import "broken.cl" (broken ((out (ptr i32)))))

(function main ()
  (launch broken 1 1 (alloc.device i32 1))
  (sync))
