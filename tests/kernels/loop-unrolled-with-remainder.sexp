;;; A strided loop as a compiler leaves it: the count first, then the remainder by a moving pointer,
;;; then four at a time with the test at the end. The lanes agree on the count except in one tile.
;;;
;;; OUT: ok
;;; OUT: ok
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(constant items 128)

(kernel digest ((in (ptr int)) (out (ptr int)) (n int))
  (let ((i (local_id.x)) (hash 0))
    (when (< i n)
      (let ((last (udiv (+ (not i) n) items)) (odd (and (+ last 1) 3)) (p (ptradd in i)))
        (when (!= odd 0)
          (while true
            (set! hash (mix hash (at p)))
            (set! (at out i) hash)
            (set! p (ptradd p items))
            (+= i items)
            (-= odd 1)
            (when (= odd 0) (break))))
        (when (>= last 3)
          (while true
            (for (k 0 4)
              (set! hash (mix hash (at in (+ i (* k items)))))
              (set! (at out (+ i (* k items))) hash))
            (+= i (* 4 items))
            (when (>= i n) (break))))))
    (set! (at out (+ n (local_id.x))) i)))

(function check ((n int))
  (let ((in (samples n)) (out (filled (+ n items) -1)))
    (launch digest 1 items in out n)
    (for (me 0 items)
      (let ((i me) (hash 0))
        (while (< i n)
          (set! hash (mix hash (sample i)))
          (expect out i hash)
          (+= i items))
        (expect out (+ n me) i)))
    (free in)
    (finish out)))

(function main ()
  (check 70)
  (check (+ (* 3 items) 77))
  (check (* 9 items)))
