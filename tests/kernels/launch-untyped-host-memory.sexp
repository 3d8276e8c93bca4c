;;; An integer parameter takes a buffer, but no more the host's memory than a pointer does.
;;;
;;; FAULT: host memory

(kernel ignore ((address int))
  (param.untyped address))

(function main ()
  (launch ignore 1 1 (alloc int 1)))
