;;; A function with a body is the user's, whatever it is called.
;;;
;;; OUT: no exit 3
;;; OUT: done

(import "own-names.cl" (own_names ()))

(function main ()
  (launch own_names 1 1)
  (sync)
  (printf "done\n"))
