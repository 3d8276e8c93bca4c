;;; Warp functions, with masks and with widths narrower than a warp. A warp stays 32 lanes.
;;;
;;; OUT: done

(import "warp.cu" (shuffles ()) (votes ()) (tiles ()))

(function main ()
  (launch shuffles 1 64)
  (launch votes 1 64)
  (launch tiles 1 40)
  (sync)
  (printf "done\n"))
