;;; An operation without a mask leaves out lanes that are on their way to return, however far off it
;;; is.
;;;
;;; ALSO: --subgroup-size 8
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function rounds-of ((me int)) -> int (% (sample me) 5))

(kernel thin-out ((out (ptr int)))
  (let ((me (local_id.x)) (hash 0))
    (for (round 0 (rounds-of me))
      (set! hash (mix hash (subgroup.ballot true)))
      (set! hash (mix hash (subgroup.reduce.add round))))
    (for (i 0 (% me 3))
      (+= hash 1))
    (set! (at out me) hash)))

(function main ()
  (let ((out (filled 64 -1)) (size (device.subgroup_size)))
    (launch thin-out 1 64 out)
    (for (me 0 64)
      (let ((hash 0))
        (for (round 0 (rounds-of me))
          (let ((present 0))
            (for (lane 0 size)
              (when (< round (rounds-of (+ (- me (% me size)) lane)))
                (+= present (<< 1 lane))))
            (set! hash (mix (mix hash present) (* round (popcount present))))))
        (expect out me (+ hash (% me 3)))))
    (finish out)))
