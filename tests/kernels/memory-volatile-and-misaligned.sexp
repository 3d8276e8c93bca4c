;;; Accesses at odd addresses, contiguous and not, masked and not, and volatile ones.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function shuffle-bytes ((in (ptr i8)) (out (ptr i8)) (i int))
  (let ((word (load.align1 (ptradd (ptrcast (ptr i32) (ptradd in 1)) i)))
        (long (load.volatile.align1 (ptrcast (ptr int) (ptradd in (* i 3)))))
        (short (load.volatile (ptrcast (ptr i16) in))))
    (store.align1 (ptradd (ptrcast (ptr i32) (ptradd out 3)) i) (+ word (i32 short)))
    (when (!= (% i 3) 0)
      (store.align2 (ptradd (ptrcast (ptr int) (ptradd out 130)) i) long)
      (store.volatile (ptradd out (+ 400 i)) (i8 word)))))

(kernel misalign ((in (ptr i8)) (out (ptr i8)))
  (shuffle-bytes in out (global_id.x)))

(function main ()
  (let ((in (samples 60)) (out (filled 60 -1)) (host-in (alloc int 60)) (model (alloc int 60)))
    (copy host-in in 60)
    (copy model out 60)
    (launch misalign 1 30 (ptrcast (ptr i8) in) (ptrcast (ptr i8) out))
    (for (i 0 30)
      (shuffle-bytes (ptrcast (ptr i8) host-in) (ptrcast (ptr i8) model) i))
    (for (i 0 60)
      (expect out i (at model i)))
    (free host-in)
    (free model)
    (free in)
    (finish out)))
