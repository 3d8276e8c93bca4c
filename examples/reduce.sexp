;;; The sum of an array, in three stages: each work-item adds up its share, each group adds up its
;;; items' sums in shared memory, and the groups meet in one atomic addition each.

(constant group-size 256)

(kernel sum ((values (ptr int)) (n int) (total (ptr int)))
  (group.require group-size 1 1)
  (let ((partial (alloc.shared int group-size))   ; One array for the whole group.
        (me (local_id.x))
        (mine 0))
    ;; Stepping by the size of the launch keeps neighbouring items on neighbouring elements.
    (for (i (global_id.x) n (global_size.x))
      (+= mine (at values i)))
    (set! (at partial me) mine)

    ;; Fold the upper half onto the lower until one sum is left. The barrier lets each round see
    ;; what the last one wrote. `(group.reduce.add mine)` would do all this in one opcode.
    (let ((half (/ group-size 2)))
      (while (> half 0)
        (barrier)
        (when (< me half)
          (+= (at partial me) (at partial (+ me half))))
        (/= half 2)))

    ;; Groups run in any order, or at once, so only an atomic can combine their results.
    (when (= me 0)
      (atomic.add total (at partial 0)))))

(function main ()
  (let ((n 500000)
        (values (alloc int n))
        (total (alloc int 1))
        (device-values (alloc.device int n))
        (device-total (alloc.device int 1))
        (expected 0))
    (for (i 0 n)
      (set! (at values i) (% (* i i) 1009))
      (+= expected (at values i)))
    (set! (at total) 0)

    (copy device-values values n)
    (copy device-total total 1)
    (launch sum 32 group-size device-values n device-total)   ; 32 groups
    (copy total device-total 1)

    (assert (= (at total) expected) "the device's sum differs from the host's")
    (printf "the sum of %d values is %d\n" n (at total))
    (free device-total)
    (free device-values)
    (free total)
    (free values)))
