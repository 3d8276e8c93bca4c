;;; Each value of a specialized parameter gets code of its own, array sizes included. Floats go by
;;; bits.
;;;
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel window ((out (ptr int)) (size i32) (zero f32))
  (let ((size (specialize size)) (mine (alloc.private int size))
        (ours (alloc.shared int (* size 8)))
        (me (local_id.x i32)) (hash (int (bitcast i32 (specialize zero)))))
    (for (i 0 size)
      (set! (at ours (+ (* me size) i)) (sample (int (+ me i)))))
    (barrier)
    (for (i 0 size)
      (set! (at mine i) (at ours (+ (* (- 7 me) size) i))))
    (for (i 0 size)
      (set! hash (mix hash (at mine (- size i 1)))))
    (set! (at out me) hash)))

(function try ((size int) (zero f32) (bits int))
  (let ((out (filled 8 -1)))
    (launch window 1 8 out (i32 size) zero)
    (for (me 0 8)
      (let ((hash bits))
        (for (i (- size 1) -1 -1)
          (set! hash (mix hash (sample (+ (- 7 me) i)))))
        (expect out me hash)))
    (finish out)))

(function main ()
  (try 1 0.0 0)
  (try 5 0.0 0)
  (try 5 -0.0 -0x80000000)
  (try 1 0.0 0))
