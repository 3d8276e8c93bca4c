;;; The command line's options reach an imported source.
;;;
;;; FLAGS: -DCOUNT=21 -D TWICE(x)=2*x -I tests/foreign/support --fast-math
;;; OUT: 42 fast 1,-2

(import "options.cl" (options ()))

(function main ()
  (launch options 1 1)
  (sync))
