;;; A loop whose trip count differs per item holds a barrier that no item reaches.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel count ((out (ptr int)) (never int))
  (let ((cells (alloc.shared int 36)) (me (local_id.x)) (hash 0))
    (for (i 0 (% (sample me) 9))
      (set! hash (mix hash (+ i me)))
      (when (= i never) (barrier))
      (+= hash 1))
    (set! (at cells me) hash)
    (barrier)
    (set! (at out me) (at cells (- 35 me)))))

(function main ()
  (let ((out (filled 36 -1)))
    (launch count 1 36 out 100)
    (for (me 0 36)
      (let ((hash 0))
        (for (i 0 (% (sample me) 9))
          (set! hash (+ (mix hash (+ i me)) 1)))
        (expect out (- 35 me) hash)))
    (finish out)))
