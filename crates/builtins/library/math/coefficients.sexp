;;; Written by tools/coefficients.py. Change that, not this.

(constant pi 0x1.921fb54442d18p1)
(constant one-over-pi 0x1.45f306dc9c883p-2)
(constant log2-e 0x1.71547652b82fep0)
(constant log2-10 0x1.a934f0979a371p1)
(constant log10-e 0x1.bcb7b1526e50ep-2)
(constant sqrt-half 0x1.6a09e667f3bcdp-1)

;; Each of these is the sum of its parts.
(constant ln2-high.f32 0x1.62e43p-1)
(constant ln2-low.f32 -0x1.05c61p-29)
(constant ln2-high.float 0x1.62e42fefa39efp-1)
(constant ln2-low.float 0x1.abc9e3b39803fp-56)
(constant log10-2-high.f32 0x1.344136p-2)
(constant log10-2-low.f32 -0x1.ec10cp-27)
(constant log10-2-high.float 0x1.34413509f79ffp-2)
(constant log10-2-low.float -0x1.9dc1da994fd21p-59)
(constant half-pi-high.f32 0x1.921fb6p0)
(constant half-pi-low.f32 -0x1.777a5cp-25)
(constant half-pi-lowest.f32 -0x1.ee59dap-50)
(constant half-pi-high.float 0x1.921fb54442d18p0)
(constant half-pi-low.float 0x1.1a62633145c07p-54)
(constant half-pi-lowest.float -0x1.f1976b7ed8fbcp-110)
(constant log2-slope-high.f32 0x1.715476p1)
(constant log2-slope-low.f32 0x1.4ae0cp-25)
(constant log2-slope-high.float 0x1.71547652b82fep1)
(constant log2-slope-low.float 0x1.777d0ffda0d24p-55)
(constant log2-cubic-high.float 0x1.ec709dc3a03fdp-1)
(constant log2-cubic-low.float 0x1.d27f05548af0cp-55)

;; 1 / 2π, with the binary point after the first word.
(data turns-per-radian (ptr.constant int) ()
  0x0000000000000000 0x28be60db9391054a 0x7f09d5f47d4d3770 0x36d8a5664f10e410
  0x7f9458eaf7aef158 0x6dc91b8e909374b8 0x01924bba82746487 0x3f877ac72c4a69cf
  0xba208d7d4baed121 0x3a671c09ad17df90 0x4e64758e60d4ce7d 0x272117e2ef7e4a0e
  0xc7fe25fff7816603 0xfbcbc462d6829b47 0xdb4d9fb3c9f2c26d 0xd3d18fd9a797fa8b
  0x5d49eeb1faf97c5e 0xcf41ce7de294a4ba 0x9afed7ec47e35742 0x1580cc11bf1edaea)

;; e^r = 1 + r p(r), to 23.4 bits.
(function exp-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.0fa238p-7)
        (p (math.fma p x 0x1.573ac2p-5))
        (p (math.fma p x 0x1.555a7cp-3))
        (p (math.fma p x 0x1.fffdc4p-2))
        (p (math.fma p x 0x1.fffff6p-1)))
    p))

;; e^r = 1 + r p(r), to 57.8 bits.
(function exp-polynomial.float ((x float)) -> float
  (let ((p float 0x1.adf26a43a73e1p-26)
        (p (math.fma p x 0x1.28af4eae56519p-22))
        (p (math.fma p x 0x1.71dedb3198e24p-19))
        (p (math.fma p x 0x1.a01997ba974d3p-16))
        (p (math.fma p x 0x1.a01a014c63b24p-13))
        (p (math.fma p x 0x1.6c16c1852f9f6p-10))
        (p (math.fma p x 0x1.11111111213dep-7))
        (p (math.fma p x 0x1.5555555550295p-5))
        (p (math.fma p x 0x1.5555555555515p-3))
        (p (math.fma p x 0x1.000000000000bp-1))
        (p (math.fma p x 0x1p0)))
    p))

