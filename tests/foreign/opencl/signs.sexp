;;; The types in a builtin's mangled name choose between signed and unsigned opcodes.
;;;
;;; OUT: done

(import "signs.cl" (signs ()))

(function main ()
  (launch signs 1 64)
  (sync)
  (printf "done\n"))
