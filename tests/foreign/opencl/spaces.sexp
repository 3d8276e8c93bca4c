;;; `to_global` and its kin give null for a pointer into other memory.
;;;
;;; FLAGS: --clang-option=-cl-std=CL2.0
;;; OUT: done

(import "spaces.cl" (named ((buffer (ptr i32)))))

(function main ()
  (let ((buffer (alloc.device i32 1)))
    (launch named 1 3 buffer)
    (sync)
    (free buffer)
    (printf "done\n")))
