;;; A PTX kernel uses a function and a variable of another PTX file.
;;;
;;; OUT: 1135

(import "ptx-caller.ptx" (accumulate ()))
(import "ptx-library.ptx" (total -> (ptr.global i32)) triple)

(function main ()
  (let ((seen (alloc i32 1)))
    (launch accumulate 1 10)
    (copy seen total 1)
    (print (at seen))
    (free seen)))
