;;; Order is free, so the checks are of invariants: every ticket is given once, and no update is
;;; lost.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (fetch ((buffer (ptr int)) (i int)) -> int)
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function multiply-atomically ((p (ptr int)) (factor int))
  (let ((seen (atomic.load p)))
    (while true
      (let ((was (atomic.cas.acq_rel p seen (* seen factor))))
        (when (= was seen) (break))
        (set! seen was)))))

;; Cells: the next ticket, a product, the last to exchange, the sum of what exchanges gave, and
;; how many won a race.
(function contend ((cells (ptr int)) (flag (ptr i32)) (me int)) -> int
  (multiply-atomically (ptradd cells 1) (+ (* 2 me) 1))
  (atomic.add (ptradd cells 3) (atomic.exchange.seq_cst.system (ptradd cells 2) (+ me 1)))
  (when (= (atomic.cas flag 1 (i32 (+ me 2))) 1)
    (atomic.add (ptradd cells 4) 1))
  (atomic.add cells 1))

(kernel race ((cells (ptr int)) (tickets (ptr int)))
  (let ((ours (alloc.shared int 6)) (me (local_id.x)))
    (when (< me 6) (atomic.store (ptradd ours me) 1))
    (barrier)
    (+= (at tickets (contend cells (ptrcast (ptr i32) (ptradd cells 5)) (global_id.x))) 1)
    (let ((ticket (contend ours (ptrcast (ptr i32) (ptradd ours 5)) me)))
      (+= (at tickets (+ 200 (* 20 (group_id.x)) ticket)) 1))
    (barrier)
    (when (and (< me 6) (= (group_id.x) 3))
      (set! (at cells (+ 6 me)) (at ours me)))))

(function check ((cells (ptr int)) (items int))
  (let ((product 1))
    (for (i 0 items)
      (*= product (+ (* 2 i) 1)))
    (expect cells 0 (+ items 1))
    (expect cells 1 product)
    (expect cells 3 (- (+ 2 (/ (* items (+ items 1)) 2)) (fetch cells 2)))
    (expect cells 4 2)))

(function main ()
  (let ((cells (filled 12 1)) (tickets (filled 401 0)))
    (launch race 10 20 cells tickets)
    (check cells 200)
    (check (ptradd cells 6) 20)
    (for (i 1 401)
      (expect tickets i 1))
    (free cells)
    (finish tickets)))
