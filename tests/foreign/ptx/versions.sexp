;;; Two groups of four reverse 0 to 7, times 5 plus a half, but for the last. Four threads add twice
;;; the ballot 7.
;;;
;;; OUT: 15.5 0.5 35.5 25.5 7
;;; OUT: 56 56 2016

(import "version-1.4.ptx" (reverse ((data (ptr f32)) (n i32))))
(import "version-2.3.ptx" (count ((out (ptr i32)))))
(import "version-3.2.ptx" (total ((out (ptr i32)))) (in_step ((out (ptr i32)))))

(function main ()
  (let ((x (alloc f32 8)) (data (alloc.device f32 8)))
    (for (i 0 8) (set! (at x i) (f32 i)))
    (copy data x 8)
    (launch reverse 2 4 data 7)
    (copy x data 8)
    (printf "%g %g %g %g %g\n" (at x 0) (at x 3) (at x 4) (at x 6) (at x 7))
    (free x)
    (free data))
  (let ((n (alloc i32 3)) (out (alloc.device i32 3)))
    (mem.fill n 0 3)
    (copy out n 3)
    (launch count 1 4 out)
    (launch total 1 32 (ptradd out 1))
    (launch in_step 1 64 (ptradd out 2))
    (copy n out 3)
    (print (at n 0) (at n 1) (at n 2))
    (free n)
    (free out)))