;; 2^r = 1 + r p(r), to 27.9 bits.
(function exp2-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.3ec23ep-13)
        (p (math.fma p x 0x1.5f0caap-10))
        (p (math.fma p x 0x1.3b31fcp-7))
        (p (math.fma p x 0x1.c6af74p-5))
        (p (math.fma p x 0x1.ebfbd6p-3))
        (p (math.fma p x 0x1.62e43p-1)))
    p))

;; 2^r = 1 + r p(r), to 57.4 bits.
(function exp2-polynomial.float ((x float)) -> float
  (let ((p float 0x1.e9523e329d113p-32)
        (p (math.fma p x 0x1.e61b0a02b59c6p-28))
        (p (math.fma p x 0x1.b525379788e37p-24))
        (p (math.fma p x 0x1.62bfc7cd03ef8p-20))
        (p (math.fma p x 0x1.ffcbfc5d48e8p-17))
        (p (math.fma p x 0x1.4309130ec1ea9p-13))
        (p (math.fma p x 0x1.5d87fe78a03b8p-10))
        (p (math.fma p x 0x1.3b2ab6fba01a8p-7))
        (p (math.fma p x 0x1.c6b08d704a126p-5))
        (p (math.fma p x 0x1.ebfbdff82c5a4p-3))
        (p (math.fma p x 0x1.62e42fefa39efp-1)))
    p))

;; 10^r = 1 + r p(r), to 28.1 bits.
(function exp10-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.a2d236p-3)
        (p (math.fma p x 0x1.156bb4p-1))
        (p (math.fma p x 0x1.2bddccp0))
        (p (math.fma p x 0x1.046f9ap1))
        (p (math.fma p x 0x1.535246p1))
        (p (math.fma p x 0x1.26bb1cp1)))
    p))

;; 10^r = 1 + r p(r), to 57.3 bits.
(function exp10-polynomial.float ((x float)) -> float
  (let ((p float 0x1.f7490dc541ae8p-13)
        (p (math.fma p x 0x1.2f7405515209dp-10))
        (p (math.fma p x 0x1.4899ef96a94afp-8))
        (p (math.fma p x 0x1.41165ebeecb98p-6))
        (p (math.fma p x 0x1.16e4dee66add3p-4))
        (p (math.fma p x 0x1.a7ed70a1a5bc6p-3))
        (p (math.fma p x 0x1.1429ffd220f77p-1))
        (p (math.fma p x 0x1.2bd7609fd505bp0))
        (p (math.fma p x 0x1.0470591de2b44p1))
        (p (math.fma p x 0x1.53524c73cea77p1))
        (p (math.fma p x 0x1.26bb1bbb55516p1)))
    p))

;; e^r - 1 = r + r² p(r), to 26.1 bits.
(function expm1-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.6b70fep-10)
        (p (math.fma p x 0x1.122796p-7))
        (p (math.fma p x 0x1.555718p-5))
        (p (math.fma p x 0x1.5554bp-3))
        (p (math.fma p x 0x1.fffffep-2)))
    p))

;; e^r - 1 = r + r² p(r), to 61.5 bits.
(function expm1-polynomial.float ((x float)) -> float
  (let ((p float 0x1.1f1a038b888dbp-29)
        (p (math.fma p x 0x1.af5f20f4cd9f1p-26))
        (p (math.fma p x 0x1.27e513526f21cp-22))
        (p (math.fma p x 0x1.71ddf814b24ecp-19))
        (p (math.fma p x 0x1.a01a018e0767bp-16))
        (p (math.fma p x 0x1.a01a01b001f69p-13))
        (p (math.fma p x 0x1.6c16c16c1ab0ap-10))
        (p (math.fma p x 0x1.111111110f657p-7))
        (p (math.fma p x 0x1.555555555554dp-5))
        (p (math.fma p x 0x1.5555555555559p-3))
        (p (math.fma p x 0x1p-1)))
    p))

