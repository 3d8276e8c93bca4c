;;; Uniform branches and loops under divergent ones, with uniform values that meet at divergent
;;; joins.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function choose ((x int) (mode int)) -> int
  (let ((result 5) (tag 0))
    (if (< x 500)
        (if (= mode 0)
            (set! tag 1)
            (for (i 0 mode) (set! result (mix result i))))
        (cond ((= mode 1) (return 77))
              ((or (= mode 2) (= (% x 3) 0)) (set! tag 2))
              (else (set! result (/ x (+ mode 1))))))
    (when (and (= tag 0) (> mode 2))
      (set! tag mode))
    (mix result tag)))

(kernel each-item ((in (ptr int)) (out (ptr int)))
  (set! (at out (global_id.x)) (choose (at in (global_id.x)) (group_id.x))))

(function main ()
  (let ((in (samples 200)) (out (filled 200 -1)))
    (launch each-item 5 40 in out)
    (for (i 0 200)
      (expect out i (choose (sample i) (/ i 40))))
    (free in)
    (finish out)))
