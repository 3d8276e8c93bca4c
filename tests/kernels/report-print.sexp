;;; Kernels print in order with the host and with each other, once for each item that gets there.
;;;
;;; OUT: before
;;; OUT: item 0 of   5: +0.50 ff zero
;;; OUT: 0 true 0.25000000000000000 x
;;; OUT: item 1 of   5: +1.50 fe odd
;;; OUT: item 2 of   5: +2.50 fd even
;;; OUT: 2 true 0.25000000000000000 x
;;; OUT: tick
;;; OUT: tick
;;; OUT: tick
;;; OUT: after

(kernel talk ((n int))
  (let ((me (local_id.x)))
    (for (turn 0 n)
      (when (= turn me)
        (printf "item %d of %3u: %+.2f %hhx %s\n" me (local_size.x i32) (+ (f32 me) 0.5) (not me)
                (cond ((= me 0) "zero") ((= (% me 2) 1) "odd") (else "even")))
        (when (= (% me 2) 0)
          (print (i8 me) true (the f16 0.25) 'x')))
      (barrier))
    (when (>= me 2)
      (printf "tick\n"))))

(function main ()
  (printf "before\n")
  (launch talk 1 5 3)
  (sync)
  (printf "after\n"))