;; sinh r = r + r³ p(r²), to 25.3 bits.
(function sinh-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.ab3fdp-13)
        (p (math.fma p x 0x1.10f768p-7))
        (p (math.fma p x 0x1.555598p-3)))
    p))

;; sinh r = r + r³ p(r²), to 61.5 bits.
(function sinh-polynomial.float ((x float)) -> float
  (let ((p float 0x1.b5318850dd6bp-41)
        (p (math.fma p x 0x1.6118d5fb0b5bfp-33))
        (p (math.fma p x 0x1.ae646b66196bdp-26))
        (p (math.fma p x 0x1.71de3a40377dcp-19))
        (p (math.fma p x 0x1.a01a01a031b1fp-13))
        (p (math.fma p x 0x1.111111111103fp-7))
        (p (math.fma p x 0x1.5555555555556p-3)))
    p))

;; log(1 + f) = f + f² p(f), to 25.0 bits.
(function log1p-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.65ec78p-4)
        (p (math.fma p x -0x1.2512c4p-3))
        (p (math.fma p x 0x1.3183b6p-3))
        (p (math.fma p x -0x1.535a8ep-3))
        (p (math.fma p x 0x1.98d2acp-3))
        (p (math.fma p x -0x1.0004aep-2))
        (p (math.fma p x 0x1.5556f4p-2))
        (p (math.fma p x -0x1.fffffap-2)))
    p))

;; atanh r = r + r³ p(r²), to 59.5 bits.
(function atanh-polynomial.float ((x float)) -> float
  (let ((p float 0x1.2f02351766c9ep-4)
        (p (math.fma p x 0x1.39a20e72e8588p-4))
        (p (math.fma p x 0x1.74663b880336ep-4))
        (p (math.fma p x 0x1.c71c521a97f8dp-4))
        (p (math.fma p x 0x1.24924941dabe8p-3))
        (p (math.fma p x 0x1.999999997ff6ap-3))
        (p (math.fma p x 0x1.5555555555592p-2)))
    p))

;; log2((1 + s) / (1 - s)) = c s + s³ p(s²), where c = 2 / log 2, to 30.2 bits.
(function log2-ratio-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.b93d78p-2)
        (p (math.fma p x 0x1.274ca4p-1))
        (p (math.fma p x 0x1.ec70d2p-1)))
    p))

;; log2((1 + s) / (1 - s)) = c s + c s³ / 3 + s⁵ p(s²), to 66.3 bits.
(function log2-ratio-polynomial.float ((x float)) -> float
  (let ((p float 0x1.85e45089d99cbp-3)
        (p (math.fma p x 0x1.87b1457c76148p-3))
        (p (math.fma p x 0x1.c69f867854469p-3))
        (p (math.fma p x 0x1.0c9a63e6362d5p-2))
        (p (math.fma p x 0x1.484b14216c822p-2))
        (p (math.fma p x 0x1.a61762a759c28p-2))
        (p (math.fma p x 0x1.2776c50ef9d23p-1)))
    p))

;; sin r = r + r³ p(r²), to 27.8 bits.
(function sin-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 -0x1.99214ap-13)
        (p (math.fma p x 0x1.1106dp-7))
        (p (math.fma p x -0x1.555544p-3)))
    p))

;; sin r = r + r³ p(r²), to 57.8 bits.
(function sin-polynomial.float ((x float)) -> float
  (let ((p float 0x1.5d8146c5db6c3p-33)
        (p (math.fma p x -0x1.ae5e293569004p-26))
        (p (math.fma p x 0x1.71de3529d51a2p-19))
        (p (math.fma p x -0x1.a01a019bb7a18p-13))
        (p (math.fma p x 0x1.111111110f5a6p-7))
        (p (math.fma p x -0x1.5555555555547p-3)))
    p))

;; cos r = 1 + r² p(r²), to 24.5 bits.
(function cos-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 -0x1.642a38p-10)
        (p (math.fma p x 0x1.553da6p-5))
        (p (math.fma p x -0x1.ffffaep-2)))
    p))

