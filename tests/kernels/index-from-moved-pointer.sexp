;;; The host passes a pointer into a buffer, the kernel moves it far away, and indices lead back.
;;;
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel gather ((in (ptr int)) (out (ptr int)) (away int) (start i32))
  (let ((me (local_id.x i32)) (moved (ptradd in away)))
    (when (> me 2)
      (set! (at out me) (at moved (+ start me -3))))))

(function try ((inside int) (away int))
  (let ((in (samples 29)) (out (filled 32 -1)))
    (launch gather 1 32 (ptradd in inside) out away (i32 (- 0 inside away)))
    (for (me 0 32)
      (expect out me (if (> me 2) (sample (- me 3)) -1)))
    (free in)
    (finish out)))

(function main ()
  (try 20 0)
  (try 29 -0x30000000)
  (try 0 0x80000000))
