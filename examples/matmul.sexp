;;; A matrix product, C = A B, in tiles. A is m by k, B is k by n, and all are stored row by row.
;;;
;;; A group computes one tile of C, an element to an item. It walks along A and down B a tile at a
;;; time, copying both to shared memory, so that each value it fetches serves 16 items.

(constant tile 16)

(kernel matmul ((a (ptr f32)) (b (ptr f32)) (c (ptr f32)) (m int) (n int) (k int))
  (group.require tile tile 1)
  (let ((a (view a m k))   ; With dimensions, `at` takes a row and a column.
        (b (view b k n))
        (c (view c m n))
        (a-tile (alloc.shared f32 tile tile))
        (b-tile (alloc.shared f32 tile tile))
        (x (local_id.x))
        (y (local_id.y))
        (column (global_id.x))
        (row (global_id.y))
        (sum f32 0))
    (for (start 0 k tile)
      ;; Each item fetches one element of each tile. Beyond the edge of a matrix, zero will do.
      (set! (at a-tile y x) (if (and (< row m) (< (+ start x) k)) (at a row (+ start x)) 0))
      (set! (at b-tile y x) (if (and (< (+ start y) k) (< column n)) (at b (+ start y) column) 0))
      (barrier)   ; Both tiles are complete.
      (for (i 0 tile)
        (set! sum (math.fma (at a-tile y i) (at b-tile i x) sum)))
      (barrier))  ; Nobody reads them any more.
    (when (and (< row m) (< column n))
      (set! (at c row column) sum))))

(function tiles-for ((size int)) -> int
  (/ (+ size tile -1) tile))

;; A host matrix of eighths, from -1 to 1.
(function sample ((count int) (seed int)) -> (ptr f32)
  (let ((matrix (alloc f32 count)))
    (for (i 0 count)
      (set! (at matrix i) (/ (f32 (- (% (* i seed) 17) 8)) 8)))
    matrix))

(function main ()
  (let ((m 100) (n 120) (k 90)   ; None is a multiple of the tile.
        (a (view (sample (* m k) 5) m k))
        (b (view (sample (* k n) 11) k n))
        (c (alloc f32 m n))
        (device-a (alloc.device f32 m k))
        (device-b (alloc.device f32 k n))
        (device-c (alloc.device f32 m n))
        (largest f32 0))
    (copy device-a a (* m k))
    (copy device-b b (* k n))
    ;; First the groups along x and y, then the items of each.
    (launch.2d matmul (tiles-for n) (tiles-for m) tile tile device-a device-b device-c m n k)
    (copy c device-c (* m n))

    ;; The host does the same operations in the same order, and so gets the same values.
    (for (row 0 m)
      (for (column 0 n)
        (let ((expected f32 0))
          (for (i 0 k)
            (set! expected (math.fma (at a row i) (at b i column) expected)))
          (assert (= (at c row column) expected) "the device's product differs from the host's")
          (set! largest (math.fmax largest expected)))))
    (printf "a %d by %d product, whose largest element is %.6f\n" m n largest)

    (free device-c)
    (free device-b)
    (free device-a)
    (free c)
    (free b)
    (free a)))
