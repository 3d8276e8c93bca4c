;;; Unwritten memory and an unspecified conversion may be copied about, and spoil nothing beside
;;; them.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel carry ((out (ptr int)) (scratch (ptr int)))
  (let ((cells (alloc.shared int 20)) (mine (alloc.private int 2)) (me (local_id.x)))
    (when (= (% me 2) 0)
      (set! (at cells me) me)
      (set! (at mine 0) (* me 3)))
    (barrier)
    (let ((theirs (at cells (xor me 2))) (kept (at mine 0))
          (converted (fptosi int (if (= (% me 2) 0) (f32 me) nan))))
      (set! (at scratch me) (at mine 1))
      (barrier)
      (set! (at out me) (if (= (% me 2) 0) (mix (mix theirs kept) converted) 5)))))

(function main ()
  (let ((out (filled 20 -1)) (scratch (filled 20 -1)))
    (launch carry 1 20 out scratch)
    (for (me 0 20)
      (expect out me (if (= (% me 2) 0) (mix (mix (xor me 2) (* me 3)) me) 5)))
    (free scratch)
    (finish out)))