;; cos r = 1 + r² p(r²), to 63.6 bits.
(function cos-polynomial.float ((x float)) -> float
  (let ((p float -0x1.8f907a673fd7cp-37)
        (p (math.fma p x 0x1.1ee9b056251b5p-29))
        (p (math.fma p x -0x1.27e4f7afc764bp-22))
        (p (math.fma p x 0x1.a01a019c307bap-16))
        (p (math.fma p x -0x1.6c16c16c14c15p-10))
        (p (math.fma p x 0x1.5555555555549p-5))
        (p (math.fma p x -0x1p-1)))
    p))

;; tan r = r + r³ p(r²), to 25.6 bits.
(function tan-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.389408p-7)
        (p (math.fma p x 0x1.77524ep-9))
        (p (math.fma p x 0x1.92d846p-6))
        (p (math.fma p x 0x1.b53092p-5))
        (p (math.fma p x 0x1.11306ap-3))
        (p (math.fma p x 0x1.5554d2p-2)))
    p))

;; tan r = r + r³ p(r²), to 55.8 bits.
(function tan-polynomial.float ((x float)) -> float
  (let ((p float 0x1.6a728dd11cc2p-16)
        (p (math.fma p x -0x1.925fe7d00e0abp-15))
        (p (math.fma p x 0x1.8f4b9e5f2765dp-14))
        (p (math.fma p x -0x1.12037ca68fc31p-15))
        (p (math.fma p x 0x1.27b251ac48a52p-13))
        (p (math.fma p x 0x1.cdc9eb83a39aep-13))
        (p (math.fma p x 0x1.386010788754dp-11))
        (p (math.fma p x 0x1.7d4f3975233aap-10))
        (p (math.fma p x 0x1.d6da351425733p-9))
        (p (math.fma p x 0x1.226e0b2ccd104p-7))
        (p (math.fma p x 0x1.664f49ea1621fp-6))
        (p (math.fma p x 0x1.ba1ba1b30a67ap-5))
        (p (math.fma p x 0x1.111111111a098p-3))
        (p (math.fma p x 0x1.55555555554d6p-2)))
    p))

;; asin r = r + r³ p(r²), to 27.6 bits.
(function asin-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.59597ap-5)
        (p (math.fma p x 0x1.8c4182p-6))
        (p (math.fma p x 0x1.747b7p-5))
        (p (math.fma p x 0x1.330206p-4))
        (p (math.fma p x 0x1.5555c8p-3)))
    p))

;; asin r = r + r³ p(r²), to 55.9 bits.
(function asin-polynomial.float ((x float)) -> float
  (let ((p float 0x1.0569699d0928ap-5)
        (p (math.fma p x -0x1.09c7621a5306dp-6))
        (p (math.fma p x 0x1.3fed22d2f76e6p-6))
        (p (math.fma p x 0x1.abda5a5f2fcf2p-8))
        (p (math.fma p x 0x1.8ec1b9988ca47p-7))
        (p (math.fma p x 0x1.c6fdf21aa1451p-7))
        (p (math.fma p x 0x1.1c6bdf450a13bp-6))
        (p (math.fma p x 0x1.6e89f46676b71p-6))
        (p (math.fma p x 0x1.f1c72c3785ef3p-6))
        (p (math.fma p x 0x1.6db6db427e197p-5))
        (p (math.fma p x 0x1.333333336e7d1p-4))
        (p (math.fma p x 0x1.555555555539p-3)))
    p))

;; atan r = r + r³ p(r²), to 25.8 bits.
(function atan-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.7eb104p-9)
        (p (math.fma p x -0x1.0c1be6p-6))
        (p (math.fma p x 0x1.61f11ap-5))
        (p (math.fma p x -0x1.355186p-4))
        (p (math.fma p x 0x1.b4dedcp-4))
        (p (math.fma p x -0x1.230a96p-3))
        (p (math.fma p x 0x1.9978ecp-3))
        (p (math.fma p x -0x1.5554dcp-2)))
    p))

