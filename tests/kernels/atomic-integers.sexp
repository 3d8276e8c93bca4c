;;; Every integer atomic that combines, in global and in shared memory.
;;; Items contend for one cell and for three, and each has a cell of its own whose old value it
;;; keeps.
;;;
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int))

(constant items 12)
(constant row (+ 4 items items))
(constant size (* 9 row))

(each T (i8 i16 i32 int)
  (function operand.T ((i int)) -> T (T (* (sample i) 0x9e3779b97f4a7c15)))

  (each (OP PLAIN) ((add add) (sub sub) (smin smin) (smax smax) (umin umin) (umax umax) (and and)
                    (or or) (xor xor))
    (function device.OP.T ((p (ptr T)) (v T)) -> T (atomic.OP p v))

    (function host.OP.T ((p (ptr T)) (v T)) -> T
      (let ((old (at p)))
        (set! (at p) (PLAIN old v))
        old)))

  (each SIDE (device host)
    (each OP (add sub smin smax umin umax and or xor)
      (function hit.SIDE.OP.T ((cells (ptr T)) (me int))
        (let ((v (operand.T (+ me 1000))))
          (SIDE.OP.T (ptradd cells (+ 1 (% me 3))) v)
          (when (!= (% me 5) 0)
            (SIDE.OP.T cells v))
          (set! (at cells (+ 4 items me)) (SIDE.OP.T (ptradd cells (+ 4 me)) v)))))

    (function hit-all.SIDE.T ((cells (ptr T)) (me int))
      (hit.SIDE.add.T (ptradd cells (* 0 row)) me)
      (hit.SIDE.sub.T (ptradd cells (* 1 row)) me)
      (hit.SIDE.smin.T (ptradd cells (* 2 row)) me)
      (hit.SIDE.smax.T (ptradd cells (* 3 row)) me)
      (hit.SIDE.umin.T (ptradd cells (* 4 row)) me)
      (hit.SIDE.umax.T (ptradd cells (* 5 row)) me)
      (hit.SIDE.and.T (ptradd cells (* 6 row)) me)
      (hit.SIDE.or.T (ptradd cells (* 7 row)) me)
      (hit.SIDE.xor.T (ptradd cells (* 8 row)) me)))

  (kernel update.T ((cells (ptr T)))
    (let ((ours (alloc.shared T size)) (me (local_id.x)) (copied (ptradd cells size)))
      (when (= me 0) (mem.copy ours cells size))
      (barrier)
      (hit-all.device.T cells me)
      (hit-all.device.T ours me)
      (barrier)
      (when (= me 0) (mem.copy copied ours size))))

  (function try.T ()
    (let ((model (alloc T size)) (found (alloc T 2 size)) (cells (alloc.device T 2 size)))
      (for (i 0 size)
        (set! (at model i) (operand.T i)))
      (copy cells model size)
      (launch update.T 1 items cells)
      (copy found cells (* 2 size))
      (for (me 0 items)
        (hit-all.host.T model me))
      (for (i 0 size)
        (assert (= (at found 0 i) (at model i)) "a global cell differs")
        (assert (= (at found 1 i) (at model i)) "a shared cell differs"))
      (free model)
      (free found)
      (free cells)
      (printf "ok\n"))))

(function main ()
  (try.i8)
  (try.i16)
  (try.i32)
  (try.int))
