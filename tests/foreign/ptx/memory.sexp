;;; OUT: 40 41

(import "memory.ptx"
  (widths ()) (vectors ()) (hints ()) (generic ()) (copies ((five i32)))
  (spaces ((out (ptr i32)) (small i8) (medium i16) (single f32) (double float))))

(function main ()
  (let ((out (alloc.device i32 2)) (host (alloc i32 2)))
    (launch widths 1 1)
    (launch vectors 1 1)
    (launch spaces 1 2 out -3 0xfedc 1.5 -0.25)
    (launch hints 1 1)
    (launch copies 1 1 5)
    (launch generic 1 3)
    (copy host out 2)
    (print (at host 0) (at host 1))
    (free out)
    (free host)))
