;;; One atomic reaches global memory in some lanes, shared in others, and private in the rest.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (mix ((hash int) (value int)) -> int)
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(kernel count ((total (ptr int)) (out (ptr int)))
  (let ((ours (alloc.shared.align256 int 1)) (mine (alloc.private.align64 int 1)) (me (local_id.x))
        (p (ptr int) total))
    (assert (= (or (and (ptrtoint int ours) 255) (and (ptrtoint int mine) 63)) 0) "misaligned")
    (when (= me 0) (set! (at ours) 0))
    (set! (at mine) 0)
    (cond ((= (% me 3) 1) (set! p ours))
          ((= (% me 3) 2) (set! p mine)))
    (barrier)
    (for (i 0 me)
      (atomic.add p 1))
    (barrier)
    (set! (at out (global_id.x)) (mix (at ours) (at mine)))))

;; 0 + 3 + ... + 27 is 135, and 1 + 4 + ... + 28 is 145.
(function main ()
  (let ((total (filled 1 0)) (out (filled 600 -1)))
    (launch count 20 30 total out)
    (expect total 0 (* 20 135))
    (for (i 0 600)
      (expect out i (mix 145 (if (= (% i 3) 2) (% i 30) 0))))
    (free total)
    (finish out)))
