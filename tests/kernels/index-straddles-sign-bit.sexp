;;; 32-bit indices cross 2^31 and 2^32 among neighbouring lanes, with a bias that brings them in
;;; bounds.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel straddle ((in (ptr int)) (out (ptr int)) (start i32) (bias int))
  (let ((me (local_id.x)) (i (+ start (local_id.x i32))) (row (ptradd out (* me 4))))
    ;; Unsigned, every index is in order.
    (set! (at row 0) (at in (- (zext int i) bias)))
    ;; Signed, those past the wrap are 2^32 lower.
    (if (>= i 0)
        (set! (at row 1) (at in (- (sext int i) bias)))
        (set! (at row 1) (at in (+ (- (sext int i) bias) 0x100000000))))
    (set! (at row 2) (mix (sext int i) (zext int (* i 2))))
    (set! (at row 3) (if (< i 0) (at (ptradd (ptradd in 0x80000000) i)) -2))))

(function main ()
  (let ((in (samples 32)) (out (filled 128 -1)) (start (- 0x80000000 5)))
    (launch straddle 1 32 in out (i32 start) start)
    (for (me 0 32)
      (let ((i (+ start me)))
        (expect out (* me 4) (sample me))
        (expect out (+ (* me 4) 1) (sample me))
        (expect out (+ (* me 4) 2) (mix (if (< me 5) i (- i 0x100000000)) (% (* i 2) 0x100000000)))
        (expect out (+ (* me 4) 3) (if (< me 5) -2 (sample (- me 5))))))
    (free in)
    (finish out)))
