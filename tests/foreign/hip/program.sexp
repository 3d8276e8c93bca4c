;;; HIP's additions to CUDA's API, and AMD's own builtins, in a file with a `main`.
;;;
;;; OUT: 15.5 and 3

(import "program.hip" (waves<8> as waves ()) (vectors ()) (builtins ()))

(function main ()
  (launch waves 1 64)
  (launch.dynamic vectors 1 1 16)
  (launch builtins 2 64)
  (sync))
