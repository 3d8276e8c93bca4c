;;; Each maths function reaches the right opcode, and each rounding mode is kept.
;;;
;;; OUT: done

(import "floats.cu" (rounding ()) (maths ()))

(function main ()
  (launch rounding 1 1)
  (launch maths 1 1)
  (sync)
  (printf "done\n"))
