;;; Block copies that overlap in both directions, and fills, with a length of each item's own.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (samples ((n int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function rearrange ((row (ptr int)) (x int))
  (let ((spare (alloc.private int 4)))
    (mem.fill spare x 4)
    (mem.copy spare row (% x 4))
    (if (< x 500)
        (mem.copy (ptradd row 1) row (% x 7))
        (mem.copy row (ptradd row 2) (% x 6)))
    (mem.fill (ptrcast (ptr i16) (ptradd row 6)) (i16 (+ x 0x1234)) (% x 5))
    (mem.fill (ptrcast (ptr i8) (ptradd row 7)) (i8 x) (% x 3))
    (mem.copy (ptradd row 8) spare 4)))

(kernel move ((rows (ptr int)))
  (let ((staged (alloc.shared int 20 12)) (me (local_id.x)) (row (address (at staged me 0))))
    (mem.copy row (ptradd rows (* me 12)) 12)
    (rearrange row (at row 11))
    (barrier)
    (when (= me 3)
      (mem.copy rows staged 240))))

(function main ()
  (let ((rows (samples 240)) (model (alloc int 240)))
    (copy model rows 240)
    (launch move 1 20 rows)
    (for (start 0 240 12)
      (rearrange (ptradd model start) (sample (+ start 11))))
    (for (i 0 240)
      (expect rows i (at model i)))
    (free model)
    (finish rows)))
