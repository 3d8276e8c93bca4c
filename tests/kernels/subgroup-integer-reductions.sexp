;;; Integer reductions and scans of a subgroup.
;;;
;;; ALSO: --subgroup-size 4
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(constant items 75)

(function operand ((i int)) -> i32 (i32 (or (* (sample i) 0x9e3779b9) 1)))

;; At 32 lanes, one subgroup is full, one has lanes that return, and the last is short.
(function takes-part ((i int)) -> bool (or (< i 32) (!= (% i 5) 2)))

(each (OP PLAIN IDENTITY) ((mul mul 1) (smin smin 0x7fffffff))
  (function combine.OP ((out (ptr int)) (me int))
    (let ((v (operand me)))
      (set! (at out me) (bits (subgroup.reduce.OP v)))
      (set! (at out (+ items me)) (bits (subgroup.scan.OP v)))
      (set! (at out (+ items items me)) (bits (subgroup.exscan.OP v)))))

  (function fold.OP ((start int) (end int)) -> int
    (let ((total i32 IDENTITY))
      (for (i start (smin end items))
        (when (takes-part i)
          (set! total (PLAIN total (operand i)))))
      (bits total)))

  (function check.OP ((out (ptr int)) (me int))
    (let ((size (device.subgroup_size)) (start (* (/ me size) size)))
      (when (takes-part me)
        (expect out me (fold.OP start (+ start size)))
        (expect out (+ items me) (fold.OP start (+ me 1)))
        (expect out (+ items items me) (fold.OP start me))))))

(function bits ((v i32)) -> int (int v))

(kernel combine-all ((out (ptr int)))
  (let ((me (local_id.x)))
    (unless (takes-part me) (return))
    (combine.mul out me)
    (combine.smin (ptradd out (* 3 items)) me)))

(function main ()
  (let ((out (filled (* 2 3 items) -1)))
    (launch combine-all 1 items out)
    (for (me 0 items)
      (check.mul out me)
      (check.smin (ptradd out (* 3 items)) me))
    (finish out)))
