;;; An assertion holds where it is not reached, and the one item that fails it is named.
;;;
;;; OUT: the first launch passed
;;; FAULT: group 2, item 13

(kernel insist ((bad int))
  (let ((i (global_id.x)))
    (when (< i 10)
      (assert (< i 10) "checked in a lane that is switched off"))
    (barrier)
    (assert (!= i bad))))

(function main ()
  (launch insist 4 20 -1)
  (sync)
  (printf "the first launch passed\n")
  (launch insist 4 20 53)
  (sync)
  (printf "unreachable\n"))
