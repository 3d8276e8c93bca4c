;;; An address that is contiguous inside a loop is not after it, since items leave at different
;;; times.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel search ((in (ptr int)) (out (ptr int)))
  (let ((i (global_id.x i32)) (p (ptradd in i)) (steps 0))
    (while (and (< steps 9) (< (at p) 700))
      (set! p (ptradd p 3))
      (+= i 2)
      (+= steps 1))
    (set! (at out (global_id.x)) (mix (mix (at p) (at in i)) (at in steps)))))

(function main ()
  (let ((in (samples 100)) (out (filled 64 -1)))
    (launch search 1 64 in out)
    (for (i 0 64)
      (let ((steps 0))
        (while (and (< steps 9) (< (sample (+ i (* steps 3))) 700))
          (+= steps 1))
        (expect out i (mix (mix (sample (+ i (* steps 3))) (sample (+ i (* steps 2))))
                           (sample steps)))))
    (free in)
    (finish out)))
