;;; The Mandelbrot set, a pixel to a work-item. Neighbouring items leave the loop at different
;;; times, which a kernel need not care about: it is written for one item.

(constant side 16)   ; A group is a square of pixels.

;; For the point c of a pixel: how often z = z^2 + c is applied before |z| exceeds 2.
(function escape-time ((column int) (row int) (width int) (height int) (limit i32)) -> i32
  (let ((cx (- (/ (* 3 (+ (f32 column) 0.5)) (f32 width)) 2.2))
        (cy (- (/ (* 2.4 (+ (f32 row) 0.5)) (f32 height)) 1.2))
        (x f32 0)
        (y f32 0)
        (steps i32 0))
    (while (and (< steps limit) (<= (+ (* x x) (* y y)) 4))
      (let ((next-x (+ (- (* x x) (* y y)) cx)))
        (set! y (math.fma (* 2 x) y cy))
        (set! x next-x))
      (+= steps 1))
    steps))

(kernel mandelbrot ((image (ptr i32)) (width int) (height int) (limit i32))
  (let ((image (view image height width))
        (column (global_id.x))
        (row (global_id.y)))
    (when (and (< column width) (< row height))
      (set! (at image row column) (escape-time column row width height limit)))))

(function shade ((steps i32) (limit i32)) -> char
  (cond ((= steps limit) '@')
        ((>= steps 16) '*')
        ((>= steps 8) ':')
        ((>= steps 4) '.')
        (else ' ')))

(function groups-for ((pixels int)) -> int
  (/ (+ pixels side -1) side))

(function main ()
  (let ((width 72) (height 27) (limit i32 256)
        (image (alloc i32 height width))
        (device-image (alloc.device i32 height width)))
    (launch.2d mandelbrot (groups-for width) (groups-for height) side side
               device-image width height limit)
    (copy image device-image (* width height))

    ;; Float arithmetic is never fused or reordered unasked, so even this chaotic loop
    ;; takes exactly as many steps on the host.
    (for (row 0 height)
      (for (column 0 width)
        (let ((steps (at image row column)))
          (assert (= steps (escape-time column row width height limit))
                  "the device's pixel differs from the host's")
          (printf "%c" (shade steps limit))))
      (printf "\n"))

    (free device-image)
    (free image)))
