;;; Each `mma.sync` against a plain product of small integers, which every type holds exactly. The
;;; layouts are the specification's. Each line counts the elements of D that are right.
;;;
;;; Intel's CPU runtime takes minutes to compile this.
;;;
;;; NOT ON: opencl
;;; OUT: 128 128 128
;;; OUT: 128 128 128
;;; OUT: 256 256 256

(import "matrix.ptx" (product ((fragments (ptr i8)) (form i32))) (moves ()))

;;; `m8n8k4` works out four products at once, and `set` says which.
(function a ((set int) (row int) (k int)) -> int (- (% (+ (* row 7) (* k k) (* set row k) set) 17) 8))
(function b ((set int) (k int) (col int)) -> int (- (% (+ (* k 5) (* col col 3) set) 19) 9))
(function c ((set int) (row int) (col int)) -> int (- (* row 8) col set))

(function d ((set int) (row int) (col int) (depth int)) -> int
  (let ((sum (c set row col)))
    (for (k 0 depth) (+= sum (* (a set row k) (b set k col))))
    sum))

(constant half 0)
(constant brain 1)
(constant single 2)

(function put ((type int) (part (ptr i8)) (i int) (value int))
  (cond ((= type half) (set! (at (ptrcast (ptr f16) part) i) (f16 value)))
        ((= type brain) (set! (at (ptrcast (ptr bf16) part) i) (bf16 value)))
        (else (set! (at (ptrcast (ptr f32) part) i) (f32 value)))))

(function holds ((type int) (part (ptr i8)) (i int) (value int)) -> int
  (int (= (f32 value)
          (if (= type half) (f32 (at (ptrcast (ptr f16) part) i)) (at (ptrcast (ptr f32) part) i)))))

(function cleared () -> (ptr i8)
  (let ((fragments (alloc i8 2048)))
    (mem.fill fragments 0 2048)
    fragments))

(function multiply ((fragments (ptr i8)) (form i32))
  (let ((device (alloc.device i8 2048)))
    (copy device fragments 2048)
    (launch product 1 32 device form)
    (copy fragments device 2048)
    (free device)))

(function m16n8 ((form i32) (depth int) (input int) (output int)) -> int
  (let ((fragments (cleared)) (right 0))
    (for (lane 0 32)
      (let ((own (ptradd fragments (* lane 64))) (group (/ lane 4)) (pair (* (% lane 4) 2)))
        (for (i 0 (/ depth 2))
          (put input own i (a 0 (+ group (* (and i 2) 4)) (+ pair (and i 1) (* (and i 4) 2)))))
        (for (i 0 (/ depth 4))
          (put input (ptradd own 16) i (b 0 (+ pair (and i 1) (* (and i 2) 4)) group)))
        (for (i 0 4)
          (put output (ptradd own 32) i (c 0 (+ group (* (and i 2) 4)) (+ pair (and i 1)))))))
    (multiply fragments form)
    (for (lane 0 32)
      (for (i 0 4)
        (let ((row (+ (/ lane 4) (* (and i 2) 4))) (col (+ (* (% lane 4) 2) (and i 1))))
          (+= right (holds output (ptradd fragments (+ (* lane 64) 32)) i (d 0 row col depth))))))
    (free fragments)
    right))

(function sum-row ((type int) (lane int) (i int)) -> int
  (+ (* (/ lane 16) 4) (if (= type half) (% lane 4) (+ (and lane 1) (and i 2)))))

(function sum-col ((type int) (lane int) (i int)) -> int
  (if (= type half) i (+ (and i 5) (and lane 2))))

(function m8n8k4 ((form i32) (a-by-row bool) (b-by-row bool) (c-type int) (d-type int)) -> int
  (let ((fragments (cleared)) (right 0))
    (for (lane 0 32)
      (let ((own (ptradd fragments (* lane 64)))
            (set (% (/ lane 4) 4)) (n (% lane 4)) (high (* (/ lane 16) 4)))
        (for (i 0 4)
          (put half own i (if a-by-row (a set (+ n high) i) (a set (+ i high) n)))
          (put half (ptradd own 16) i (if b-by-row (b set n (+ i high)) (b set i (+ n high)))))
        (for (i 0 8)
          (put c-type (ptradd own 32) i (c set (sum-row c-type lane i) (sum-col c-type lane i))))))
    (multiply fragments form)
    (for (lane 0 32)
      (for (i 0 8)
        (let ((sum (d (% (/ lane 4) 4) (sum-row d-type lane i) (sum-col d-type lane i) 4)))
          (+= right (holds d-type (ptradd fragments (+ (* lane 64) 32)) i sum)))))
    (free fragments)
    right))

(function main ()
  (launch moves 1 32)
  (print (m16n8 0 8 half half) (m16n8 1 8 half single) (m16n8 2 8 brain single))
  (print (m16n8 3 16 half half) (m16n8 4 16 half single) (m16n8 5 16 brain single))
  (print (m8n8k4 6 true false single single)
         (m8n8k4 7 false true half half)
         (m8n8k4 8 true true half single)))
