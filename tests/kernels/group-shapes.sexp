;;; Every position opcode, and an exchange through shared memory, in groups of awkward shapes.
;;;
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel locate ((out (ptr int)))
  (let ((cells (alloc.shared int 1024))
        (items (* (local_size.x) (local_size.y) (local_size.z)))
        (me (+ (local_id.x) (* (local_size.x) (+ (local_id.y) (* (local_size.y) (local_id.z))))))
        (group (+ (group_id.x)
                  (* (num_groups.x) (+ (group_id.y) (* (num_groups.y) (group_id.z)))))))
    (set! (at cells me) (mix (mix (global_id.x) (int (global_id.y i32))) (global_id.z)))
    (barrier)
    (set! (at out (+ (* group items) me))
          (mix (at cells (- items me 1))
               (mix (mix (global_size.x) (global_size.y)) (global_size.z))))))

(function try ((x int) (y int) (z int))
  (let ((items (* x y z)) (out (filled (+ (* 4 items) 1) -1)))
    (launch.3d locate 2 1 2 x y z out)
    (for (group 0 4)
      (for (me 0 items)
        (let ((position (mix (mix (+ (* (% group 2) x) (% me x)) (% (/ me x) y))
                             (+ (* (/ group 2) z) (/ me x y)))))
          (expect out (+ (* group items) (- items me 1))
                  (mix position (mix (mix (* 2 x) y) (* 2 z)))))))
    (expect out (* 4 items) -1)
    (finish out)))

(function main ()
  (try 1 1 1)
  (try 7 3 2)
  (try 1 256 1)
  (try 20 5 1)
  (try 1024 1 1))
