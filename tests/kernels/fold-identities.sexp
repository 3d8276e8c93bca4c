;;; Expressions that tempt a compiler to simplify wrongly: signed zeros, NaN, wrapping and shift
;;; counts.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(function float-bits ((x float)) -> int
  (if (!= x x) 1 (bitcast int x)))

(function work ((n int)) -> int
  (let ((kind (% n 5))
        (x float (cond ((= kind 0) -0.0) ((= kind 1) nan) ((= kind 2) inf) (else (/ (float n) 7))))
        (i (if (= kind 3) 0x7fffffff (i32 (- 500 n))))
        (hash 0))
    (set! hash (mix (float-bits (+ x 0.0)) (float-bits (* x 0.0))))
    (set! hash (mix hash (mix (float-bits (- x x)) (float-bits (- 0.0 x)))))
    (set! hash (mix hash (mix (float-bits (/ x 10.0)) (float-bits (+ (* x 0.1) 3.0)))))
    (set! hash (mix hash (mix (float-bits (- (+ x 1e17) 1e17)) (float-bits (float (f32 x))))))
    (set! hash (mix hash (mix (int (= x x)) (int (not (< x 1.0))))))
    (set! hash (mix hash (mix (int (> (+ i 1) i)) (int (/ (* i 2) 2)))))
    (set! hash (mix hash (mix (int (<< i 32)) (int (>> (<< i 20) 20)))))
    (set! hash (mix hash (mix (int (/ i 8)) (int (% i 8)))))
    (set! hash (mix hash (mix (int (udiv i 8)) (int (urem i 0x80000000)))))
    (set! hash (mix hash (mix (int (<< (<< i 20) 20)) (int (/ i -1)))))
    (mix hash (mix (zext int (sext i32 (i8 i))) (sext int (zext i32 (i8 i)))))))

(kernel each-item ((in (ptr int)) (out (ptr int)))
  (set! (at out (global_id.x)) (work (at in (global_id.x)))))

(function main ()
  (let ((in (samples 140)) (out (filled 140 -1)))
    (launch each-item 2 70 in out)
    (for (i 0 140)
      (expect out i (work (sample i))))
    (free in)
    (finish out)))
