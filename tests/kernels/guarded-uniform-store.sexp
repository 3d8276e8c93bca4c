;;; One lane, not the first, stores its own value to an address that all lanes share.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel elect ((out (ptr int)))
  (let ((cell (alloc.shared int 1)) (me (local_id.x)) (group (group_id.x)))
    (when (= me (% (sample group) 40))
      (set! (at cell) (sample me))
      (set! (at out (* 2 group)) me))
    (barrier)
    (for (i 0 40)
      (when (and (= i me) (= me (- 39 group)))
        (set! (at out (+ (* 2 group) 1)) (+ (at cell) i))))))

(function main ()
  (let ((out (filled 20 -1)))
    (launch elect 10 40 out)
    (for (group 0 10)
      (let ((elected (% (sample group) 40)))
        (expect out (* 2 group) elected)
        (expect out (+ (* 2 group) 1) (+ (sample elected) (- 39 group)))))
    (finish out)))
