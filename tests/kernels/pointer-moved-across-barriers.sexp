;;; Pointers and an index that every item moves alike, through a barrier and an inner loop that
;;; items leave apart; and two that have no one start, because they change places.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel walk ((in (ptr int)) (out (ptr int)) (rounds int) (step i32))
  (let ((me (local_id.x)) (hash 0) (index (+ me 100))
        (bytes (ptrcast (ptr i8) (ptradd in me))) (ragged (ptradd in me))
        (one (ptradd in me)) (other (ptradd in (* 2 me))))
    (for (round 0 rounds)
      (set! hash (mix hash (+ (at (ptrcast (ptr int) bytes)) (at ragged))))
      (barrier)
      (set! hash (mix hash (- (at one) (at in index))))
      (set! bytes (ptrcast (ptr i8) (ptradd (ptrcast (ptr int) (ptradd bytes 8)) step)))
      (-= index (sext int step))
      (for (k 0 (% me 3))
        (set! ragged (ptradd ragged 2)))
      (let ((was one))
        (set! one (ptradd other 1))
        (set! other was)))
    (set! (at out me) (mix hash index))))

(function main ()
  (let ((in (samples 200)) (out (filled 24 -1)))
    (launch walk 1 24 in out 5 7)
    (for (me 0 24)
      (let ((hash 0) (one me) (other (* 2 me)))
        (for (round 0 5)
          (set! hash (mix hash (+ (sample (+ me (* 8 round))) (sample (+ me (* 2 round (% me 3)))))))
          (set! hash (mix hash (- (sample one) (sample (- (+ me 100) (* 7 round))))))
          (let ((was one))
            (set! one (+ other 1))
            (set! other was)))
        (expect out me (mix hash (+ me 65)))))
    (free in)
    (finish out)))
