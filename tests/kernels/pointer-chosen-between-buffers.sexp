;;; Two buffers trade places each round, and are then indexed from a lane whose own index has
;;; wrapped.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel ping-pong ((a (ptr int)) (b (ptr int)) (rounds int))
  (let ((me (local_id.x i32)))
    (for (round 0 rounds)
      (set! (at b me) (if (ugt me 0) (mix (at a me) (at a (zext int (- me 1)))) round))
      (barrier)
      (let ((written b))
        (set! b a)
        (set! a written)))))

(function model ((me int) (rounds int)) -> int
  (cond ((= rounds 0) (sample me))
        ((= me 0) (- rounds 1))
        (else (mix (model me (- rounds 1)) (model (- me 1) (- rounds 1))))))

(function main ()
  (let ((a (samples 40)) (b (filled 40 -1)))
    (launch ping-pong 1 40 a b 3)
    (for (me 0 40)
      (expect a me (model me 2))
      (expect b me (model me 3)))
    (free a)
    (finish b)))
