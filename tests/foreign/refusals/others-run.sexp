;;; What one kernel cannot have does not block the file's others.
;;;
;;; OUT: plain runs
;;; OUT: plain runs

(import "mixed.cu" (plain as in-cuda ()))
(import "mixed.cl" (plain as in-opencl ()))

(function main ()
  (launch in-cuda 1 1)
  (launch in-opencl 1 1)
  (sync))
