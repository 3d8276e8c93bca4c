;;; An `alloc.shared` is one array however often it is reached, and two instructions are two arrays.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function first () -> (ptr.shared int) (alloc.shared int 16))
(function second () -> (ptr.shared int) (alloc.shared int 16))

(kernel twice ((out (ptr int)))
  (let ((me (local_id.x)))
    (set! (at (first) me) (sample me))
    (set! (at (second) me) me)
    (assert (and (= (first) (first)) (!= (first) (second))))
    (barrier)
    (set! (at out me) (mix (at (first) (- 15 me)) (at (second) (xor me 1))))))

(function main ()
  (let ((out (filled 16 -1)))
    (launch twice 1 16 out)
    (for (me 0 16)
      (expect out me (mix (sample (- 15 me)) (xor me 1))))
    (finish out)))
