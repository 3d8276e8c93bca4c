;;; `float3` takes 16 bytes in OpenCL C and 12 in CUDA, and a struct is padded to its alignment.
;;; Each line is the second particle: (1, 2, 3) times 3, and the tag 5 + 6.
;;;
;;; OUT: 3 6 9 11
;;; OUT: 3 6 9 11
;;; OUT: 2 3 4

(import "layout.cl"
  (fill as fill-opencl
        ((particles (ptr i8)) (weight float) (tag i8) (between i8) (x f32) (y f32) (z f32)))
  (last_three ((floats (ptr f32)) (count i32))))
(import "layout.cu"
  (fill as fill-cuda
        ((particles (ptr i8)) (weight float) (tag i8) (between i8) (x f32) (y f32) (z f32))))

(kernel show ((bytes (ptr i8)) (position int) (tag int))
  (let ((floats (ptrcast (ptr f32) (ptradd bytes position))))
    (printf "%g %g %g %d\n" (at floats 0) (at floats 1) (at floats 2) (at bytes tag))))

(kernel count-up ((floats (ptr f32)))
  (set! (at floats (global_id.x)) (f32 (global_id.x))))

(function main ()
  (let ((wide (alloc.device i8 64)) (narrow (alloc.device i8 32)) (floats (alloc.device f32 5)))
    (launch fill-opencl 1 2 wide 2 5 6 1 2 3)
    (launch show 1 1 wide 32 48)
    (launch fill-cuda 1 2 narrow 2 5 6 1 2 3)
    (launch show 1 1 narrow 16 28)
    (launch count-up 1 5 floats)
    (launch last_three 1 1 floats 5)
    (free wide)
    (free narrow)
    (free floats)))
