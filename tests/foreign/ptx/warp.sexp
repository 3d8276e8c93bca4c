;;; OUT: 40 shuffles
;;; OUT: 960 threads

(import "warp.ptx"
  (shuffles ((out (ptr i32)) (b i32) (c i32)))
  (sums ()) (positions ((counts (ptr i32)))))

;;; What `shuffles` writes, by the specification's rule. The modes are up, down, bfly and idx.
(function expected ((mode i32) (lane i32) (b i32) (c i32)) -> i32
  (let ((b (and b 31))
        (segment (and (>> c 8) 31))
        (first (and lane segment))
        (bound (or first (and c 31 (xor segment 31))))
        (source (cond ((= mode 0) (- lane b))
                      ((= mode 1) (+ lane b))
                      ((= mode 2) (xor lane b))
                      (else (or first (and b (xor segment 31)))))))
    (if (if (= mode 0) (>= source bound) (<= source bound)) (+ 200 source) (+ 100 lane))))

(data offsets (ptr.constant i32) () 0 1 6 31 -23)
;;; Whole warps, clamps, segments of 8, a segment mask with a gap, and bits that mean nothing.
(data controls (ptr.constant i32) () 0 31 13 0x1800 0x181f 0x1805 0x0a1f 0x7fffe0e7)

(function check-shuffles ()
  (let ((out (alloc.device i32 128)) (got (alloc i32 32 4))
        (b (alloc i32 5)) (c (alloc i32 8)) (count 0))
    (copy b offsets 5)
    (copy c controls 8)
    (for (i 0 5)
      (for (j 0 8)
        (launch shuffles 1 32 out (at b i) (at c j))
        (copy got out 128)
        (for (lane (the i32 0) 32)
          (for (mode (the i32 0) 4)
            (when (!= (at got lane mode) (expected mode lane (at b i) (at c j)))
              (print mode lane (at b i) (at c j) (at got lane mode)))))
        (+= count 1)))
    (printf "%d shuffles\n" count)
    (free out) (free got) (free b) (free c)))

(function check-positions ()
  (let ((counts (alloc.device i32 960)) (host (alloc i32 960)) (once 0))
    (mem.fill host 0 960)
    (copy counts host 960)
    (launch.3d.dynamic positions 2 3 4 5 4 2 24 counts)
    (copy host counts 960)
    (for (i 0 960) (+= once (int (= (at host i) 1))))
    (printf "%d threads\n" once)
    (free counts) (free host)))

(function main ()
  (check-shuffles)
  (launch sums 1 64)
  (check-positions))
