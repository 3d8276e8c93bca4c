;;; A kernel that calls through a pointer is refused by name.
;;;
;;; ERROR: function pointer

(import "mixed.cu" (indirect ()))

(function main ()
  (launch indirect 1 1)
  (sync))
