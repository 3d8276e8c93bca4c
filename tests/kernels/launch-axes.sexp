;;; `num_axes` is what the launch said, whatever the sizes.
;;;
;;; OUT: 1
;;; OUT: 2
;;; OUT: 3

(kernel axes ()
  (print (num_axes)))

(function main ()
  (launch axes 1 1)
  (launch.2d axes 1 1 1 1)
  (launch.3d axes 1 1 1 1 1 1))
