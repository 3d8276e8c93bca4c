;;; Exchange, compare-and-swap, load and store of floats and pointers, which compare by their bits.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel swap ((floats (ptr f32)) (pointers (ptr (ptr int))) (out (ptr int)))
  (let ((me (local_id.x)) (cell (ptradd floats me)) (slot (ptradd pointers me))
        (row (ptradd out (* 4 me))))
    (atomic.store.release cell (if (= (% me 2) 0) 0.0 -0.0))
    (atomic.cas cell 0.0 nan)
    (atomic.cas cell nan 5)
    (set! (at row 0) (int (bitcast i32 (atomic.exchange cell (f32 me)))))
    (set! (at row 1) (int (atomic.load.acquire cell)))
    (atomic.store slot row)
    (atomic.cas slot (ptradd row (% me 2)) (ptradd row 1))
    (set! (at row 2) (- (ptrtoint int (atomic.exchange slot out)) (ptrtoint int row)))
    (set! (at row 3) (int (= (atomic.load slot) out)))))

(function main ()
  (let ((floats (alloc.device f32 10)) (pointers (alloc.device (ptr int) 10)) (out (filled 40 -1)))
    (launch swap 1 10 floats pointers out)
    (for (me 0 10)
      (let ((even (= (% me 2) 0)))
        (expect out (* 4 me) (if even 0x40a00000 -0x80000000))
        (expect out (+ (* 4 me) 1) me)
        (expect out (+ (* 4 me) 2) (if even 8 0))
        (expect out (+ (* 4 me) 3) 1)))
    (free floats)
    (free pointers)
    (finish out)))
