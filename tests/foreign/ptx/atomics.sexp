;;; 3 groups of 32 threads: 3 × (0 + … + 31); 96 steps up and down modulo 10; 48.0 as an `f32` and as
;;; two `f16`s; 96 × 3; a counter that has wrapped; and 1 + 2 + 3 + 4.
;;;
;;; OUT: 1488 6 4 42400000 52005200 288 0 10

(import "atomics.ptx"
  (integers ()) (floats ()) (contended ()) (last_group ()) (totals -> (ptr.global i32)))

(function main ()
  (launch integers 1 1)
  (launch floats 1 1)
  (launch contended 3 32)
  (launch last_group 4 1)
  (let ((t (alloc i32 8)))
    (copy t totals 8)
    (printf "%d %d %d %x %x %d %d %d\n"
            (at t 0) (at t 1) (at t 2) (at t 3) (at t 4) (at t 5) (at t 6) (at t 7))
    (free t)))
