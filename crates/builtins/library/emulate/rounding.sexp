;;; The opcodes that soft-float.sexp does.

(each MODE (rtz rtp rtn)
  (each (T F) ((f16 f32) (bf16 f32) (f32 f32) (float float))
    (function fadd.MODE.T ((x T) (y T)) -> T (fused.T (F x) 1 (F y) mode.MODE))
    (function fsub.MODE.T ((x T) (y T)) -> T (fused.T (F x) 1 (- (F y)) mode.MODE))
    (function fmul.MODE.T ((x T) (y T)) -> T (product.T (F x) (F y) mode.MODE))
    (function fdiv.MODE.T ((x T) (y T)) -> T (quotient.T (F x) (F y) mode.MODE))
    (function math.sqrt.MODE.T ((x T)) -> T (root.T (F x) mode.MODE))
    (function math.fma.MODE.T ((x T) (y T) (z T)) -> T (fused.T (F x) (F y) (F z) mode.MODE))

    (each OP (sitofp uitofp)
      (each I (i8 i16 i32 int)
        (function OP.MODE.I.T ((n I)) -> T (from.OP.I.T n mode.MODE)))))

  (each (F T) ((f32 f16) (f32 bf16) (float f16) (float bf16) (float f32))
    (function fptrunc.MODE.F.T ((x F)) -> T (from.fptrunc.F.T x mode.MODE))))

;; Through an f32, these would round twice.
(each T (f16 bf16)
  (function math.fma.T ((x T) (y T) (z T)) -> T (fused.T (f32 x) (f32 y) (f32 z) mode.rte))
  (function fptrunc.float.T ((x float)) -> T (from.fptrunc.float.T x mode.rte)))

(each OP (sitofp uitofp)
  (each I (i32 int)
    (function OP.I.bf16 ((n I)) -> bf16 (from.OP.I.bf16 n mode.rte))))

;; OpenCL lets a device's own be a few places out. A float has over twice the digits of an f32.
(function fdiv.f32 ((x f32) (y f32)) -> f32 (quotient.f32 x y mode.rte))
(function math.sqrt.f32 ((x f32)) -> f32 (root.f32 x mode.rte))
(function fdiv.f32.by-float ((x f32) (y f32)) -> f32 (f32 (/ (float x) (float y))))
(function math.sqrt.f32.by-float ((x f32)) -> f32 (f32 (math.sqrt (float x))))

;; A target with floats rounds to nearest, and then takes one step if that went the wrong way.
(function exceeds.f32 ((x f32) (y f32) (z f32) (nearest f32)) -> bool
  (if (< (math.fabs (* x y)) (select (< (math.fabs z) 1e38) (* 0.25 (math.fabs z)) 0))
      ;; The difference is exact, and an error too small to show still has its sign.
      (< (bitcast i32 (math.fma (- x) y (- nearest z))) 0)
      (let ((product (* (float x) (float y)))
            (sum (+ product (float z)))
            (part (- sum product))
            (lost (+ (- product (- sum part)) (- (float z) part))))
        (> (select (= sum (float nearest)) lost (- sum (float nearest))) 0))))

(function math.fma.rtp.f32.by-float ((x f32) (y f32) (z f32)) -> f32
  (let ((nearest (math.fma x y z)) (bits (bitcast i32 nearest)))
    (bitcast f32 (select (exceeds.f32 x y z nearest) (+ bits (or (ashr bits 31) 1)) bits))))

(function math.fma.rtn.f32.by-float ((x f32) (y f32) (z f32)) -> f32
  (- (math.fma.rtp.f32.by-float (- x) y (- z))))

(function math.fma.rtz.f32.by-float ((x f32) (y f32) (z f32)) -> f32
  (let ((nearest (math.fma x y z))
        (inward (- (math.copysign (f32 1) nearest)))
        (is-long (exceeds.f32 (* inward x) y (* inward z) (* inward nearest))))
    (bitcast f32 (- (bitcast i32 nearest) (zext i32 is-long)))))

(each (MODE NOTHING) ((rtz -0.0) (rtp -0.0) (rtn 0.0))
  (function fadd.MODE.f32.by-float ((x f32) (y f32)) -> f32 (math.fma.MODE.f32.by-float x 1 y))
  (function fsub.MODE.f32.by-float ((x f32) (y f32)) -> f32 (math.fma.MODE.f32.by-float x 1 (- y)))
  (function fmul.MODE.f32.by-float ((x f32) (y f32)) -> f32 (math.fma.MODE.f32.by-float x y NOTHING)))
