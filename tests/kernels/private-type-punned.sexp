;;; Private arrays read at other types than they were written, of the same size and of other sizes.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function work ((x int)) -> int
  (let ((same (alloc.private f32 1)) (wide (alloc.private int 2)) (narrow (alloc.private i16 4)))
    (set! (at same) (f32 x))
    (set! (at wide 0) (* x 0x0102030405060708))
    (set! (at wide 1) (- x))
    (set! (at (ptrcast (ptr i8) wide) 9) 0x55)
    (for (i 0 4)
      (set! (at narrow i) (i16 (+ x i))))
    (mix (mix (mix (int (at (ptrcast (ptr i32) same))) (int (at (ptrcast (ptr i32) wide) 1)))
              (at wide 1))
         (at (ptrcast (ptr int) (aligned-copy narrow (alloc.private int 1)))))))

(function aligned-copy ((from (ptr i16)) (to (ptr int))) -> (ptr i16)
  (mem.copy (ptrcast (ptr i16) to) from 4)
  (ptrcast (ptr i16) to))

(kernel each-item ((in (ptr int)) (out (ptr int)))
  (set! (at out (global_id.x)) (work (at in (global_id.x)))))

(function main ()
  (let ((in (samples 140)) (out (filled 140 -1)))
    (launch each-item 2 70 in out)
    (for (i 0 140)
      (expect out i (work (sample i))))
    (free in)
    (finish out)))