;; atan r = r + r³ p(r²), to 57.6 bits.
(function atan-polynomial.float ((x float)) -> float
  (let ((p float 0x1.bb593a4d6170cp-17)
        (p (math.fma p x -0x1.3ed88330fc88dp-13))
        (p (math.fma p x 0x1.b38d060a0e0b7p-11))
        (p (math.fma p x -0x1.79eaae8d3e0f9p-9))
        (p (math.fma p x 0x1.d76b27d0706b8p-8))
        (p (math.fma p x -0x1.c757a29d539c5p-7))
        (p (math.fma p x 0x1.681e4e1ed8d33p-6))
        (p (math.fma p x -0x1.e9e09c849d7e5p-6))
        (p (math.fma p x 0x1.2c261ae9e46a2p-5))
        (p (math.fma p x -0x1.599fced61af24p-5))
        (p (math.fma p x 0x1.82d92eb894f6dp-5))
        (p (math.fma p x -0x1.ae5deff7d5451p-5))
        (p (math.fma p x 0x1.e1bb877b47514p-5))
        (p (math.fma p x -0x1.110e4e62d4e47p-4))
        (p (math.fma p x 0x1.3b13663cc6d6ap-4))
        (p (math.fma p x -0x1.745d11a5b0837p-4))
        (p (math.fma p x 0x1.c71c717f41217p-4))
        (p (math.fma p x -0x1.249249237c887p-3))
        (p (math.fma p x 0x1.99999999954bfp-3))
        (p (math.fma p x -0x1.5555555555525p-2)))
    p))

;; erf x = x p(x²), to 24.2 bits.
(function erf-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 -0x1.2688ep-11)
        (p (math.fma p x 0x1.42075cp-8))
        (p (math.fma p x -0x1.b5934cp-6))
        (p (math.fma p x 0x1.ce077ap-4))
        (p (math.fma p x -0x1.81266p-2))
        (p (math.fma p x 0x1.20dd74p0)))
    p))

;; erf x = x p(x²), to 56.0 bits.
(function erf-polynomial.float ((x float)) -> float
  (let ((p float -0x1.ab13531285418p-31)
        (p (math.fma p x 0x1.d6e30a8395b95p-27))
        (p (math.fma p x -0x1.5bfe578424d0ap-23))
        (p (math.fma p x 0x1.b97e3f26e152ep-20))
        (p (math.fma p x -0x1.f4ca1fcc100a8p-17))
        (p (math.fma p x 0x1.f9a2b74d0ce1dp-14))
        (p (math.fma p x -0x1.c02db0144abf1p-11))
        (p (math.fma p x 0x1.565bccf7e08f5p-8))
        (p (math.fma p x -0x1.b82ce311edfd1p-6))
        (p (math.fma p x 0x1.ce2f21a0408cfp-4))
        (p (math.fma p x -0x1.812746b0379b2p-2))
        (p (math.fma p x 0x1.20dd750429b6dp0)))
    p))

;; erfc a = exp(-a²) p((a - 3) / (a + 3)) / (1 + 2a), to 24.0 bits.
(function erfc-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.1ce7ccp-9)
        (p (math.fma p x 0x1.040974p-9))
        (p (math.fma p x -0x1.894038p-6))
        (p (math.fma p x 0x1.185a66p-4))
        (p (math.fma p x -0x1.e8534cp-4))
        (p (math.fma p x 0x1.097c5p-3))
        (p (math.fma p x -0x1.85a9fap-5))
        (p (math.fma p x -0x1.15c052p-3))
        (p (math.fma p x 0x1.40c524p0)))
    p))

