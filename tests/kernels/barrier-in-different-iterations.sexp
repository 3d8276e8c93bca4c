;;; Items meet at one barrier in different iterations, so even the loop's counter differs after it.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel meet ((out (ptr int)) (n int))
  (let ((cells (alloc.shared int 36)) (me (local_id.x)) (hash 0))
    (for (i 0 n)
      (let ((square (* i i)))
        (when (= i (% me 5))
          (set! (at cells me) (+ i 100))
          (barrier)
          (set! hash (mix hash (at cells (% (+ me 1) 36)))))
        (set! hash (mix hash (+ square i)))))
    (set! (at out me) hash)))

(function main ()
  (let ((out (filled 36 -1)))
    (launch meet 1 36 out 6)
    (for (me 0 36)
      (let ((hash 0))
        (for (i 0 6)
          (when (= i (% me 5))
            (set! hash (mix hash (+ (% (% (+ me 1) 36) 5) 100))))
          (set! hash (mix hash (+ (* i i) i))))
        (expect out me hash)))
    (finish out)))
