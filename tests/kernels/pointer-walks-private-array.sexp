;;; A pointer runs to the end of a private array, as C++'s `for (int &x : array)` does. Word j of
;;; item i starts as i + j, and is then replaced by that of item i xor 1.
;;;
;;; OUT: ok

(kernel walk ()
  (let ((item (local_id.x i32))
        (words (alloc.private i32 4))
        (end (address (at words 4)))
        (p words))
    (for (j 0 4)
      (set! (at words j) (+ item (i32 j))))
    (while (!= p end)
      (set! (at p) (subgroup.shuffle (at p) (xor (subgroup.lane) 1)))
      (set! p (address (at p 1))))
    (assert (= (at words (and item 3)) (+ (xor item 1) (and item 3))))
    (assert (= (- (ptrtoint int end) (ptrtoint int words)) 16))))

(function main ()
  (launch walk 2 40)
  (printf "ok\n"))
