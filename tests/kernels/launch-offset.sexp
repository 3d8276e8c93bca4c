;;; The offset moves `global_id` and nothing else, also across 2^31 and 2^32, where its `i32` form
;;; wraps.
;;;
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel moved ((out (ptr int)))
  (let ((x (- (global_id.x) (global_offset.x))) (y (- (global_id.y) (global_offset.y))))
    (set! (at out (+ (* y (global_size.x)) x))
          (mix (mix (mix (global_id.x) (global_id.y)) (mix (group_id.x) (global_offset.z)))
               (mix (sext int (global_id.x i32)) (zext int (global_id.x i32)))))))

(function try ((left int) (top int))
  (let ((out (filled 96 -1)))
    (launch.2d.offset moved 2 2 12 2 left top out)
    (for (y 0 4)
      (for (x 0 24)
        (let ((id (+ left x)))
          (expect out (+ (* y 24) x) (mix (mix (mix id (+ top y)) (mix (/ x 12) 0))
                                          (mix (int (i32 id)) (and id 0xffffffff)))))))
    (finish out)))

(function main ()
  (try 1000 7)
  (try (- 0x80000000 3) 0)
  (try (- 0x100000000 15) 0x100000000))
