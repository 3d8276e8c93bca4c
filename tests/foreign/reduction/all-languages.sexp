;;; One reduction in five languages. The values are 0 to 599, so the groups of 256 sum
;;; 255·256/2, then 256·256 more than that, and then 88·(512 + 599)/2.
;;;
;;; OUT: OpenCL C: 32640 98176 48884
;;; OUT: CUDA: 32640 98176 48884
;;; OUT: HIP: 32640 98176 48884
;;; OUT: SYCL: 32640 98176 48884
;;; OUT: S-expressions: 32640 98176 48884

(import "reduce.cl" (reduce as in-opencl ((values (ptr i32)) (sums (ptr i32)) (count i32))))
(import "reduce.cu" (reduce as in-cuda ((values (ptr i32)) (sums (ptr i32)) (count i32))))
(import "reduce.hip" (reduce as in-hip ((values (ptr i32)) (sums (ptr i32)) (count i32))))
(import "sycl.bc"
  (reduce as in-sycl ((values (ptr i32)) (sums (ptr i32)) (count i32) (bytes (ptr.shared i8)))))

(kernel in-sexp ((values (ptr i32)) (sums (ptr i32)) (count i32))
  (let ((i (global_id.x i32))
        (sum (group.reduce.add (if (< i count) (at values i) 0))))
    (when (= (local_id.x) 0)
      (set! (at sums (group_id.x)) sum))))

;; Prints the sums and clears them for the next language.
(function report ((sums (ptr i32)))
  (let ((host (alloc i32 3)))
    (copy host sums 3)
    (printf "%d %d %d\n" (at host 0) (at host 1) (at host 2))
    (mem.fill host 0 3)
    (copy sums host 3)
    (free host)))

(function main ()
  (let ((host (alloc i32 600)) (values (alloc.device i32 600)) (sums (alloc.device i32 3)))
    (for (i 0 600)
      (set! (at host i) (i32 i)))
    (copy values host 600)
    (printf "OpenCL C: ")
    (launch in-opencl 3 256 values sums 600)
    (report sums)
    (printf "CUDA: ")
    (launch in-cuda 3 256 values sums 600)
    (report sums)
    (printf "HIP: ")
    (launch in-hip 3 256 values sums 600)
    (report sums)
    (printf "SYCL: ")
    (launch in-sycl 3 256 values sums 600 1024)
    (report sums)
    (printf "S-expressions: ")
    (launch in-sexp 3 256 values sums 600)
    (report sums)
    (free host)
    (free values)
    (free sums)))
