;;; A trap stops the program only where it is reached, and what was printed before it is not lost.
;;;
;;; OUT: the first launch passed
;;; OUT: about to trap
;;; FAULT: group 0, item 5

(function stop-if ((wanted bool))
  (when wanted
    (printf "about to trap\n")
    (trap)))

(kernel stop ((bad int))
  (for (i 0 (local_id.x))
    (stop-if (and (= i 4) (= (local_id.x) bad))))
  (barrier))

(function main ()
  (launch stop 1 20 3)
  (sync)
  (printf "the first launch passed\n")
  (launch stop 1 20 5)
  (sync)
  (printf "unreachable\n"))
