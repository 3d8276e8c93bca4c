;;; A loop that runs while any item has work, then votes and a broadcast, in a group of rows.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel agree ((out (ptr int)))
  (let ((me (+ (local_id.x) (* 6 (local_id.y)))) (left (sample me)) (rounds 0))
    (while (group.any (> left 0))
      (/= left 3)
      (+= rounds 1))
    (set! (at out me) (mix (mix rounds (group.broadcast (sample me) 13))
                           (mix (int (group.all (< me 30))) (int (group.all (< me 29))))))))

(function main ()
  (let ((out (filled 30 -1)) (largest 0) (rounds 0))
    (launch.2d agree 1 1 6 5 out)
    (for (me 0 30)
      (set! largest (smax largest (sample me))))
    (while (> largest 0)
      (/= largest 3)
      (+= rounds 1))
    (for (me 0 30)
      (expect out me (mix (mix rounds (sample 13)) (mix 1 0))))
    (finish out)))
