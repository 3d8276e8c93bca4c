;;; Barriers for some of a group's warps. The sum in column `c` is 1000 + 5c.
;;;
;;; OUT: 1000 1155 1000 1155
;;; OUT: 33 -1 97 -65
;;; OUT: 33 -1
;;; ERROR: barriers that can never complete

(import "named-barriers.ptx"
  (pipeline ((out (ptr i32)) (threads i32)))
  (pairs ((out (ptr i32))))
  (stuck ()))

(function main ()
  (let ((out (alloc.device i32 128)) (seen (alloc i32 128)))
    (launch pipeline 1 128 out 64)
    (copy seen out 128)
    (print (at seen 64) (at seen 95) (at seen 96) (at seen 127))
    (launch pairs 1 128 out)
    (copy seen out 128)
    (print (at seen 1) (at seen 33) (at seen 65) (at seen 97))
    (launch pairs 1 64 out)
    (copy seen out 128)
    (print (at seen 1) (at seen 33))
    (launch stuck 1 32)
    (sync)
    (free seen)
    (free out)))
