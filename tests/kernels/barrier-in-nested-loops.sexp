;;; Barriers in an inner loop whose bound is the outer counter, with `continue` and `break` around
;;; them.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel nested ((out (ptr int)) (n int))
  (let ((cells (alloc.shared int 24)) (me (local_id.x)) (hash 0))
    (for (i 0 n)
      (for (j 0 i)
        (when (= (+ i j) 4) (continue))
        (set! (at cells me) (sample (+ me (* i j))))
        (barrier)
        (set! hash (mix hash (at cells (- 23 me))))
        (barrier)
        (when (= j 3) (break)))
      (when (= (% (+ me i) 3) 0)
        (set! hash (mix hash i))))
    (set! (at out me) hash)))

(function main ()
  (let ((out (filled 24 -1)))
    (launch nested 1 24 out 7)
    (for (me 0 24)
      (let ((hash 0))
        (for (i 0 7)
          (for (j 0 (smin i 4))
            (unless (= (+ i j) 4)
              (set! hash (mix hash (sample (+ (- 23 me) (* i j)))))))
          (when (= (% (+ me i) 3) 0)
            (set! hash (mix hash i))))
        (expect out me hash)))
    (finish out)))
