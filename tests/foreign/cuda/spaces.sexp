;;; `__isGlobal` and its kin ask which memory a generic pointer is into.
;;;
;;; OUT: done

(import "spaces.cu" (asked ((buffer (ptr i32)))))

(function main ()
  (let ((buffer (alloc.device i32 1)))
    (launch asked 1 3 buffer)
    (sync)
    (free buffer)
    (printf "done\n")))
