;;; OUT: -7 -4294967297 A 1.50 word 0xff%
;;; OUT: no values
;;; ERROR: n < 4

(import "variables.ptx"
  (initialised ()) (reverse ()) (report ((number i32))) (fail ()) (from_host -> (ptr.constant f32)))

(function main ()
  (let ((value (alloc f32 1)))
    (set! (at value) 2.5)
    (copy from_host value 1)
    (free value))
  (launch initialised 1 1)
  (launch.dynamic reverse 2 4 16)
  (launch report 1 1 -7)
  (sync)
  (launch fail 1 1)
  (sync))
