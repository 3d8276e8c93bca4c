;;; Lanes that are switched off hold null or wild addresses, and so do branches that no lane takes.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel guarded ((in (ptr int)) (out (ptr int)) (n int) (far int))
  (let ((i (global_id.x)) (null (inttoptr (ptr int) 0)) (sum 0))
    (when (< i n)
      (let ((x (at in i)) (p (if (< x 500) (ptradd in (% x n)) null)))
        (when (!= p null) (+= sum (at p)))
        (when (= (% x 3) 0) (+= sum (at in (* (% x 3) far))))
        (when (> x 1000) (+= sum (at in far)))
        (when (< x 0) (set! (at out far) 1))
        (when (= x 1001) (+= sum (at in (+ far i))))
        (for (j 1000 x) (+= sum (at null)))
        (set! (at out i) sum)))))

(function main ()
  (let ((in (samples 45)) (out (filled 64 -1)))
    (launch guarded 2 32 in out 45 (<< 1 44))
    (for (i 0 64)
      (let ((x (sample i)))
        (expect out i (if (< i 45)
                          (+ (if (< x 500) (sample (% x 45)) 0) (if (= (% x 3) 0) (sample 0) 0))
                          -1))))
    (free in)
    (finish out)))