;; erfc a = exp(-a²) p((a - 3) / (a + 3)) / (1 + 2a), to 54.6 bits.
(function erfc-polynomial.float ((x float)) -> float
  (let ((p float 0x1.ef6b5b2ba56e6p-28)
        (p (math.fma p x 0x1.380f99e18a84dp-24))
        (p (math.fma p x -0x1.5af4fa971223p-24))
        (p (math.fma p x -0x1.3b759fd5e0541p-21))
        (p (math.fma p x 0x1.419510237fc5ap-22))
        (p (math.fma p x 0x1.cfe230db960a5p-19))
        (p (math.fma p x -0x1.77638aa712f11p-21))
        (p (math.fma p x -0x1.5123c8f50afdp-16))
        (p (math.fma p x 0x1.4b63fe47c0aa1p-18))
        (p (math.fma p x 0x1.06599789f8f16p-13))
        (p (math.fma p x -0x1.b90fc21680aafp-14))
        (p (math.fma p x -0x1.98db4be61f7e9p-11))
        (p (math.fma p x 0x1.ef1bd7576e818p-10))
        (p (math.fma p x 0x1.4b884e2af64fap-9))
        (p (math.fma p x -0x1.8574c4043fe63p-6))
        (p (math.fma p x 0x1.17ca2877f93fbp-4))
        (p (math.fma p x -0x1.e88b803a5cca8p-4))
        (p (math.fma p x 0x1.098366a5b4587p-3))
        (p (math.fma p x -0x1.85a15c58a9bf8p-5))
        (p (math.fma p x -0x1.15c084bb9e8f1p-3))
        (p (math.fma p x 0x1.40c522d7e4987p0)))
    p))

;; Γ(2 + f) = 1 + f p(f), to 26.7 bits.
(function gamma-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.4b513ep-9)
        (p (math.fma p x -0x1.bf0d2ap-9))
        (p (math.fma p x 0x1.69addep-7))
        (p (math.fma p x -0x1.55a0ap-13))
        (p (math.fma p x 0x1.302ce2p-4))
        (p (math.fma p x 0x1.4e1c62p-4))
        (p (math.fma p x 0x1.a5b95cp-2))
        (p (math.fma p x 0x1.b0ee68p-2)))
    p))

;; Γ(2 + f) = 1 + f p(f), to 56.5 bits.
(function gamma-polynomial.float ((x float)) -> float
  (let ((p float 0x1.6e49936b89f18p-19)
        (p (math.fma p x -0x1.5a181e97b32ccp-18))
        (p (math.fma p x 0x1.dc9407d42ed7p-18))
        (p (math.fma p x -0x1.e783dd1b55677p-17))
        (p (math.fma p x 0x1.00f0296a70159p-15))
        (p (math.fma p x -0x1.ff9dd07550d53p-15))
        (p (math.fma p x 0x1.fe30406fde2d7p-14))
        (p (math.fma p x -0x1.f93938afeddb2p-13))
        (p (math.fma p x 0x1.011b69029c10cp-11))
        (p (math.fma p x -0x1.e21f885985561p-11))
        (p (math.fma p x 0x1.13c446fbd909ep-9))
        (p (math.fma p x -0x1.75e6e77b3d001p-9))
        (p (math.fma p x 0x1.6d7eead17ef83p-7))
        (p (math.fma p x -0x1.17f37470057cep-12))
        (p (math.fma p x 0x1.301fbb0f2096bp-4))
        (p (math.fma p x 0x1.4e239984665a3p-4))
        (p (math.fma p x 0x1.a5b978b96bee5p-2))
        (p (math.fma p x 0x1.b0ee6072093c9p-2)))
    p))

;; log Γ(2 + f) = f p(f), to 24.7 bits.
(function log-gamma-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 0x1.43ddb6p-11)
        (p (math.fma p x -0x1.55a99p-10))
        (p (math.fma p x 0x1.76a13ap-9))
        (p (math.fma p x -0x1.e30664p-8))
        (p (math.fma p x 0x1.514056p-6))
        (p (math.fma p x -0x1.13e084p-4))
        (p (math.fma p x 0x1.4a34c6p-2))
        (p (math.fma p x 0x1.b0ee6p-2)))
    p))

