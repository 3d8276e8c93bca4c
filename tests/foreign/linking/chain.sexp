;;; A call goes from OpenCL C to CUDA, to HIP and back, and each adds a digit from its position.
;;;
;;; OUT: 1234
;;; OUT: 501

(import "first.cl" (chain ()) (in_opencl ((n i32)) -> i32))
(import "second.cu" (in_cuda ((n i32)) -> i32))
(import "third.hip" (in_hip ((n i32)) -> i32))

(kernel from-here ()
  (print (in_hip 5)))

(function main ()
  (launch chain 1 4)
  (launch from-here 1 1)
  (sync))
