;;; 8-bit and 16-bit indices wrap among neighbouring lanes, all in bounds.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (sample ((i int)) -> int)
  (mix ((hash int) (value int)) -> int)
  (samples ((n int)) -> (ptr int))
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel wrap ((in (ptr int)) (out (ptr int)) (start int))
  (let ((me (local_id.x)) (byte (i8 (+ me start))) (short (+ (i16 me) (i16 (* start 259)))))
    (set! (at out me) (mix (mix (at in (zext int byte)) (at (ptradd in 128) (- byte 128)))
                           (mix (at in (zext int short)) (at (ptradd in 32768) (- short 32768)))))
    (set! (at out (+ 32 me))
          (mix (at in (zext int (zext i32 byte))) (at in (and (+ me start) 255))))))

(function main ()
  (let ((in (samples 65536)) (out (filled 64 -1)))
    (launch wrap 1 32 in out 253)
    (for (me 0 32)
      (let ((by-byte (sample (% (+ me 253) 256))) (by-short (sample (% (+ me 65527) 65536))))
        (expect out me (mix (mix by-byte by-byte) (mix by-short by-short)))
        (expect out (+ 32 me) (mix by-byte by-byte))))
    (free in)
    (finish out)))
