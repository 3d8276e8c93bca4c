;;; Buffers of `bool`, `char`, bytes and half floats, stored under a mask that must spare
;;; neighbours.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel narrow ((flags (ptr bool)) (letters (ptr char)) (bytes (ptr i8)) (halves (ptr f16))
                (out (ptr int)))
  (let ((me (local_id.x)) (x (sample me)))
    (set! (at flags me) (< x 500))
    (set! (at letters me) 'a')
    (set! (at bytes me) -1)
    (set! (at halves me) 3)
    (barrier)
    (when (at flags (- 36 me))
      (set! (at letters me) (char (+ 0x1f600 me)))
      (set! (at bytes me) (i8 me))
      (set! (at halves me) (f16 x)))
    (barrier)
    (when (> x 100)
      (set! (at out me) (mix (mix (int (at flags me)) (int (at letters me)))
                             (mix (int (at bytes me)) (int (at halves me))))))))

(function main ()
  (let ((flags (alloc.device bool 37)) (letters (alloc.device char 37))
        (bytes (alloc.device i8 37)) (halves (alloc.device f16 37)) (out (filled 37 -1)))
    (launch narrow 1 37 flags letters bytes halves out)
    (for (me 0 37)
      (let ((x (sample me)) (flag (int (< x 500))))
        (expect out me (cond ((<= x 100) -1)
                             ((< (sample (- 36 me)) 500) (mix (mix flag (+ 0x1f600 me)) (mix me x)))
                             (else (mix (mix flag 97) (mix -1 3)))))))
    (free flags)
    (free letters)
    (free bytes)
    (free halves)
    (finish out)))
