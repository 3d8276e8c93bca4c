;;; Halves and bfloats round at their own width after every operation.
;;;
;;; OUT: done

(import "half.cu" (halves ()) (between_lanes ()))

(function main ()
  (launch halves 1 1)
  (launch between_lanes 1 32)
  (sync)
  (printf "done\n"))
