;;; Indices made with masks, shifts and `or`: from positions that start at a whole row and that do
;;; not, with bits that are apart and that overlap.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function digest ((id i32) (start i32)) -> int
  (let ((hash 0) (whole (+ start id)) (askew (+ whole 4)) (negative (- id 64)))
    (set! hash (mix hash (sext int (+ (* 1000 (lshr whole 5)) (and whole 31)))))
    (set! hash (mix hash (sext int (+ (* 1000 (lshr askew 5)) (and askew 31)))))
    (set! hash (mix hash (sext int (+ (* 1000 (ashr negative 4)) (and negative -16)))))
    (set! hash (mix hash (sext int (+ (* 1000 (udiv whole 48)) (urem whole 48)))))
    (set! hash (mix hash (sext int (+ (* 1000 (lshr (and whole 63) 3)) (and whole 12)))))
    (set! hash (mix hash (sext int (+ (or id 3) (or (shl start 4) id) (or (+ id id) start)))))
    (mix hash (sext int (+ (ashr id 31) (ashr negative 31))))))

(kernel scramble ((in (ptr int)) (out (ptr int)))
  (let ((id (local_id.x i32)) (start (* (group_id.x i32) 128)))
    (set! (at out (+ start id))
          (+ (digest id start) (at in (or (shl id 1) 1)) (at in (and (+ start id) 31))))))

(function main ()
  (let ((in (samples 256)) (out (filled 256 -1)))
    (launch scramble 2 128 in out)
    (for (i 0 256)
      (let ((id (% i 128)))
        (expect out i (+ (digest (trunc i32 id) (trunc i32 (- i id)))
                         (sample (+ id id 1)) (sample (% i 32))))))
    (free in)
    (finish out)))
