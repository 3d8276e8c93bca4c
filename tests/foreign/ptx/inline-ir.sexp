;;; 30 + 40, and the `f16`s 2 and 6. The third thread's load would be out of bounds.
;;;
;;; OUT: 70 46004000

(import "inline.ll" (masked ((data (ptr i32)))))

(function main ()
  (let ((host (alloc i32 4)) (data (alloc.device i32 4)))
    (for (i 0 4) (set! (at host i) (i32 (* (+ i 1) 10))))
    (copy data host 4)
    (launch masked 1 3 data)
    (copy host data 2)
    (printf "%d %x\n" (at host 0) (at host 1))
    (free host)
    (free data)))
