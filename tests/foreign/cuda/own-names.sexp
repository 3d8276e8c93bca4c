;;; A function with a body is the user's, whatever it is called.
;;;
;;; OUT: my barrier
;;; OUT: done

(import "own-names.cu" (own_names ()))

(function main ()
  (launch own_names 1 1)
  (sync)
  (printf "done\n"))
