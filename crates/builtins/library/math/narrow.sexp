;;; The maths of the 16-bit floats, computed in f32.

(each T (f16 bf16)

  (each OP (math.logb math.rsqrt math.cbrt
            math.exp math.exp2 math.exp10 math.expm1 math.log math.log2 math.log10 math.log1p
            math.sin math.cos math.tan math.sinpi math.cospi math.tanpi
            math.asin math.acos math.atan math.asinpi math.acospi math.atanpi
            math.sinh math.cosh math.tanh math.asinh math.acosh math.atanh
            math.erf math.erfc math.tgamma math.lgamma
            fast.recip fast.sqrt fast.rsqrt fast.exp fast.exp2 fast.exp10
            fast.log fast.log2 fast.log10 fast.sin fast.cos fast.tan)
    (function OP.T ((x T)) -> T (T (OP (f32 x)))))

  (each OP (math.fmod math.remainder math.hypot math.pow math.powr math.atan2 math.atan2pi
            fast.divide fast.powr)
    (function OP.T ((x T) (y T)) -> T (T (OP (f32 x) (f32 y)))))

  (each OP (math.ldexp math.pown math.rootn)
    (function OP.T ((x T) (n i32)) -> T (T (OP (f32 x) n))))

  (each OP (math.frexp math.lgamma_r)
    (function OP.T ((x T) (place (ptr i32))) -> T (T (OP (f32 x) place))))

  (function math.ilogb.T ((x T)) -> i32 (math.ilogb (f32 x)))

  (function math.remquo.T ((x T) (y T) (quotient (ptr i32))) -> T
    (T (math.remquo (f32 x) (f32 y) quotient)))

  (function math.sincos.T ((x T) (cosine (ptr T))) -> T
    (set! (at cosine) (math.cos x))
    (math.sin x)))
