;;; So many barriers that can be skipped, in a loop, that the regions become one. Items meet at them
;;; in different iterations, and some return on the way.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(constant stages 27)

(function stage ((waits bool) (value int)) -> int
  (when waits
    (barrier))
  (mix value (if waits 1 2)))

(each (NAME INNER) ((three stage) (nine three) (all-stages nine))
  (function NAME ((waits bool) (value int)) -> int
    (INNER waits (INNER waits (INNER waits value)))))

(function leaves ((item int) (round int)) -> bool
  (and (= (% item 5) 3) (= round 2)))

(kernel rounds ((out (ptr int)))
  (let ((item (global_id.x)) (value item))
    (for (round 0 4)
      (set! (at out item) value)
      (when (leaves item round)
        (return))
      (set! value (all-stages (= (% round 2) (% item 2)) (+ value round))))
    (set! (at out item) value)))

(function main ()
  (let ((out (filled 24 0)))
    (launch rounds 2 12 out)
    (for (item 0 24)
      (let ((value item))
        (for (round 0 4)
          (when (leaves item round)
            (break))
          (+= value round)
          (for (_ 0 stages)
            (set! value (mix value (if (= (% round 2) (% item 2)) 1 2)))))
        (expect out item value)))
    (finish out)))
