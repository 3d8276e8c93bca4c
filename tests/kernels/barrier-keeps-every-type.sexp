;;; Values of every type, varying and uniform, live across barriers in a loop that swaps two of
;;; them.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel keep ((in (ptr int)) (out (ptr int)) (rounds int))
  (let ((me (local_id.x)) (x (at in me)) (uniform (at in 3))
        (odd (= (% (at in me) 2) 1)) (letter (char (+ x 65)))
        (byte (i8 x)) (short (i16 (* x 99))) (word (i32 (* x 9999999)))
        (half (f16 x)) (brain (bf16 (% x 200))) (single (f32 x)) (double (float x))
        (here (if odd (ptradd in me) in)) (there (ptradd in 7)))
    (for (round 0 rounds)
      (barrier)
      (let ((was here))
        (set! here there)
        (set! there was))
      (set! odd (not odd)))
    (let ((row (ptradd out (* me 3))))
      (set! (at row 0) (mix (mix (mix (int byte) (int short)) (int word)) uniform))
      (set! (at row 1) (mix (mix (mix (int half) (int brain)) (int single)) (int double)))
      (set! (at row 2) (mix (mix (mix (int odd) (int letter)) (at here)) (at there))))))

(function main ()
  (let ((in (samples 20)) (out (filled 60 -1)))
    (launch keep 1 20 in out 3)
    (for (me 0 20)
      (let ((x (sample me)) (odd (= (% x 2) 1)))
        (expect out (* me 3)
                (mix (mix (mix (int (i8 x)) (int (i16 (* x 99)))) (int (i32 (* x 9999999))))
                     (sample 3)))
        (expect out (+ (* me 3) 1) (mix (mix (mix x (% x 200)) x) x))
        (expect out (+ (* me 3) 2)
                (mix (mix (mix (int (not odd)) (+ x 65)) (sample 7)) (if odd x (sample 0))))))
    (free in)
    (finish out)))