;; log Γ(2 + f) = f p(f), to 56.1 bits.
(function log-gamma-polynomial.float ((x float)) -> float
  (let ((p float 0x1.3f502c6236009p-22)
        (p (math.fma p x -0x1.37e9f25824326p-21))
        (p (math.fma p x 0x1.e34cd7b322547p-21))
        (p (math.fma p x -0x1.0900fae18a416p-19))
        (p (math.fma p x 0x1.26d601b897fd9p-18))
        (p (math.fma p x -0x1.3d4c92833afacp-17))
        (p (math.fma p x 0x1.57fe2743de2c5p-16))
        (p (math.fma p x -0x1.78d8fb0c2005cp-15))
        (p (math.fma p x 0x1.a12826e2a1d37p-14))
        (p (math.fma p x -0x1.d3fd6a90419b7p-13))
        (p (math.fma p x 0x1.0b36ae82593a9p-11))
        (p (math.fma p x -0x1.38ac5bfca6211p-10))
        (p (math.fma p x 0x1.7add6eb02351p-9))
        (p (math.fma p x -0x1.e404fc21da5cdp-8))
        (p (math.fma p x 0x1.51322ac7d6f57p-6))
        (p (math.fma p x -0x1.13e001a55754bp-4))
        (p (math.fma p x 0x1.4a34cc4a60fa8p-2))
        (p (math.fma p x 0x1.b0ee6072093cep-2)))
    p))

;; Γ(a) = a^(a - 1/2) exp(-a) p(1 / a), to 33.0 bits.
(function stirling-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 -0x1.bc4004p-8)
        (p (math.fma p x 0x1.1d4626p-7))
        (p (math.fma p x 0x1.abcc3ep-3))
        (p (math.fma p x 0x1.40d932p1)))
    p))

;; Γ(a) = a^(a - 1/2) exp(-a) p(1 / a), to 53.6 bits.
(function stirling-polynomial.float ((x float)) -> float
  (let ((p float 0x1.d327c178b2d52p-11)
        (p (math.fma p x -0x1.bef887c6db7f8p-10))
        (p (math.fma p x 0x1.a6772ec6acdecp-13))
        (p (math.fma p x 0x1.0157ee39a5b3ep-9))
        (p (math.fma p x -0x1.2d8719e389035p-11))
        (p (math.fma p x -0x1.b879388f90f1fp-8))
        (p (math.fma p x 0x1.1d32d72a4dd2ap-7))
        (p (math.fma p x 0x1.abcc42a9d7595p-3))
        (p (math.fma p x 0x1.40d931ff62706p1)))
    p))

;; log Γ(a) = (a - 1/2) (log a - 1) + p(1 / a), to 21.3 bits.
(function log-stirling-polynomial.f32 ((x f32)) -> f32
  (let ((p f32 -0x1.0ed112p-11)
        (p (math.fma p x 0x1.556e88p-4))
        (p (math.fma p x 0x1.acfe2ep-2)))
    p))

;; log Γ(a) = (a - 1/2) (log a - 1) + p(1 / a), to 53.3 bits.
(function log-stirling-polynomial.float ((x float)) -> float
  (let ((p float 0x1.9d459d3fcc896p-12)
        (p (math.fma p x -0x1.63d562d3bd21ap-11))
        (p (math.fma p x 0x1.4c12e0a49ddfbp-17))
        (p (math.fma p x 0x1.9fbc47a11c857p-11))
        (p (math.fma p x 0x1.f811982b972dp-26))
        (p (math.fma p x -0x1.6c16c7702f5c6p-9))
        (p (math.fma p x 0x1.2acfe182fce9fp-37))
        (p (math.fma p x 0x1.55555555549d1p-4))
        (p (math.fma p x 0x1.acfe390c97d6ap-2)))
    p))
