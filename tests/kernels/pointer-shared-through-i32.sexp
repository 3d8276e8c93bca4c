;;; A shared address survives 32-bit arithmetic, as in PTX, and a global one 64-bit arithmetic.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel round-trip ((in (ptr int)) (out (ptr int)))
  (let ((cells (alloc.shared int 24)) (me (local_id.x)) (base (ptrtoint i32 cells)))
    (set! (at (inttoptr (ptr.shared int) (+ base (* 8 (i32 me)))))
          (at (inttoptr (ptr int) (+ (ptrtoint int in) (* 8 (global_id.x))))))
    (barrier)
    (let ((mirror (inttoptr (ptr.shared int) (zext int (+ base (* 8 (i32 (- 23 me))))))))
      (assert (= mirror (ptradd cells (- 23 me))))
      (set! (at out (global_id.x))
            (mix (mix (at mirror) (at cells (xor me 1))) (int (- (ptrtoint i32 mirror) base)))))))

(function main ()
  (let ((in (samples 96)) (out (filled 96 -1)))
    (launch round-trip 4 24 in out)
    (for (i 0 96)
      (let ((me (% i 24)))
        (expect out i
                (mix (mix (sample (+ (- i me) (- 23 me))) (sample (xor i 1))) (* 8 (- 23 me))))))
    (free in)
    (finish out)))
