;;; Intel's CPU runtime takes over a minute to compile this.
;;;
;;; NOT ON: opencl
;;; OUT: done

(import "inline.cu" (product ()))

(function main ()
  (launch product 1 32)
  (sync)
  (printf "done\n"))
