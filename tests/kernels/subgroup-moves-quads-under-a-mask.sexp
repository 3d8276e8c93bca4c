;;; Each lane reverses four words, unless it is idle. Among runs of eight lanes, some have every
;;; lane, some a few and some none; and the last idle lanes are beyond the buffers.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function is-busy ((me int)) -> bool
  (and (< me 53) (or (< me 11) (> me 26))))

(kernel reverse ((in (ptr i32)) (out (ptr i32)))
  (let ((me (local_id.x)) (from (ptradd in (* 4 me))) (to (ptradd out (* 4 me))))
    (subgroup.barrier)
    (when (is-busy me)
      (let ((a (at from 0)) (b (at from 1)) (c (at from 2)) (d (at from 3)))
        (set! (at to 0) d)
        (set! (at to 1) c)
        (set! (at to 2) b)
        (set! (at to 3) a)))))

(function main ()
  (let ((words (alloc i32 212)) (in (alloc.device i32 212)) (out (filled 106 -1)))
    (for (i 0 212)
      (set! (at words i) (trunc i32 i)))
    (copy in words 212)
    (launch reverse 1 64 in (ptrcast (ptr i32) out))
    (for (pair 0 106)
      (let ((low (xor (* 2 pair) 3)))
        (expect out pair (if (is-busy (/ pair 2)) (+ low (shl (- low 1) 32)) -1))))
    (free words)
    (free in)
    (finish out)))
