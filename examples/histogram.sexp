;;; A histogram of bytes. Atomics on shared memory are much cheaper than on device memory, so each
;;; group counts into bins of its own and adds them to the result once, at the end.

(constant bins 16)

;; A function serves kernels and the host alike. Integers have no sign of their own: `zext` is
;; what reads the byte as 0 to 255.
(function bin-of ((byte i8)) -> int
  (/ (zext int byte) (/ 256 bins)))

(kernel histogram ((bytes (ptr i8)) (n int) (counts (ptr i32)))
  (let ((ours (alloc.shared i32 bins)))
    ;; Shared memory starts unwritten.
    (for (bin (local_id.x) bins (local_size.x))
      (set! (at ours bin) 0))
    (barrier)

    ;; Several items may hit one bin at once. An atomic takes the element's address.
    (for (i (global_id.x) n (global_size.x))
      (atomic.add (address (at ours (bin-of (at bytes i)))) 1))
    (barrier)

    (for (bin (local_id.x) bins (local_size.x))
      (atomic.add (address (at counts bin)) (at ours bin)))))

;; Each byte is the mean of two random ones, so middling values are the most common.
(function fill-randomly ((bytes (ptr i8)) (n int))
  (let ((state 1))
    (for (i 0 n)
      (set! state (+ (* state 6364136223846793005) 1442695040888963407))
      (set! (at bytes i) (uhadd (i8 (>> state 56)) (i8 (>> state 48)))))))

(function main ()
  (let ((n 200000)
        (bytes (alloc i8 n))
        (counts (alloc i32 bins))
        (expected (alloc i32 bins))
        (device-bytes (alloc.device i8 n))
        (device-counts (alloc.device i32 bins)))
    (fill-randomly bytes n)
    (mem.fill counts 0 bins)
    (copy device-bytes bytes n)
    (copy device-counts counts bins)
    (launch histogram 16 128 device-bytes n device-counts)   ; 16 groups of 128 items

    ;; The host may work while the kernel runs.
    (mem.fill expected 0 bins)
    (for (i 0 n)
      (+= (at expected (bin-of (at bytes i))) 1))

    (copy counts device-counts bins)
    (for (bin 0 bins)
      (assert (= (at counts bin) (at expected bin)) "the device's count differs from the host's")
      (printf "%3d %6d " (* bin (/ 256 bins)) (at counts bin))
      (for (mark 0 (at counts bin) 1000)
        (printf "#"))
      (printf "\n"))

    (free device-counts)
    (free device-bytes)
    (free expected)
    (free counts)
    (free bytes)))
