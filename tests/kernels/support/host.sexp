;;; What the kernel tests share. A buffer here is device memory that holds `int`s.

;; A number from 0 to 999 that looks random.
(function sample ((i int)) -> int
  (% (lshr (* (+ i 1) 0x9e3779b97f4a7c15) 33) 1000))

;; Folds a value into a hash, in a way that depends on the order.
(function mix ((hash int) (value int)) -> int
  (+ (* hash 1000003) value))

(function upload ((values (ptr int)) (n int)) -> (ptr int)
  (let ((buffer (alloc.device int n)))
    (copy buffer values n)
    (free values)
    buffer))

;; A buffer whose element i is `(sample i)`.
(function samples ((n int)) -> (ptr int)
  (let ((values (alloc int n)))
    (for (i 0 n)
      (set! (at values i) (sample i)))
    (upload values n)))

(function filled ((n int) (value int)) -> (ptr int)
  (let ((values (alloc int n)))
    (mem.fill values value n)
    (upload values n)))

(function fetch ((buffer (ptr int)) (i int)) -> int
  (let ((cell (alloc int 1)))
    (copy cell (ptradd buffer i) 1)
    (let ((value (at cell)))
      (free cell)
      value)))

(function expect ((buffer (ptr int)) (i int) (wanted int))
  (let ((found (fetch buffer i)))
    (when (!= found wanted)
      (printf "element %d is %d, not %d\n" i found wanted)
      (trap))))

;; Ends a buffer whose elements have been checked.
(function finish ((buffer (ptr int)))
  (free buffer)
  (printf "ok\n"))
