;;; Dynamic shared memory, data that the host sets, `printf` and a failed `assert`.
;;;
;;; OUT: 307 5 0 5
;;; OUT: -4 4294967292 -21474836480 0xff  1.50 text c%
;;; ERROR: visits[0] == 1

(import "memory.cu" (reverse ()) (report ()) (scale -> (ptr.constant f32)))

(function main ()
  (let ((half (alloc f32 1)))
    (set! (at half) 0.5)
    (copy scale half 1)
    (free half))
  (launch.dynamic reverse 1 4 16)
  (launch report 1 1)
  (sync))
