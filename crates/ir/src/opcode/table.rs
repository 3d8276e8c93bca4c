//! The opcode table.
//!
//! A row reads: the variant, its name, its signature, its effect, anything unusual in brackets,
//! and a sentence for the reference. `host` and `device` confine an opcode to one side, and
//! `library` says that the device library defines it.

use super::{Class, Effect, Family, Info, Output, Side, Signature, Slot, Suffix, Variants};
use crate::{Space, Type};
use Slot::{I32Place, Index, Place, Source, T, Value};

const BOOL: Slot = Slot::Is(Type::BOOL);
const CHAR: Slot = Slot::Is(Type::CHAR);
const I32: Slot = Slot::Is(Type::I32);
const INT: Slot = Slot::Is(Type::INT);
const FLOAT: Slot = Slot::Is(Type::FLOAT);

const fn takes(operands: &'static [Slot]) -> Signature {
    Signature {
        operands,
        optional: None,
        rest: None,
        labels: 0,
        output: Output::Nothing,
        t: Class::NONE,
        u: Class::NONE,
        irregular: None,
    }
}

const fn irregular(written: &'static str) -> Signature {
    Signature { irregular: Some(written), ..takes(&[]) }
}

/// Gives a `T` of the given class.
const fn over(t: Class, operands: &'static [Slot]) -> Signature {
    Signature { output: Output::T, ..takes(operands).of(t) }
}

const fn cast(t: Class, u: Class) -> Signature {
    Signature { output: Output::U, u, ..takes(&[T]).of(t) }
}

const fn compare(t: Class) -> Signature {
    takes(&[T, T]).of(t).gives(Type::BOOL)
}

const fn allocate(t: Class, space: Space) -> Signature {
    Signature { output: Output::Pointer(space), ..takes(&[Index]).of(t) }
}

const fn update(t: Class, operands: &'static [Slot]) -> Signature {
    Signature { output: Output::OptionalT, ..takes(operands).of(t) }
}

impl Signature {
    const fn of(self, t: Class) -> Self {
        Self { t, ..self }
    }

    const fn gives(self, ty: Type) -> Self {
        Self { output: Output::Is(ty), ..self }
    }

    const fn labels(self, labels: usize) -> Self {
        Self { labels, ..self }
    }

    const fn masked(self) -> Self {
        Self { optional: Some(Index), ..self }
    }
}

const NOTHING: Signature = takes(&[]);
const INT1: Signature = over(Class::INT, &[T]);
const INT2: Signature = over(Class::INT, &[T, T]);
const INT3: Signature = over(Class::INT, &[T, T, T]);
const BITS2: Signature = over(Class::BITS, &[T, T]);
const FLOAT1: Signature = over(Class::FLOAT, &[T]);
const FLOAT2: Signature = over(Class::FLOAT, &[T, T]);
const FLOAT3: Signature = over(Class::FLOAT, &[T, T, T]);
const FLOAT_TEST: Signature = takes(&[T]).of(Class::FLOAT).gives(Type::BOOL);
const CHAR_TEST: Signature = takes(&[CHAR, CHAR]).gives(Type::BOOL);
const VOTE: Signature = takes(&[BOOL]).gives(Type::BOOL);
const POSITION: Signature = over(Class::POSITION, &[]);
const REDUCTION: Signature = over(Class::NUMBER, &[T]);
const VALUES: Signature = Signature { rest: Some(Value), ..NOTHING };

/// The words that a row may have in its brackets.
impl Info {
    const fn host(self) -> Self {
        Self { side: Side::Host, ..self }
    }

    const fn device(self) -> Self {
        Self { side: Side::Device, ..self }
    }

    const fn library(self) -> Self {
        Self { library: true, ..self }
    }

    const fn per(self, variants: Variants) -> Self {
        Self { variants, ..self }
    }

    const fn rounds(self) -> Self {
        Self { suffixes: &[Suffix::Rounding], ..self }
    }

    const fn ordered(self) -> Self {
        Self { suffixes: &[Suffix::Order, Suffix::Scope], ..self }
    }

    const fn aligned(self) -> Self {
        Self { suffixes: &[Suffix::Align], ..self }
    }

    const fn access(self) -> Self {
        Self { suffixes: &[Suffix::Volatile, Suffix::Align], ..self }
    }

    const fn launches(self) -> Self {
        Self { variants: Variants::Axes, suffixes: &[Suffix::Offset, Suffix::Dynamic], ..self }
    }
}

const fn stock(name: &'static str) -> Family {
    Family { name, stock: true }
}

const fn gpu(name: &'static str) -> Family {
    Family { name, stock: false }
}

