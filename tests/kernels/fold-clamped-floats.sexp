;;; Tests on a clamped float, of which its bounds settle only some; and a sum that is rounded down,
;;; which those bounds let take its short path.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function digest ((i int)) -> int
  (let ((x f32 (if (= i 0) (fnan f32) (/ (sitofp f32 (- i 8)) 15)))
        (raised (select (> x 0) x 0))
        (unit (math.fmin raised 1))
        (below (* (- unit) 252)))
    (+ (zext int (< (math.fabs below) 253))
       (* 2 (zext int (< (math.fabs below) 252)))
       (* 4 (zext int (< below 0)))
       (* 8 (zext int (< raised 1.25)))
       (* 16 (zext int (< (math.fmin x 1) 1)))
       (* 32 (zext int (< (* unit (finf f32)) (finf f32))))
       (* 64 (fptosi int (math.fma.rtn unit 252 12582913))))))

(kernel clamp ((out (ptr int)))
  (set! (at out (local_id.x)) (digest (local_id.x))))

(function main ()
  (let ((out (filled 32 -1)))
    (launch clamp 1 32 out)
    (for (i 0 32)
      (expect out i (digest i)))
    (finish out)))
