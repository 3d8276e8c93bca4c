;;; Integer reductions and scans of a group.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(constant items 75)

(function operand ((i int)) -> i32 (i32 (or (* (sample i) 0x9e3779b9) 1)))

;; The others return at once, item 0 among them.
(function takes-part ((i int)) -> bool (!= (% i 7) 0))

(each (OP PLAIN IDENTITY) ((add add 0))
  (function combine.OP ((out (ptr int)) (me int))
    (let ((v (operand me)))
      (set! (at out me) (bits (group.reduce.OP v)))
      (set! (at out (+ items me)) (bits (group.scan.OP v)))
      (set! (at out (+ items items me)) (bits (group.exscan.OP v)))))

  (function fold.OP ((start int) (end int)) -> int
    (let ((total i32 IDENTITY))
      (for (i start (smin end items))
        (when (takes-part i)
          (set! total (PLAIN total (operand i)))))
      (bits total)))

  (function check.OP ((out (ptr int)) (me int))
    (let ((size items) (start (* (/ me size) size)))
      (when (takes-part me)
        (expect out me (fold.OP start (+ start size)))
        (expect out (+ items me) (fold.OP start (+ me 1)))
        (expect out (+ items items me) (fold.OP start me))))))

(function bits ((v i32)) -> int (int v))

(kernel combine-all ((out (ptr int)))
  (let ((me (local_id.x)))
    (unless (takes-part me) (return))
    (combine.add out me)))

(function main ()
  (let ((out (filled (* 3 items) -1)))
    (launch combine-all 1 items out)
    (for (me 0 items)
      (check.add out me))
    (finish out)))
