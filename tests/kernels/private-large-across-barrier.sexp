;;; Each item keeps 4 KiB, indexed by values from other items, across barriers.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel keep ((out (ptr int)))
  (let ((mine (alloc.private int 512)) (cells (alloc.shared int 70)) (me (local_id.x)) (hash 0))
    (for (i 0 512)
      (set! (at mine i) (+ (* (global_id.x) 1000) i)))
    (for (round 0 3)
      (set! (at cells me) (% (sample (+ me round)) 512))
      (barrier)
      (set! hash (mix hash (at mine (at cells (- 69 me)))))
      (barrier))
    (set! (at out (global_id.x)) (mix hash (at mine 511)))))

(function main ()
  (let ((out (filled 210 -1)))
    (launch keep 3 70 out)
    (for (i 0 210)
      (let ((hash 0))
        (for (round 0 3)
          (set! hash (mix hash (+ (* i 1000) (% (sample (+ (- 69 (% i 70)) round)) 512)))))
        (expect out i (mix hash (+ (* i 1000) 511)))))
    (finish out)))
