;;; Half of the items return in each round of a reduction, item 0 first, and the last one finishes
;;; it.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel sum ((out (ptr int)))
  (let ((cells (alloc.shared int 128)) (me (- 127 (local_id.x))) (half (/ (local_size.x) 2)))
    (set! (at cells me) (sample (+ me (group_id.x))))
    (while (> half 0)
      (when (>= me half) (return))
      (barrier)
      (set! (at cells me) (mix (at cells me) (at cells (+ me half))))
      (/= half 2))
    (set! (at out (group_id.x)) (at cells 0))))

(function model ((group int) (me int) (half int)) -> int
  (if (= half 128)
      (sample (+ me group))
      (mix (model group me (* half 2)) (model group (+ me half) (* half 2)))))

(function main ()
  (let ((out (filled 3 -1)))
    (launch sum 3 128 out)
    (for (group 0 3)
      (expect out group (model group 0 1)))
    (finish out)))
