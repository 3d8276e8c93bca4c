;;; Each lane asks which memory its pointer is into, and then about pointers whose space is known.
;;;
;;; OUT: ok

(import "support/host.sexp"
  (filled ((n int) (value int)) -> (ptr int))
  (expect ((buffer (ptr int)) (i int) (wanted int)))
  (finish ((buffer (ptr int)))))

(data table (ptr.constant int) () 11 22 33 44)

;; A digit: 1 for global, 2 for shared and 4 for private.
(function spaces ((p (ptr int))) -> int
  (+ (zext int (in_space.global p))
     (* 2 (zext int (in_space.shared p)))
     (* 4 (zext int (in_space.private p)))))

(kernel ask ((out (ptr int)) (null (ptr int)) (given (ptr.shared int)))
  (let ((cells (alloc.shared int 16)) (mine (alloc.private int 2))
        (me (local_id.x)) (kind (% me 8))
        (p (ptr int) (ptradd out me)))
    (cond ((= kind 1) (set! p (ptradd cells me)))
          ((= kind 2) (set! p (ptradd mine 1)))
          ((= kind 3) (set! p (ptradd table 3)))
          ((= kind 4) (set! p null))
          ((= kind 5) (set! p (ptradd given me)))
          ((= kind 6) (set! p (ptradd (shared.dynamic int) 1)))
          ((= kind 7) (set! p (inttoptr (ptr int) (ptrtoint int cells)))))
    (set! (at out me) (spaces p))
    (set! (at out (+ me 16))
          (+ (spaces out) (* 10 (spaces cells)) (* 100 (spaces mine)) (* 1000 (spaces table))
             (* 10000 (spaces null)) (* 100000 (spaces (inttoptr (ptr int) 0)))))))

(function main ()
  (let ((out (filled 32 -1)))
    (launch.dynamic ask 1 16 16 out (inttoptr (ptr int) 0) 16)
    (for (me 0 16)
      (let ((kind (% me 8)))
        (expect out me (cond ((or (= kind 0) (= kind 3)) 1) ((= kind 2) 4) ((= kind 4) 0) (else 2))))
      (expect out (+ me 16) 1421))
    (finish out)))
