;;; The host stores device pointers in a buffer, one kernel rearranges them, and another follows
;;; them.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel advance ((rows (ptr (ptr int))))
  (let ((i (global_id.x)))
    (set! (at rows i) (ptradd (at rows i) i))))

(kernel follow ((rows (ptr (ptr int))) (out (ptr int)))
  (let ((i (global_id.x)))
    (set! (at out i) (at (at rows (- 19 i))))))

(function main ()
  (let ((a (samples 20)) (b (filled 20 7)) (out (filled 20 -1))
        (rows (alloc (ptr int) 20)) (device-rows (alloc.device (ptr int) 20)))
    (for (i 0 20)
      (set! (at rows i) (if (= (% i 3) 0) b a)))
    (copy device-rows rows 20)
    (launch advance 1 20 device-rows)
    (launch follow 1 20 device-rows out)
    (copy rows device-rows 20)
    (for (i 0 20)
      (let ((wanted (if (= (% i 3) 0) 7 (sample i))))
        (expect out (- 19 i) wanted)
        (expect (at rows i) 0 wanted)))
    (free rows)
    (free device-rows)
    (free a)
    (free b)
    (finish out)))
