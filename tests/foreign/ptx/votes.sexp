;;; Intel's CPU runtime takes half a minute to compile this.
;;;
;;; NOT ON: opencl
;;; OUT: done

(import "warp.ptx" (votes ()) (barriers ()))

(function main ()
  (launch votes 1 64)
  (launch barriers 2 64)
  (sync)
  (printf "done\n"))
