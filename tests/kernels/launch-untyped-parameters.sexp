;;; Buffers come as integers, and numbers as pointers. Each launch is repeated until its arguments
;;; would be folded in, and writes through one parameter what it reads through another.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel bump ((seen (ptr i8)) (written int) (step i32) (number (ptr i8)))
  (param.untyped seen written step number)
  (let ((seen (ptradd (ptrcast (ptr int) seen) (local_id.x)))
        (written (ptradd (inttoptr (ptr int) written) (local_id.x))))
    (set! (at written) (+ (at seen) (fptosi int (bitcast f32 step))))
    (set! (at written) (+ (at seen) (ptrtoint int number)))))

;; The pointer is really the offset, and the integer the buffer.
(kernel swapped ((offset (ptr i8)) (buffer int) (same (ptr int)))
  (param.untyped offset buffer)
  (let ((me (local_id.x)) (before (at same me)))
    (set! (at (ptrcast (ptr int) (ptradd offset (+ buffer (* me 8))))) (+ before 1))
    (+= (at same me) before)))

(function main ()
  (let ((cells (filled 8 1)))
    (for (round 0 8)
      (launch bump 1 8 cells cells (fptrunc f32 2.0) 100))
    (launch bump 1 8 (ptrtoint int cells) cells (fptrunc f32 3.0) 0)
    (launch swapped 1 8 0 cells cells)
    (for (me 0 8)
      (expect cells me (+ (* 2 (+ 1 (* 8 102) 3)) 1)))
    (finish cells)))
