;;; Lanes follow x-then-y-then-z order through rows that do not divide the subgroup, and the last is
;;; short.
;;;
;;; ALSO: --subgroup-size 1
;;; ALSO: --subgroup-size 8
;;; ALSO: --subgroup-size 64
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function item () -> int
  (+ (local_id.x) (* 7 (+ (local_id.y) (* 5 (local_id.z))))))

(function position () -> int
  (mix (mix (subgroup.size) (int (subgroup.count i32))) (mix (subgroup.id) (subgroup.lane))))

(kernel alone ((out (ptr int)))
  (set! (at out (item)) (position)))

(kernel together ((out (ptr int)))
  (assert (= (and (lshr (subgroup.active) (subgroup.lane)) 1) 1) "the caller is not active")
  (set! (at out (item)) (mix (position) (subgroup.shuffle (item) 0))))

(function main ()
  (let ((first (filled 70 -1)) (second (filled 70 -1)) (size (device.subgroup_size)))
    (launch.3d alone 1 1 1 7 5 2 first)
    (launch.3d together 1 1 1 7 5 2 second)
    (for (me 0 70)
      (let ((wanted (mix (mix size (/ (+ 69 size) size)) (mix (/ me size) (% me size)))))
        (expect first me wanted)
        (expect second me (mix wanted (- me (% me size))))))
    (finish first)
    (finish second)))
