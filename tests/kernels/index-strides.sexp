;;; Reversed, doubled, shifted, complemented and cancelling indices, at several element sizes.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel stride ((in (ptr int)) (out (ptr int)) (step i32))
  (let ((i (global_id.x i32)) (words (ptrcast (ptr i32) in)) (bytes (ptrcast (ptr i8) in)))
    (set! (at out (- 39 i))
          (mix (mix (mix (at in (- 100 i)) (at in (* i 3)))
                    (mix (at in (<< i 33)) (at in (* i step))))
               (mix (mix (at (ptradd in 40) (not i)) (at in (- (+ i step) i)))
                    (mix (int (at words (* 2 i))) (zext int (at bytes (* 8 i)))))))))

(function main ()
  (let ((in (samples 200)) (out (filled 40 -1)))
    (launch stride 1 40 in out 4)
    (for (i 0 40)
      (expect out (- 39 i)
              (mix (mix (mix (sample (- 100 i)) (sample (* i 3)))
                        (mix (sample (* i 2)) (sample (* i 4))))
                   (mix (mix (sample (- 39 i)) (sample 4)) (mix (sample i) (% (sample i) 256))))))
    (free in)
    (finish out)))
