;;; `if (i > 0) a[i - 1]` with an unsigned 32-bit index: the idle first lane's is 2^32 - 1.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel shift ((in (ptr int)) (out (ptr int)) (by i32))
  (let ((cells (alloc.shared int 64)) (i (global_id.x i32)) (me (local_id.x i32)) (hash 0))
    (when (ugt i 0)
      (set! hash (at in (zext int (- i 1)))))
    (when (uge i by)
      (set! hash (mix hash (at in (and (- (int i) (int by)) 0xffffffff)))))
    (when (uge me by)
      (set! (at cells (zext int (- me by))) (int i)))
    (barrier)
    (when (ult me (- 64 by))
      (set! hash (mix hash (at cells me))))
    (when (ugt i 0)
      (set! (at out (zext int (- i 1))) hash))))

(function main ()
  (let ((in (samples 128)) (out (filled 128 -1)))
    (launch shift 2 64 in out 11)
    (for (i 1 128)
      (let ((hash (sample (- i 1))))
        (when (>= i 11) (set! hash (mix hash (sample (- i 11)))))
        (when (< (% i 64) 53) (set! hash (mix hash (+ i 11))))
        (expect out (- i 1) hash)))
    (expect out 127 -1)
    (free in)
    (finish out)))
