;;; Twelve exchanges in a row, each of which a group may skip, through calls that hold the barriers.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function exchange ((cells (ptr int)) (step int) (chosen int) (value int)) -> int
  (when (= (and (>> chosen step) 1) 1)
    (set! (at cells (local_id.x)) value)
    (barrier)
    (set! value (at cells (xor (local_id.x) (+ step 1))))
    (barrier))
  (mix value step))

(function three ((cells (ptr int)) (step int) (chosen int) (value int)) -> int
  (set! value (exchange cells step chosen value))
  (set! value (exchange cells (+ step 1) chosen value))
  (exchange cells (+ step 2) chosen value))

(kernel skip ((out (ptr int)))
  (let ((cells (alloc.shared int 16)) (chosen (* (group_id.x) 585)) (value (local_id.x)))
    (set! value (three cells 0 chosen value))
    (set! value (three cells 3 chosen value))
    (set! value (three cells 6 chosen value))
    (set! (at out (global_id.x)) (three cells 9 chosen value))))

(function model ((me int) (chosen int) (step int)) -> int
  (cond ((< step 0) me)
        ((= (and (>> chosen step) 1) 1) (mix (model (xor me (+ step 1)) chosen (- step 1)) step))
        (else (mix (model me chosen (- step 1)) step))))

(function main ()
  (let ((out (filled 128 -1)))
    (launch skip 8 16 out)
    (for (i 0 128)
      (expect out i (model (% i 16) (* (/ i 16) 585) 11)))
    (finish out)))
