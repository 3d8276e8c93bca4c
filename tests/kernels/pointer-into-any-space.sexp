;;; Each lane's pointer is into another space, and is kept in shared memory across a barrier.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(data table (ptr.constant int) () 11 22 33 44)

(kernel anywhere ((in (ptr int)) (out (ptr int)))
  (let ((cells (alloc.shared int 32)) (mine (alloc.private int 2))
        (kept (alloc.shared (ptr int) 32))
        (me (local_id.x))
        (p (ptr int) (ptradd in me)))
    (set! (at cells me) (+ me 2000))
    (set! (at mine 1) (+ me 3000))
    (cond ((= (% me 4) 1) (set! p (ptradd cells me)))
          ((= (% me 4) 2) (set! p (ptradd mine 1)))
          ((= (% me 4) 3) (set! p (ptradd table (% me 3)))))
    (set! (at kept me) p)
    (barrier)
    (when (!= (% me 4) 3)
      (+= (at (at kept me)) 1))
    (set! (at out me) (mix (at p) (+ (at cells me) (at mine 1))))))

(function main ()
  (let ((in (samples 32)) (out (filled 32 -1)))
    (launch anywhere 1 32 in out)
    (for (me 0 32)
      (let ((both (+ me me 5000)))
        (expect out me (cond ((= (% me 4) 0) (mix (+ (sample me) 1) both))
                             ((= (% me 4) 1) (mix (+ me 2001) (+ both 1)))
                             ((= (% me 4) 2) (mix (+ me 3001) (+ both 1)))
                             (else (mix (* 11 (+ (% me 3) 1)) both))))))
    (free in)
    (finish out)))
