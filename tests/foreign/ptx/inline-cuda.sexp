;;; OUT: done

(import "inline.cu" (operands ()) (memory ()))

(function main ()
  (launch operands 1 3)
  (launch memory 1 1)
  (sync)
  (printf "done\n"))
