;;; Integer intrinsics and atomics, where the sign decides the result.
;;;
;;; OUT: done

(import "integers.cu" (intrinsics ()) (atomics ()) (after_atomics ()))

(function main ()
  (launch intrinsics 1 1)
  (launch atomics 2 32)
  (launch after_atomics 1 1)
  (sync)
  (printf "done\n"))
