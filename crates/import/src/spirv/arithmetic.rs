//! Arithmetic, comparisons and conversions.

use super::binary::{Id, Instruction};
use super::constants::scalar_of;
use super::function::Body;
use super::{Refusable, invalid, unsupported};
use brilgpu_llvm::{BinaryOp, CastOp, Flag, FloatPredicate, IntPredicate, Type, Value};
use spirv::Op;

/// An instruction that is one of LLVM's.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Binary(BinaryOp),
    /// The count may have any width.
    Shift(BinaryOp),
    Compare(IntPredicate),
    CompareFloats(FloatPredicate),
    /// It stands for the whole family that [`cast_between`] picks from.
    Cast(CastOp),
}

pub(super) fn form(op: Op) -> Option<Form> {
    use Form::*;
    use {BinaryOp as B, FloatPredicate as F, IntPredicate as I};
    Some(match op {
        Op::IAdd => Binary(B::Add),
        Op::ISub => Binary(B::Sub),
        Op::IMul => Binary(B::Mul),
        Op::UDiv => Binary(B::UDiv),
        Op::SDiv => Binary(B::SDiv),
        Op::UMod => Binary(B::URem),
        Op::SRem => Binary(B::SRem),
        Op::FAdd => Binary(B::FAdd),
        Op::FSub => Binary(B::FSub),
        Op::FMul => Binary(B::FMul),
        Op::FDiv => Binary(B::FDiv),
        Op::FRem => Binary(B::FRem),
        Op::BitwiseAnd | Op::LogicalAnd => Binary(B::And),
        Op::BitwiseOr | Op::LogicalOr => Binary(B::Or),
        Op::BitwiseXor => Binary(B::Xor),
        Op::ShiftLeftLogical => Shift(B::Shl),
        Op::ShiftRightLogical => Shift(B::LShr),
        Op::ShiftRightArithmetic => Shift(B::AShr),
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => Compare(I::Eq),
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => Compare(I::Ne),
        Op::UGreaterThan => Compare(I::Ugt),
        Op::UGreaterThanEqual => Compare(I::Uge),
        Op::ULessThan => Compare(I::Ult),
        Op::ULessThanEqual => Compare(I::Ule),
        Op::SGreaterThan => Compare(I::Sgt),
        Op::SGreaterThanEqual => Compare(I::Sge),
        Op::SLessThan => Compare(I::Slt),
        Op::SLessThanEqual => Compare(I::Sle),
        Op::FOrdEqual => CompareFloats(F::Oeq),
        Op::FOrdNotEqual => CompareFloats(F::One),
        Op::FOrdGreaterThan => CompareFloats(F::Ogt),
        Op::FOrdGreaterThanEqual => CompareFloats(F::Oge),
        Op::FOrdLessThan => CompareFloats(F::Olt),
        Op::FOrdLessThanEqual => CompareFloats(F::Ole),
        Op::FUnordEqual => CompareFloats(F::Ueq),
        Op::FUnordNotEqual => CompareFloats(F::Une),
        Op::FUnordGreaterThan => CompareFloats(F::Ugt),
        Op::FUnordGreaterThanEqual => CompareFloats(F::Uge),
        Op::FUnordLessThan => CompareFloats(F::Ult),
        Op::FUnordLessThanEqual => CompareFloats(F::Ule),
        Op::UConvert => Cast(CastOp::ZExt),
        Op::SConvert => Cast(CastOp::SExt),
        Op::FConvert => Cast(CastOp::FpExt),
        Op::ConvertFToU => Cast(CastOp::FpToUi),
        Op::ConvertFToS => Cast(CastOp::FpToSi),
        Op::ConvertUToF => Cast(CastOp::UiToFp),
        Op::ConvertSToF => Cast(CastOp::SiToFp),
        Op::Bitcast
        | Op::ConvertPtrToU
        | Op::ConvertUToPtr
        | Op::PtrCastToGeneric
        | Op::GenericCastToPtr
        | Op::PtrCastToCrossWorkgroupALTERA
        | Op::CrossWorkgroupCastToPtrALTERA => Cast(CastOp::BitCast),
        _ => return None,
    })
}

