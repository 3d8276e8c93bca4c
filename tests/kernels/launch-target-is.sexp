;;; The branch for another vendor calls a function that nobody defines.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(extern vendor-special ((x int)) -> int)

(kernel portable ((out (ptr int)))
  (let ((me (local_id.x)))
    (set! (at out me) (cond ((or (target.is.nvidia) (target.is.amd)) (vendor-special me))
                            ((and (target.is.cpu) (not (target.is.intel))) (* me me))
                            (else (vendor-special 0))))))

;; What this kernel lacks does not block the other.
(kernel unportable ((out (ptr int)))
  (set! (at out) (vendor-special 1)))

(function main ()
  (let ((out (filled 9 -1)))
    (launch portable 1 9 out)
    (for (me 0 9)
      (expect out me (* me me)))
    (finish out)))
