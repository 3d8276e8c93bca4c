;;; Shuffles of several types, and votes in a short subgroup and after lanes have returned.
;;;
;;; ALSO: --subgroup-size 2
;;; ALSO: --subgroup-size 16
;;; ALSO: --subgroup-size 64
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function stays ((me int)) -> bool (> (sample me) 300))

(kernel vote ((in (ptr int)) (out (ptr int)))
  (let ((me (local_id.x)) (x (at in me)) (row (ptradd out (* me 4)))
        (partner (xor (subgroup.lane) 1)))
    (set! (at row 0)
          (mix (mix (subgroup.shuffle x partner) (int (subgroup.shuffle (f16 x) partner)))
                          (mix (int (subgroup.shuffle (< x 500) (i8 partner)))
                               (at (subgroup.shuffle (ptradd in me) 1)))))
    (set! (at row 1) (subgroup.ballot true))
    (unless (stays me) (return))
    (set! (at row 2) (subgroup.ballot (< x 700)))
    (set! (at row 3) (mix (int (subgroup.any (<= x 300))) (int (subgroup.all (> x 300)))))))

(function main ()
  (let ((in (samples 74)) (out (filled 296 -1)) (size (device.subgroup_size)))
    (launch vote 1 74 in out)
    (for (me 0 74)
      (let ((start (- me (% me size))) (theirs (sample (xor me 1))) (present 0) (low 0))
        (for (other start (smin (+ start size) 74))
          (+= present (<< 1 (- other start)))
          (when (and (stays other) (< (sample other) 700))
            (+= low (<< 1 (- other start)))))
        (expect out (* me 4)
                (mix (mix theirs theirs) (mix (int (< theirs 500)) (sample (+ start 1)))))
        (expect out (+ (* me 4) 1) present)
        (expect out (+ (* me 4) 2) (if (stays me) low -1))
        (expect out (+ (* me 4) 3) (if (stays me) 1 -1))))
    (free in)
    (finish out)))
