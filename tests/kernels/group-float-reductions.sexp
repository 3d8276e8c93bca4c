;;; Float reductions and scans of a group, on values whose results are exact.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(constant items 70)

(function operand ((i int)) -> f32 (if (< (sample i) 100) -2 1))

;; The last item returns at once.
(function takes-part ((i int)) -> bool (< i 69))

(each (OP PLAIN IDENTITY) ((fmul fmul 1))
  (function combine.OP ((out (ptr int)) (me int))
    (let ((v (operand me)))
      (set! (at out me) (bits (group.reduce.OP v)))
      (set! (at out (+ items me)) (bits (group.scan.OP v)))
      (set! (at out (+ items items me)) (bits (group.exscan.OP v)))))

  (function fold.OP ((start int) (end int)) -> int
    (let ((total f32 IDENTITY))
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

(function bits ((v f32)) -> int (int (bitcast i32 v)))

(kernel combine-all ((out (ptr int)))
  (let ((me (local_id.x)))
    (unless (takes-part me) (return))
    (combine.fmul out me)))

(function main ()
  (let ((out (filled (* 3 items) -1)))
    (launch combine-all 1 items out)
    (for (me 0 items)
      (check.fmul out me))
    (finish out)))
