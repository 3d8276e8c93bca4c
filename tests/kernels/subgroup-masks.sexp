;;; Sets of lanes work under masks of their own: in different branches, and side by side at one
;;; instruction.
;;;
;;; ALSO: --subgroup-size 8
;;; ALSO: --subgroup-size 64
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function team-of ((me int)) -> int (% (sample me) 3))

(kernel teams ((out (ptr int)))
  (let ((me (local_id.x)) (x (sample (+ me 100))) (row (ptradd out (* me 3))) (mask 0))
    (for (team 0 3)
      (let ((members (subgroup.ballot (= (team-of me) team))))
        (when (= (team-of me) team) (set! mask members))))
    (set! (at row 0) (mix (subgroup.reduce.add x mask) (subgroup.ballot (< x 500) mask)))
    (set! (at row 1) (cond ((= (team-of me) 0) (subgroup.shuffle x (ctz mask) mask))
                           ((= (team-of me) 1) (subgroup.exscan.add x mask))
                           (else (subgroup.barrier mask)
                                 (int (subgroup.any (> x 900) mask)))))
    (set! (at row 2) (subgroup.ballot true))))

(function main ()
  (let ((out (filled 192 -1)) (size (device.subgroup_size)))
    (launch teams 1 64 out)
    (for (me 0 64)
      (let ((start (- me (% me size))) (sum 0) (low 0) (first -1) (before 0) (high false))
        (for (other start (+ start size))
          (when (= (team-of other) (team-of me))
            (let ((x (sample (+ other 100))))
              (+= sum x)
              (+= low (<< (int (< x 500)) (- other start)))
              (when (< first 0) (set! first x))
              (when (< other me) (+= before x))
              (set! high (or high (> x 900))))))
        (expect out (* me 3) (mix sum low))
        (expect out (+ (* me 3) 1)
                (cond ((= (team-of me) 0) first) ((= (team-of me) 1) before) (else (int high))))
        (expect out (+ (* me 3) 2) (lshr -1 (- 64 size)))))
    (finish out)))
