;;; Data that points at other data and at itself, and device-wide data that lasts between launches.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(data primes (ptr.constant i16) (6) 2 3 5 7 11)
(data words (ptr.constant (ptr.constant i8)) () "zero" "one" "two")
(data.align64 counter (ptr.global int) (2) 100)
(data counters (ptr.global (ptr.global int)) () counter)

(flat tail () -> (ptr.constant (ptr.constant i16))
  (def one int (const 1))
  (def three int (const 3))
  (def start (ptr.constant i16) (address @primes))
  (def fourth (ptr.constant i16) (ptradd start three))
  (data one fourth))

(kernel look-up ((out (ptr int)))
  (let ((me (local_id.x)))
    (assert (= (% (ptrtoint int counter) 64) 0) "the data is misaligned")
    (atomic.add (at counters) 1)
    (set! (at out me) (mix (mix (int (at primes (% me 6))) (int (at (at words (% me 3)) 1)))
                           (int (at (at tail) (% me 2)))))))

(function prime ((i int)) -> int
  (cond ((= i 0) 2) ((= i 4) 11) ((= i 5) 0) (else (+ (* 2 i) 1))))

(function main ()
  (let ((out (filled 12 -1)))
    (launch look-up 1 12 out)
    (launch look-up 1 12 out)
    (for (me 0 12)
      (let ((letter (cond ((= (% me 3) 0) 'e') ((= (% me 3) 1) 'n') (else 'w'))))
        (expect out me (mix (mix (prime (% me 6)) (int letter)) (prime (+ 3 (% me 2)))))))
    (expect counter 0 124)
    (expect counter 1 0)
    (finish out)))