macro_rules! opcodes {
    ($($origin:ident $family:literal {
        $($code:ident $name:literal $signature:expr, $effect:ident
          $([$($word:ident $(($variants:ident))?)*])? $doc:literal;)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Opcode { $($(#[doc = $doc] $code,)*)* }

        impl Opcode {
            pub const ALL: &[Self] = &[$($(Self::$code,)*)*];

            #[inline]
            pub fn info(self) -> &'static Info {
                &TABLE[self as usize]
            }
        }

        static TABLE: &[Info] = &[$($(
            Info {
                name: $name,
                family: $origin($family),
                variants: Variants::Only,
                suffixes: &[],
                signature: $signature,
                effect: Effect::$effect,
                side: Side::Both,
                library: false,
                doc: $doc,
            }$($(.$word($(Variants::$variants)?))*)?,
        )*)*];
    };
}

opcodes! {
    stock "core" {
        Const "const" irregular("literal -> T"), Pure "The literal, as the declared type.";
        Add "add" INT2, Pure "The sum, wrapping.";
        Sub "sub" INT2, Pure "The difference, wrapping.";
        Mul "mul" INT2, Pure "The product, wrapping.";
        Div "div" INT2, Partial "The signed quotient, rounded toward zero. `MIN / -1` is `MIN`.";
        Eq "eq" compare(Class::EQUATABLE), Pure "Equal.";
        Lt "lt" compare(Class::INT), Pure "Signed less than.";
        Gt "gt" compare(Class::INT), Pure "Signed greater than.";
        Le "le" compare(Class::INT), Pure "Signed less than or equal.";
        Ge "ge" compare(Class::INT), Pure "Signed greater than or equal.";
        Not "not" over(Class::BITS, &[T]), Pure "Every bit inverted.";
        And "and" BITS2, Pure "Bitwise and.";
        Or "or" BITS2, Pure "Bitwise or.";
        Id "id" over(Class::ALL, &[T]), Pure "A copy.";
        Jmp "jmp" NOTHING.labels(1), Control "Jumps to the label.";
        Br "br" takes(&[BOOL]).labels(2), Control "Jumps to the first label if true, else to the second.";
        Call "call" irregular("@function value... -> [T]"), Control "Calls a function.";
        Ret "ret" irregular("[value]"), Control "Returns from the function.";
        Print "print" VALUES, Observable "Prints the values, separated by spaces, and a newline.";
        Nop "nop" NOTHING, Pure "Does nothing.";
    }
    stock "float" {
        Fadd "fadd" FLOAT2, Pure [rounds] "The sum.";
        Fsub "fsub" FLOAT2, Pure [rounds] "The difference.";
        Fmul "fmul" FLOAT2, Pure [rounds] "The product. It is never fused with an addition.";
        Fdiv "fdiv" FLOAT2, Pure [rounds] "The quotient.";
        Feq "feq" compare(Class::FLOAT), Pure "Equal; false on NaN.";
        Flt "flt" compare(Class::FLOAT), Pure "Less than; false on NaN.";
        Fle "fle" compare(Class::FLOAT), Pure "Less than or equal; false on NaN.";
        Fgt "fgt" compare(Class::FLOAT), Pure "Greater than; false on NaN.";
        Fge "fge" compare(Class::FLOAT), Pure "Greater than or equal; false on NaN.";
    }
    stock "memory" {
        Alloc "alloc" allocate(Class::ALL, Space::Generic), Allocates [host] "That many elements of host memory.";
        Free "free" takes(&[Source]).of(Class::ALL), Writes [host] "Ends an `alloc` or an `alloc.device`.";
        Store "store" takes(&[Place, T]).of(Class::ALL), Writes [access] "Writes one element.";
        Load "load" over(Class::ALL, &[Source]), Reads [access] "Reads one element.";
        Ptradd "ptradd" Signature { output: Output::First, ..takes(&[Source, Index]).of(Class::ALL) }, Pure
            "The pointer moved by that many elements.";
    }
    stock "char" {
        Ceq "ceq" CHAR_TEST, Pure "Equal.";
        Clt "clt" CHAR_TEST, Pure "Less than, by code point.";
        Cle "cle" CHAR_TEST, Pure "Less than or equal, by code point.";
        Cgt "cgt" CHAR_TEST, Pure "Greater than, by code point.";
        Cge "cge" CHAR_TEST, Pure "Greater than or equal, by code point.";
        Char2int "char2int" takes(&[CHAR]).gives(Type::INT), Pure "The code point.";
        Int2char "int2char" takes(&[INT]).gives(Type::CHAR), Partial "The character with that code point.";
    }
    stock "bitcast" {
        Float2bits "float2bits" takes(&[FLOAT]).gives(Type::INT), Pure "The same 64 bits.";
        Bits2float "bits2float" takes(&[INT]).gives(Type::FLOAT), Pure "The same 64 bits.";
    }
    stock "ssa" {
        Set "set" irregular("shadow value"), Writes "Copies the value to a shadow variable.";
        Get "get" over(Class::ALL, &[]), Reads "The shadow variable named like the destination.";
        Undef "undef" over(Class::ALL, &[]), Pure "A value that may only be copied.";
        Phi "phi" irregular("T... .label... -> T"), Control "The operand paired with the block that control came from.";
    }
    stock "speculation" {
        Speculate "speculate" NOTHING, Control [host] "Saves the variables.";
        Commit "commit" NOTHING, Control [host] "Drops the innermost saved variables.";
        Guard "guard" takes(&[BOOL]).labels(1), Control [host] "If false, restores the saved variables and jumps.";
    }
    gpu "integer" {
        Rem "rem" INT2, Partial "The signed remainder, with the dividend's sign.";
        Udiv "udiv" INT2, Partial "The unsigned quotient.";
        Urem "urem" INT2, Partial "The unsigned remainder.";
        Xor "xor" BITS2, Pure "Bitwise exclusive or.";
        Shl "shl" INT2, Pure "Shifts left, by the count modulo the width.";
        Lshr "lshr" INT2, Pure "Shifts right bringing in zeros, by the count modulo the width.";
        Ashr "ashr" INT2, Pure "Shifts right bringing in the sign, by the count modulo the width.";
        Ne "ne" compare(Class::EQUATABLE), Pure "Not equal.";
        Ult "ult" compare(Class::INT), Pure "Unsigned less than.";
        Ule "ule" compare(Class::INT), Pure "Unsigned less than or equal.";
        Ugt "ugt" compare(Class::INT), Pure "Unsigned greater than.";
        Uge "uge" compare(Class::INT), Pure "Unsigned greater than or equal.";
        Smin "smin" INT2, Pure "The signed minimum.";
        Smax "smax" INT2, Pure "The signed maximum.";
        Umin "umin" INT2, Pure "The unsigned minimum.";
        Umax "umax" INT2, Pure "The unsigned maximum.";
        Abs "abs" INT1, Pure "The magnitude. `abs MIN` is `MIN`.";
        Popcount "popcount" INT1, Pure "How many bits are set.";
        Clz "clz" INT1, Pure "Leading zero bits; the width for 0.";
        Ctz "ctz" INT1, Pure "Trailing zero bits; the width for 0.";
        Bitreverse "bitreverse" INT1, Pure "The bits in reverse order.";
        Bswap "bswap" INT1, Pure "The bytes in reverse order.";
        SmulHi "smul_hi" INT2, Pure "The high half of the signed product.";
        UmulHi "umul_hi" INT2, Pure "The high half of the unsigned product.";
        SmadHi "smad_hi" INT3, Pure [library] "`smul_hi a b`, plus `c`.";
        UmadHi "umad_hi" INT3, Pure [library] "`umul_hi a b`, plus `c`.";
        SaddSat "sadd_sat" INT2, Pure [library] "The signed sum, saturating.";
        UaddSat "uadd_sat" INT2, Pure [library] "The unsigned sum, saturating.";
        SsubSat "ssub_sat" INT2, Pure [library] "The signed difference, saturating.";
        UsubSat "usub_sat" INT2, Pure [library] "The unsigned difference, saturating.";
        SmadSat "smad_sat" INT3, Pure [library] "Signed `a * b + c`, saturating.";
        UmadSat "umad_sat" INT3, Pure [library] "Unsigned `a * b + c`, saturating.";
        Shadd "shadd" INT2, Pure [library] "The signed mean, rounded down, without overflow.";
        Uhadd "uhadd" INT2, Pure [library] "The unsigned mean, rounded down, without overflow.";
        Srhadd "srhadd" INT2, Pure [library] "The signed mean, rounded up, without overflow.";
        Urhadd "urhadd" INT2, Pure [library] "The unsigned mean, rounded up, without overflow.";
        SabsDiff "sabs_diff" INT2, Pure [library] "The distance between signed values, as an unsigned one.";
        UabsDiff "uabs_diff" INT2, Pure [library] "The distance between unsigned values.";
        Sclamp "sclamp" INT3, Pure [library] "`smin (smax x low) high`.";
        Uclamp "uclamp" INT3, Pure [library] "`umin (umax x low) high`.";
        Smul24 "smul24" takes(&[I32, I32]).gives(Type::I32), Pure [library] "The product of the signed low 24 bits.";
        Umul24 "umul24" takes(&[I32, I32]).gives(Type::I32), Pure [library] "The product of the unsigned low 24 bits.";
        Smad24 "smad24" takes(&[I32, I32, I32]).gives(Type::I32), Pure [library] "`smul24 a b`, plus `c`.";
        Umad24 "umad24" takes(&[I32, I32, I32]).gives(Type::I32), Pure [library] "`umul24 a b`, plus `c`.";
        Rotate "rotate" INT2, Pure [library] "Rotates left, by the count modulo the width.";
        Bitselect "bitselect" INT3, Pure [library] "Each bit from `b` where `c` has it set, else from `a`.";
        Upsample "upsample" Signature { operands: &[T, T], ..cast(Class::INT, Class::INT) }, Pure [library]
            "A high and a low half, joined into a type twice as wide.";
    }
    gpu "float" {
        Fneg "fneg" FLOAT1, Pure "The sign flipped.";
        Fne "fne" compare(Class::FLOAT), Pure "Not equal; true on NaN.";
        Finf "finf" over(Class::FLOAT, &[]), Pure "Positive infinity.";
        Fnan "fnan" over(Class::FLOAT, &[]), Pure "A quiet NaN.";
        Fma "math.fma" FLOAT3, Pure [rounds] "`a * b + c`, rounded once.";
        Mad "math.mad" FLOAT3, Pure "`a * b + c`, rounded once or twice as the device prefers.";
        Sqrt "math.sqrt" FLOAT1, Pure [rounds] "The square root, correctly rounded.";
        Fabs "math.fabs" FLOAT1, Pure "The magnitude.";
        Copysign "math.copysign" FLOAT2, Pure "The magnitude of the first with the sign of the second.";
        Fmin "math.fmin" FLOAT2, Pure "The lesser; the other if one is NaN.";
        Fmax "math.fmax" FLOAT2, Pure "The greater; the other if one is NaN.";
        Floor "math.floor" FLOAT1, Pure "Rounds down to a whole number.";
        Ceil "math.ceil" FLOAT1, Pure "Rounds up to a whole number.";
        Ftrunc "math.trunc" FLOAT1, Pure "Rounds toward zero to a whole number.";
        Rint "math.rint" FLOAT1, Pure "Rounds to the nearest whole number, ties to even.";
        Round "math.round" FLOAT1, Pure [library] "Rounds to the nearest whole number, ties away from zero.";
        Isnan "math.isnan" FLOAT_TEST, Pure [library] "Whether it is NaN.";
        Isinf "math.isinf" FLOAT_TEST, Pure [library] "Whether it is infinite.";
        Isfinite "math.isfinite" FLOAT_TEST, Pure [library] "Whether it is neither infinite nor NaN.";
        Isnormal "math.isnormal" FLOAT_TEST, Pure [library] "Whether it is finite, and neither zero nor denormal.";
        Signbit "math.signbit" FLOAT_TEST, Pure [library] "Whether the sign bit is set.";
        Sign "math.sign" FLOAT1, Pure [library] "1 or -1 by the sign; a zero itself; 0 for NaN.";
        Clamp "math.clamp" FLOAT3, Pure [library] "`math.fmin (math.fmax x low) high`.";
        Mix "math.mix" FLOAT3, Pure [library] "`x + (y - x) * a`.";
        Step "math.step" FLOAT2, Pure [library] "0 if the second is below the first, else 1.";
        Smoothstep "math.smoothstep" FLOAT3, Pure [library] "A cubic from 0 to 1 as the third goes from the first to the second.";
        Degrees "math.degrees" FLOAT1, Pure [library] "Radians to degrees.";
        Radians "math.radians" FLOAT1, Pure [library] "Degrees to radians.";
        Fdim "math.fdim" FLOAT2, Pure [library] "`x - y` if that is positive, else 0.";
        Maxmag "math.maxmag" FLOAT2, Pure [library] "The one of greater magnitude.";
        Minmag "math.minmag" FLOAT2, Pure [library] "The one of lesser magnitude.";
        Nextafter "math.nextafter" FLOAT2, Pure [library] "The next value after the first, toward the second.";
        Fmod "math.fmod" FLOAT2, Pure [library] "The remainder of a quotient rounded toward zero.";
        Remainder "math.remainder" FLOAT2, Pure [library] "The remainder of a quotient rounded to nearest even.";
        Remquo "math.remquo" over(Class::FLOAT, &[T, T, I32Place]), Writes [library]
            "`math.remainder`; stores the quotient's sign and low 7 bits.";
        Fract "math.fract" over(Class::FLOAT, &[T, Place]), Writes [library] "`x - floor x`, below 1; stores the floor.";
        Modf "math.modf" over(Class::FLOAT, &[T, Place]), Writes [library] "The fraction, with the sign; stores the whole part.";
        Frexp "math.frexp" over(Class::FLOAT, &[T, I32Place]), Writes [library] "The significand, from 0.5 to below 1; stores the exponent.";
        Ldexp "math.ldexp" over(Class::FLOAT, &[T, I32]), Pure [library] "`x` times 2 to the `n`.";
        Ilogb "math.ilogb" takes(&[T]).of(Class::FLOAT).gives(Type::I32), Pure [library] "The exponent, as an integer.";
        Logb "math.logb" FLOAT1, Pure [library] "The exponent, as a float.";
    }
    gpu "mathematics" {
        Rsqrt "math.rsqrt" FLOAT1, Pure [library] "1 over the square root.";
        Cbrt "math.cbrt" FLOAT1, Pure [library] "The cube root.";
        Hypot "math.hypot" FLOAT2, Pure [library] "The root of the sum of the squares, without overflow on the way.";
        Exp "math.exp" FLOAT1, Pure [library] "e to the `x`.";
        Exp2 "math.exp2" FLOAT1, Pure [library] "2 to the `x`.";
        Exp10 "math.exp10" FLOAT1, Pure [library] "10 to the `x`.";
        Expm1 "math.expm1" FLOAT1, Pure [library] "e to the `x`, less 1.";
        Log "math.log" FLOAT1, Pure [library] "The natural logarithm.";
        Log2 "math.log2" FLOAT1, Pure [library] "The logarithm to base 2.";
        Log10 "math.log10" FLOAT1, Pure [library] "The logarithm to base 10.";
        Log1p "math.log1p" FLOAT1, Pure [library] "The natural logarithm of `1 + x`.";
        Pow "math.pow" FLOAT2, Pure [library] "`x` to the `y`.";
        Powr "math.powr" FLOAT2, Pure [library] "`x` to the `y`, for `x` not negative.";
        Pown "math.pown" over(Class::FLOAT, &[T, I32]), Pure [library] "`x` to the `n`.";
        Rootn "math.rootn" over(Class::FLOAT, &[T, I32]), Pure [library] "The `n`th root of `x`.";
        Sin "math.sin" FLOAT1, Pure [library] "The sine.";
        Cos "math.cos" FLOAT1, Pure [library] "The cosine.";
        Tan "math.tan" FLOAT1, Pure [library] "The tangent.";
        Sincos "math.sincos" over(Class::FLOAT, &[T, Place]), Writes [library] "The sine; stores the cosine.";
        Sinpi "math.sinpi" FLOAT1, Pure [library] "The sine of π`x`.";
        Cospi "math.cospi" FLOAT1, Pure [library] "The cosine of π`x`.";
        Tanpi "math.tanpi" FLOAT1, Pure [library] "The tangent of π`x`.";
        Asin "math.asin" FLOAT1, Pure [library] "The inverse sine.";
        Acos "math.acos" FLOAT1, Pure [library] "The inverse cosine.";
        Atan "math.atan" FLOAT1, Pure [library] "The inverse tangent.";
        Atan2 "math.atan2" FLOAT2, Pure [library] "The angle of a point, given `y` then `x`.";
        Asinpi "math.asinpi" FLOAT1, Pure [library] "`math.asin` over π.";
        Acospi "math.acospi" FLOAT1, Pure [library] "`math.acos` over π.";
        Atanpi "math.atanpi" FLOAT1, Pure [library] "`math.atan` over π.";
        Atan2pi "math.atan2pi" FLOAT2, Pure [library] "`math.atan2` over π.";
        Sinh "math.sinh" FLOAT1, Pure [library] "The hyperbolic sine.";
        Cosh "math.cosh" FLOAT1, Pure [library] "The hyperbolic cosine.";
        Tanh "math.tanh" FLOAT1, Pure [library] "The hyperbolic tangent.";
        Asinh "math.asinh" FLOAT1, Pure [library] "The inverse hyperbolic sine.";
        Acosh "math.acosh" FLOAT1, Pure [library] "The inverse hyperbolic cosine.";
        Atanh "math.atanh" FLOAT1, Pure [library] "The inverse hyperbolic tangent.";
        Erf "math.erf" FLOAT1, Pure [library] "The error function.";
        Erfc "math.erfc" FLOAT1, Pure [library] "1 less the error function.";
        Tgamma "math.tgamma" FLOAT1, Pure [library] "The gamma function.";
        Lgamma "math.lgamma" FLOAT1, Pure [library] "The logarithm of the gamma function's magnitude.";
        LgammaR "math.lgamma_r" over(Class::FLOAT, &[T, I32Place]), Writes [library] "`math.lgamma`; stores the gamma function's sign.";
    }
    gpu "approximate" {
        FastDivide "fast.divide" FLOAT2, Pure [library] "About `fdiv`.";
        FastRecip "fast.recip" FLOAT1, Pure [library] "About 1 over `x`.";
        FastSqrt "fast.sqrt" FLOAT1, Pure [library] "About `math.sqrt`.";
        FastRsqrt "fast.rsqrt" FLOAT1, Pure [library] "About `math.rsqrt`.";
        FastExp "fast.exp" FLOAT1, Pure [library] "About `math.exp`.";
        FastExp2 "fast.exp2" FLOAT1, Pure [library] "About `math.exp2`.";
        FastExp10 "fast.exp10" FLOAT1, Pure [library] "About `math.exp10`.";
        FastLog "fast.log" FLOAT1, Pure [library] "About `math.log`.";
        FastLog2 "fast.log2" FLOAT1, Pure [library] "About `math.log2`.";
        FastLog10 "fast.log10" FLOAT1, Pure [library] "About `math.log10`.";
        FastPowr "fast.powr" FLOAT2, Pure [library] "About `math.powr`.";
        FastSin "fast.sin" FLOAT1, Pure [library] "About `math.sin`.";
        FastCos "fast.cos" FLOAT1, Pure [library] "About `math.cos`.";
        FastTan "fast.tan" FLOAT1, Pure [library] "About `math.tan`.";
    }
    gpu "choice and casts" {
        Select "select" over(Class::ALL, &[BOOL, T, T]), Pure "The first value if true, else the second.";
        Trunc "trunc" cast(Class::INT, Class::INT), Pure "The low bits, in a narrower type.";
        Zext "zext" cast(Class::BITS, Class::INT), Pure "Widens with zeros.";
        Sext "sext" cast(Class::BITS, Class::INT), Pure "Widens with the sign; true is -1.";
        Fptrunc "fptrunc" cast(Class::FLOAT, Class::FLOAT), Pure [rounds] "Rounds to a narrower float.";
        Fpext "fpext" cast(Class::FLOAT, Class::FLOAT), Pure "The same value in a wider float.";
        Sitofp "sitofp" cast(Class::INT, Class::FLOAT), Pure [rounds] "A signed integer, rounded to a float.";
        Uitofp "uitofp" cast(Class::INT, Class::FLOAT), Pure [rounds] "An unsigned integer, rounded to a float.";
        Fptosi "fptosi" cast(Class::FLOAT, Class::INT), Pure "Rounds toward zero to a signed integer; unspecified out of range.";
        Fptoui "fptoui" cast(Class::FLOAT, Class::INT), Pure "Rounds toward zero to an unsigned integer; unspecified out of range.";
        FptosiSat "fptosi.sat" cast(Class::FLOAT, Class::INT), Pure "`fptosi`, saturating; NaN gives 0.";
        FptouiSat "fptoui.sat" cast(Class::FLOAT, Class::INT), Pure "`fptoui`, saturating; NaN gives 0.";
        Bitcast "bitcast" cast(Class::NUMBER, Class::NUMBER), Pure "The same bits, in a type of the same width.";
        Ptrcast "ptrcast" cast(Class::POINTER, Class::POINTER), Pure "The same address, with another element type or known space.";
        Ptrtoint "ptrtoint" cast(Class::POINTER, Class::INT), Pure "The address's low bits. A shared address fits 32.";
        Inttoptr "inttoptr" cast(Class::INT, Class::POINTER), Pure "The pointer with that unsigned address. 0 is null.";
    }
    gpu "position" {
        LocalId "local_id" POSITION, Pure [device per(Axis)] "The item's place in its group.";
        GroupId "group_id" POSITION, Pure [device per(Axis)] "The group's place in the launch.";
        GlobalId "global_id" POSITION, Pure [device per(Axis)] "`group_id * local_size + local_id + global_offset`.";
        LocalSize "local_size" POSITION, Pure [device per(Axis)] "Items in a group.";
        NumGroups "num_groups" POSITION, Pure [device per(Axis)] "Groups in the launch.";
        GlobalSize "global_size" POSITION, Pure [device per(Axis)] "`num_groups * local_size`.";
        GlobalOffset "global_offset" POSITION, Pure [device per(Axis)] "The launch's offset; 0 unless it gives one.";
        NumAxes "num_axes" POSITION, Pure [device] "How many axes the launch gave sizes for.";
    }
    gpu "storage" {
        AllocShared "alloc.shared" allocate(Class::STATIC, Space::Shared), Allocates [device aligned]
            "An array of a constant size: one per instruction and group.";
        AllocPrivate "alloc.private" allocate(Class::STATIC, Space::Private), Allocates [aligned]
            "An array of a constant size: one per instruction and item, until the function returns.";
        SharedDynamic "shared.dynamic" Signature { operands: &[], ..allocate(Class::STATIC, Space::Shared) }, Pure [device]
            "The group's dynamic shared memory, aligned to 128 bytes.";
        SharedDynamicBytes "shared.dynamic_bytes" POSITION, Pure [device] "The size of the dynamic shared memory.";
        Address "address" irregular("@data -> ptr<T>"), Pure "The address of a module's data.";
        InSpace "in_space" takes(&[T]).of(Class::POINTER).gives(Type::BOOL), Pure [device per(Space)]
            "Whether it points into that memory. Constant data counts as global, and null is in none.";
        MemCopy "mem.copy" takes(&[Place, Source, Index]).of(Class::STATIC), Writes [aligned]
            "Copies that many elements to the first pointer from the second. They may overlap.";
        MemFill "mem.fill" takes(&[Place, T, Index]).of(Class::STATIC), Writes [aligned] "Writes the value to that many elements.";
    }
    gpu "waiting" {
        Barrier "barrier" NOTHING, Synchronises [device] "Waits for the group's items that have not returned, and sees their writes.";
        JointBarrier "barrier.joint" takes(&[Index]), Synchronises [device] "A `barrier` that meets any other `barrier.joint`. Each run of that many items must be at one.";
        SubgroupBarrier "subgroup.barrier" NOTHING.masked(), Synchronises [device] "Waits for a subgroup's lanes, and sees the writes of those that meet.";
        Fence "fence" NOTHING, Synchronises [ordered] "Orders this item's accesses; `acq_rel` and `device` by default.";
    }
    gpu "atomic" {
        Atomic "atomic" update(Class::ATOM, &[Place, T]), Writes [per(Atomic) ordered] "Combines the value into memory, and gives what was there.";
        AtomicCas "atomic.cas" update(Class::ATOM, &[Place, T, T]), Writes [ordered]
            "Writes the second value if memory has the bits of the first, and gives what was there.";
        AtomicLoad "atomic.load" update(Class::ATOM, &[Source]), Synchronises [ordered] "Reads one element.";
        AtomicStore "atomic.store" takes(&[Place, T]).of(Class::ATOM), Writes [ordered] "Writes one element.";
    }
    gpu "subgroup" {
        SubgroupSize "subgroup.size" POSITION, Pure [device] "Lanes in a full subgroup.";
        SubgroupId "subgroup.id" POSITION, Pure [device] "The subgroup's place in its group.";
        SubgroupLane "subgroup.lane" POSITION, Pure [device] "The item's place in its subgroup.";
        SubgroupCount "subgroup.count" POSITION, Pure [device] "Subgroups in a group.";
        SubgroupActive "subgroup.active" NOTHING.gives(Type::INT), Synchronises [device] "A mask of some lanes that are here, the caller among them.";
        SubgroupShuffle "subgroup.shuffle" over(Class::STATIC, &[T, Index]).masked(), Synchronises [device]
            "The value of the given lane; unspecified if that lane takes no part.";
        SubgroupBallot "subgroup.ballot" takes(&[BOOL]).gives(Type::INT).masked(), Synchronises [device] "Bit i is set if lane i takes part and gives true.";
        SubgroupAny "subgroup.any" VOTE.masked(), Synchronises [device library] "Whether any lane gives true.";
        SubgroupAll "subgroup.all" VOTE.masked(), Synchronises [device library] "Whether every lane gives true.";
        SubgroupReduce "subgroup.reduce" REDUCTION.masked(), Synchronises [device library per(Reduction)] "Every lane's value, combined.";
        SubgroupScan "subgroup.scan" REDUCTION.masked(), Synchronises [device library per(Reduction)] "The values of this and lower lanes, combined.";
        SubgroupExscan "subgroup.exscan" REDUCTION.masked(), Synchronises [device library per(Reduction)] "The identity and the values of lower lanes, combined.";
    }
    gpu "group" {
        GroupBroadcast "group.broadcast" over(Class::STATIC, &[T, Index]), Synchronises [device library]
            "The value of the given item, counted in x-then-y-then-z order.";
        GroupAny "group.any" VOTE, Synchronises [device library] "Whether any item gives true.";
        GroupAll "group.all" VOTE, Synchronises [device library] "Whether every item gives true.";
        GroupReduce "group.reduce" REDUCTION, Synchronises [device library per(Reduction)] "Every item's value, combined.";
        GroupScan "group.scan" REDUCTION, Synchronises [device library per(Reduction)] "The values of this and earlier items, combined.";
        GroupExscan "group.exscan" REDUCTION, Synchronises [device library per(Reduction)] "The identity and the values of earlier items, combined.";
    }
    gpu "markers" {
        Kernel "kernel" NOTHING, Marker "Makes the function an entry point.";
        Extern "extern" NOTHING, Marker "As the whole body, makes the function a declaration.";
        Internal "internal" NOTHING, Marker "Hides the function or data from other files, whose names it then cannot clash with.";
        Data "data" Signature { rest: Some(Value), ..takes(&[Index]) }, Marker [aligned]
            "Makes the function an array of that many elements, which starts with these values.";
        GroupRequire "group.require" takes(&[Index, Index, Index]), Marker [device] "The only group size that the kernel may be launched with.";
        GroupLimit "group.limit" takes(&[Index]), Marker [device] "The most items that the kernel's groups may have.";
        SubgroupRequire "subgroup.require" takes(&[Index]), Marker [device] "Fixes the kernel's subgroup size.";
        ParamRestrict "param.restrict" VALUES, Marker [device] "What is written through one of these parameters is reached through no other.";
        ParamAligned "param.aligned" takes(&[Source, Index]).of(Class::STATIC), Marker [device] "The parameter's address is a multiple of that many bytes.";
        ParamStruct "param.struct" VALUES, Marker [device aligned] "These consecutive parameters are laid out as one C struct.";
        ParamGap "param.gap" takes(&[Value, Index]), Marker [device] "That many bytes of padding come before this member of a struct.";
        ParamVector "param.vector" VALUES, Marker [device] "These consecutive parameters are laid out as one vector.";
        ParamUntyped "param.untyped" VALUES, Marker [device] "A launch may pass any number or pointer of the same size for these parameters.";
        SourceType "source.type" irregular("@text value"), Marker [device] "What the source calls the type of this parameter, or of the struct or vector that it starts.";
        SourceSymbol "source.symbol" irregular("@text"), Marker [device] "The kernel's symbol in the file that it came from.";
    }
    gpu "launch time" {
        Specialize "specialize" over(Class::STATIC, &[T]), Pure [device] "A kernel parameter as a constant: the kernel is compiled for each value.";
        TargetIs "target.is" NOTHING.gives(Type::BOOL), Pure [per(Vendor)] "Whether kernels run on this kind of device; a constant.";
    }
    gpu "reporting" {
        Printf "printf" irregular("@format value..."), Observable "Prints as C's `printf` does.";
        Assert "assert" irregular("bool [@message]"), Observable "Stops the program if false.";
        Trap "trap" NOTHING, Observable "Stops the program.";
        Unsupported "unsupported" irregular("@message"), Observable
            "Stands for foreign code that could not be imported: a kernel that can reach it is refused.";
    }
    gpu "host" {
        AllocDevice "alloc.device" allocate(Class::STATIC, Space::Global), Allocates [host] "That many elements of device memory.";
        Copy "copy" takes(&[Source, Source, Index]).of(Class::STATIC), Writes [host]
            "Copies that many elements to the first pointer from the second, each in host or device memory.";
        Launch "launch" irregular("@kernel groups... items... [offset...] [bytes] value..."), Observable [host launches] "Runs a kernel.";
        Sync "sync" NOTHING, Observable [host] "Waits for every launch.";
        Clock "clock" NOTHING.gives(Type::FLOAT), Observable [host] "Seconds since some fixed moment.";
        DeviceMaxGroupSize "device.max_group_size" POSITION, Pure [host] "The most items in a group.";
        DeviceMaxSharedBytes "device.max_shared_bytes" POSITION, Pure [host] "The most shared memory for a group.";
        DeviceMaxPrivateBytes "device.max_private_bytes" POSITION, Pure [host] "The most private memory for an item.";
        DeviceComputeUnits "device.compute_units" POSITION, Pure [host] "How many threads or multiprocessors run groups.";
        DeviceSubgroupSize "device.subgroup_size" POSITION, Pure [host] "The subgroup size of a kernel that requires none.";
    }
}