fn width(ty: &Type) -> u32 {
    match ty.scalar() {
        Type::Int(bits) => *bits,
        other => scalar_of(other).map_or(64, |scalar| scalar.bits()),
    }
}

/// SPIR-V has one conversion where LLVM tells wider from narrower, and pointers from numbers.
pub(super) fn cast_between(family: CastOp, from: &Type, to: &Type) -> CastOp {
    let narrows = width(to) < width(from);
    match (family, from.scalar(), to.scalar()) {
        (_, Type::Pointer(_), Type::Pointer(_)) => CastOp::AddrSpaceCast,
        (_, Type::Pointer(_), _) => CastOp::PtrToInt,
        (_, _, Type::Pointer(_)) => CastOp::IntToPtr,
        (CastOp::ZExt | CastOp::SExt, ..) if narrows => CastOp::Trunc,
        (CastOp::FpExt, ..) if narrows => CastOp::FpTrunc,
        _ => family,
    }
}

impl Body<'_> {
    /// Whatever is not arithmetic is taken for a builtin.
    pub fn arithmetic(&mut self, id: Id, result: &Type, it: Instruction) -> Refusable<Value> {
        use Op::*;
        let decorations = self.defined.heading.decorations(id);
        let is_decorated = decorations.saturates || decorations.rounding.is_some();
        let (op, form) = (it.op(), form(it.op()));
        let is_composed = matches!(
            op,
            SNegate
                | FNegate
                | Not
                | LogicalNot
                | Select
                | SMod
                | FMod
                | VectorTimesScalar
                | FmaKHR
                | IAddCarry
                | ISubBorrow
                | UMulExtended
                | SMulExtended
                | ConvertFToBF16INTEL
                | ConvertBF16ToFINTEL
        );
        match form {
            Some(Form::Cast(_)) if is_decorated => return self.decorated(result, it, &decorations),
            _ if decorations.rounding.is_some_and(|mode| mode != 0) => {
                return Err(unsupported(format!("`{}` with a rounding mode", it.name())));
            }
            None if !is_composed => return self.builtin(result, it),
            _ => {}
        }
        let is_int = |x: &Value| matches!(x.ty.scalar(), Type::Int(_));
        Ok(match (form, op, &self.operands(it.rest)?[..]) {
            (Some(Form::Binary(binary)), _, [x, y]) if x.ty == y.ty => {
                let value = self.b.binary(binary, x, y);
                if matches!(op, FAdd | FSub | FMul)
                    && self.allows_fusing
                    && !decorations.never_fuses
                {
                    self.b.flag(Flag::Contract);
                }
                value
            }
            (Some(Form::Shift(shift)), _, [x, count]) => {
                let count = self.cast(CastOp::ZExt, count, &x.ty);
                self.b.binary(shift, x, &count)
            }
            (Some(Form::Compare(test)), _, [x, y]) if x.ty == y.ty => self.b.icmp(test, x, y),
            (Some(Form::CompareFloats(test)), _, [x, y]) if x.ty == y.ty => self.b.fcmp(test, x, y),
            (Some(Form::Cast(family)), _, [x]) => self.cast(family, x, result),
            (_, SNegate, [x]) => self.b.binary(BinaryOp::Sub, &Value::zero(&x.ty), x),
            (_, FNegate, [x]) => self.b.fneg(x),
            (_, Not | LogicalNot, [x]) if is_int(x) => self.b.not(x),
            (_, Select, [condition, yes, no]) => self.b.select(condition, yes, no),
            (_, SMod, [x, y]) if x.ty == y.ty => self.integer_modulus(x, y),
            (_, FMod, [x, y]) if x.ty == y.ty && is_float(x) => self.float_modulus(x, y),
            (_, VectorTimesScalar, [x, y])
                if let Some(lanes) = x.ty.lanes().filter(|_| *x.ty.scalar() == y.ty) =>
            {
                let factor = self.b.splat(y, lanes);
                self.b.binary(BinaryOp::FMul, x, &factor)
            }
            (_, FmaKHR, all @ [_, _, _]) if all.iter().all(|x| x.ty == *result && is_float(x)) => {
                self.b.intrinsic("llvm.fma", [result], result, all)
            }
            (_, IAddCarry | ISubBorrow | UMulExtended | SMulExtended, [x, y])
                if x.ty == y.ty && is_int(x) =>
            {
                let [low, high] = self.in_two_halves(op, x, y);
                let whole = self.b.insert_value(&Value::undef(result), &low, 0);
                self.b.insert_value(&whole, &high, 1)
            }
            (_, ConvertFToBF16INTEL, [x]) => {
                let narrow = self.b.cast(CastOp::FpTrunc, x, &result.with_scalar(&Type::BF16));
                self.b.cast(CastOp::BitCast, &narrow, result)
            }
            (_, ConvertBF16ToFINTEL, [x]) => {
                let narrow = self.b.cast(CastOp::BitCast, x, &result.with_scalar(&Type::BF16));
                self.b.cast(CastOp::FpExt, &narrow, result)
            }
            _ => return Err(invalid(format!("the operands of an `{}` do not fit it", it.name()))),
        })
    }

    pub fn cast(&mut self, family: CastOp, value: &Value, to: &Type) -> Value {
        if value.ty == *to {
            return value.clone();
        }
        let op = cast_between(family, &value.ty, to);
        // A pointer may also be taken for a vector of integers.
        if matches!(op, CastOp::PtrToInt | CastOp::IntToPtr) && value.ty.lanes() != to.lanes() {
            let [first, second] =
                [[op, CastOp::BitCast], [CastOp::BitCast, op]][usize::from(op == CastOp::IntToPtr)];
            let address = self.b.cast(first, value, &Type::I64);
            return self.b.cast(second, &address, to);
        }
        self.b.cast(op, value, to)
    }

    /// The remainder that has the divisor's sign.
    fn integer_modulus(&mut self, x: &Value, y: &Value) -> Value {
        let (b, zero) = (&mut self.b, Value::zero(&x.ty));
        let rest = b.binary(BinaryOp::SRem, x, y);
        let signs = b.binary(BinaryOp::Xor, &rest, y);
        let [differs, is_left] = [(IntPredicate::Slt, &signs), (IntPredicate::Ne, &rest)]
            .map(|(test, value)| b.icmp(test, value, &zero));
        let (is_wrong, moved) =
            (b.binary(BinaryOp::And, &differs, &is_left), b.binary(BinaryOp::Add, &rest, y));
        b.select(&is_wrong, &moved, &rest)
    }

    fn float_modulus(&mut self, x: &Value, y: &Value) -> Value {
        let b = &mut self.b;
        let rest = b.binary(BinaryOp::FRem, x, y);
        let signed = b.intrinsic("llvm.copysign", [&x.ty], &x.ty, [&rest, y]);
        let (is_wrong, moved) =
            (b.fcmp(FloatPredicate::One, &signed, &rest), b.binary(BinaryOp::FAdd, &rest, y));
        b.select(&is_wrong, &moved, &signed)
    }

    /// The wrapped result, and then the carry, the borrow or the high half.
    fn in_two_halves(&mut self, op: Op, x: &Value, y: &Value) -> [Value; 2] {
        if let Op::UMulExtended | Op::SMulExtended = op {
            let name = if op == Op::UMulExtended { "ocl_u_mul_hi" } else { "ocl_s_mul_hi" };
            let high = self.call_builtin(name, &x.ty, &[x.clone(), y.clone()]);
            return [self.b.binary(BinaryOp::Mul, x, y), high];
        }
        let low =
            self.b.binary(if op == Op::IAddCarry { BinaryOp::Add } else { BinaryOp::Sub }, x, y);
        let (lesser, greater) = if op == Op::IAddCarry { (&low, x) } else { (x, y) };
        let wrapped = self.b.icmp(IntPredicate::Ult, lesser, greater);
        [low, self.cast(CastOp::ZExt, &wrapped, &x.ty)]
    }
}

fn is_float(value: &Value) -> bool {
    matches!(value.ty.scalar(), Type::Float(_))
}
