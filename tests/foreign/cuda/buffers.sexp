;;; After three rounds, item t has what item t + 3 began with, plus 3. The kernel is imported by the
;;; name that Bril text would use.
;;;
;;; OUT: 33 3 13 23

(import "buffers.cu" (rotate_3_ ()))

(function main ()
  (launch rotate_3_ 1 4)
  (sync))
