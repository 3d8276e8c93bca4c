;;; SYCL's group algorithms, from the SPIR-V that Intel oneAPI DPC++ 2025.3.2 makes of
;;; ../reduction/sycl.cpp, where sycl-collectives.sexp derives the values:
;;;
;;;   icpx -fsycl -fsycl-device-only -fsycl-device-obj=spirv -fno-sycl-instrument-device-code -O2
;;;
;;; OUT: group 0: 32640, length 0.00
;;; OUT: group 1: 98176, length 5.00
;;; OUT: group 2: 48884, length 10.00
;;; OUT: total: 179700

(import "sycl.spv"
  (_ZTS11collectives as collectives
    ((values (ptr i32)) (sums (ptr i32)) (count i32) (total (ptr i32)) (lengths (ptr f32)))))

(kernel prepare ((values (ptr i32)) (total (ptr i32)))
  (let ((i (global_id.x i32)))
    (set! (at values i) i)
    (when (= i 0)
      (set! (at total) 0))))

(kernel report ((sums (ptr i32)) (total (ptr i32)) (lengths (ptr f32)))
  (for (group 0 3)
    (printf "group %d: %d, length %.2f\n" group (at sums group) (at lengths group)))
  (printf "total: %d\n" (at total)))

(function main ()
  (let ((values (alloc.device i32 600)) (sums (alloc.device i32 3))
        (total (alloc.device i32 1)) (lengths (alloc.device f32 3)))
    (launch prepare 1 600 values total)
    (launch collectives 3 256 values sums 600 total lengths)
    (launch report 1 1 sums total lengths)
    (free values)
    (free sums)
    (free total)
    (free lengths)))
