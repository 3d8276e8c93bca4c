;;; 0 + 2 + 4 + 6 and four calls that add 100; then 6 + 2 × (10 + 200 + 3000 + 40000).
;;;
;;; OUT: 412 86426

(import "functions.ptx"
  (branches ()) (exits ()) (calls ()) (survivors -> (ptr.global i32))
  (by_value ((before i8) (out (ptr i32)) (scale f32) (a i16) (b i16) (after i32)))
  (by_address ((out (ptr i32)) (a i32) (b i32) (c i32) (d i32))))

(function main ()
  (let ((out (alloc.device i32 1)) (host (alloc i32 2)))
    (launch branches 1 8)
    (launch exits 1 8)
    (launch calls 1 4)
    (launch by_value 1 1 1 out 2 3 4 5)
    (launch by_address 1 4 out 10 200 3000 40000)
    (copy host survivors 1)
    (copy (ptradd host 1) out 1)
    (print (at host 0) (at host 1))
    (free out)
    (free host)))
