;;; One kernel is given separate buffers, one buffer twice, and two that overlap at an offset.
;;;
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel update ((a (ptr int)) (b (ptr int)) (rounds int))
  (let ((i (* 2 (global_id.x))))
    (for (round 0 rounds)
      (set! (at a i) (mix (at a i) (at b i)))
      (set! (at b i) (+ (at b i) (at a (+ i 1)))))))

(function try ((offset int))
  (let ((buffer (samples 160)) (model (alloc int 160)))
    (copy model buffer 160)
    (launch update 2 20 buffer (ptradd buffer offset) 3)
    (for (i 0 80 2)
      (for (round 0 3)
        (set! (at model i) (mix (at model i) (at model (+ i offset))))
        (+= (at model (+ i offset)) (at model (+ i 1)))))
    (for (i 0 160)
      (expect buffer i (at model i)))
    (free model)
    (finish buffer)))

(function main ()
  (try 80)
  (try 0)
  (try 1))
