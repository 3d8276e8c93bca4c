;;; Some items return before the first barrier and others between barriers. One whole group returns.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function leaves-at ((i int)) -> int
  (if (= (/ i 40) 1) 0 (% (sample i) 4)))

(kernel leave ((out (ptr int)))
  (let ((cells (alloc.shared int 40)) (me (local_id.x)) (i (global_id.x)) (place (ptradd out i)))
    (set! (at cells me) (* i 7))
    (when (= (leaves-at i) 0) (return))
    (barrier)
    (+= (at place) (at cells (- 39 me)))
    (when (= (leaves-at i) 1) (return))
    (barrier)
    (+= (at place) 10000)
    (when (= (leaves-at i) 2) (return))
    (barrier)
    (+= (at place) 100000)))

(function main ()
  (let ((out (filled 200 0)))
    (launch leave 5 40 out)
    (for (i 0 200)
      (let ((stage (leaves-at i)) (mirror (+ (* (/ i 40) 40) (- 39 (% i 40)))))
        (expect out i (+ (if (> stage 0) (* mirror 7) 0)
                         (if (> stage 1) 10000 0)
                         (if (> stage 2) 100000 0)))))
    (finish out)))
