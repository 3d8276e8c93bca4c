;;; Two shared parameters, dynamic shared memory, an array and shared data, none of which overlap.
;;;
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(data scratch (ptr.shared int) (10))

(kernel sized ((bytes (ptr.shared i8)) (out (ptr int)) (cells (ptr.shared int)) (n int))
  (let ((dynamic (shared.dynamic int)) (fixed (alloc.shared i16 10)) (me (local_id.x)) (hash 0))
    (assert (= (and (ptrtoint int dynamic) 127) 0) "dynamic shared memory is misaligned")
    (for (i me n 10)
      (set! (at bytes i) (i8 i))
      (set! (at cells i) (sample i))
      (set! (at dynamic i) (+ i (group_id.x))))
    (set! (at fixed me) -7)
    (set! (at scratch me) me)
    (barrier)
    (for (i 0 n)
      (set! hash (mix hash (+ (int (at bytes i)) (at cells i) (at (shared.dynamic int) i)))))
    (set! (at out (global_id.x))
          (mix hash (+ (shared.dynamic_bytes) (int (at fixed (- 9 me))) (at scratch (- 9 me)))))))

(function try ((n int))
  (let ((out (filled 30 -1)))
    (launch.dynamic sized 3 10 (* n 8) n out n n)
    (for (item 0 30)
      (let ((hash 0))
        (for (i 0 n)
          (set! hash (mix hash (+ i (sample i) i (/ item 10)))))
        (expect out item (mix hash (+ (* n 8) -7 (- 9 (% item 10)))))))
    (finish out)))

(function main ()
  (try 3)
  (try 101))
