;;; A file with a `main`, the host API and the C++ library gives its kernels by their source names.
;;;
;;; OUT: 0 3 6 9 12 12

(import "program.cu"
  (demo::fill as fill ((x (ptr f32)) (n i32)))
  (|roots<float, 3>| as roots ((x (ptr f32)) (n i32)))
  (show ((x (ptr f32)) (n i32))))

(function main ()
  (let ((x (alloc.device f32 6)))
    (launch fill 2 2 x 6)
    (launch roots 2 4 x 6)
    (launch show 1 1 x 6)
    (free x)))
