//! The primitive arithmetic opcodes, with the meaning that `brilgpu_ir::eval` gives them.

use super::small_floats::{is_small_float, narrow, narrow_natively, widen, widen_natively};
use super::{Build, llvm_type, stored_type};
use brilgpu_ir::opcode::Rounding;
use brilgpu_ir::{Op, Opcode, Type};
use brilgpu_llvm::{
    self as llvm, BinaryOp, CastOp, FloatPredicate, FunctionBuilder, IntPredicate, Value,
};

/// What the best code depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hardware {
    Cpu {
        has_fma: bool,
    },
    /// It converts small floats, and its minimum and maximum pass over a NaN.
    Gpu,
}

/// Whether [`arithmetic`] cannot do this: it rounds in one direction, or would round twice.
pub(crate) fn is_beyond_hardware(op: Op, operand: Type, result: Type) -> bool {
    let rounds_twice = match op.code {
        Opcode::Fma => true,
        Opcode::Fptrunc => operand == Type::FLOAT,
        Opcode::Sitofp | Opcode::Uitofp => result == Type::BF16 && operand.bits() > 16,
        _ => false,
    };
    op.rounding != Rounding::NearestEven || (rounds_twice && is_small_float(result))
}

/// Applies an opcode whose first operand has type `operand`.
pub(crate) fn arithmetic(
    b: &mut FunctionBuilder,
    hardware: Hardware,
    code: Opcode,
    operand: Type,
    result: Type,
    args: &[Value],
) -> Value {
    let only_moves_bits = matches!(code, Opcode::Select | Opcode::Bitcast);
    if only_moves_bits || !(is_small_float(operand) || is_small_float(result)) {
        return native(b, hardware, code, operand, result, args);
    }
    // LLVM would do these two in the small type, where not every GPU rounds them correctly.
    let converts = hardware == Hardware::Gpu && !matches!(code, Opcode::Fdiv | Opcode::Sqrt);
    let [widen, narrow] =
        if converts { [widen_natively, narrow_natively] } else { [widen, narrow] };
    let args: Vec<Value> = args.iter().map(|arg| widen(b, operand, arg)).collect();
    let [wide_operand, wide_result] =
        [operand, result].map(|ty| if is_small_float(ty) { Type::F32 } else { ty });
    let value = native(b, hardware, code, wide_operand, wide_result, &args);
    narrow(b, result, &value)
}

fn native(
    b: &mut FunctionBuilder,
    hardware: Hardware,
    code: Opcode,
    operand: Type,
    result: Type,
    args: &[Value],
) -> Value {
    use Opcode::*;
    let (x, y) = (&args[0], &args[args.len() - 1]);
    let to = llvm_type(result);
    match form(code) {
        Some(Form::Binary(op)) => return b.binary(op, x, y),
        Some(Form::Shift(op)) => {
            let count = b.with(BinaryOp::And, y, i64::from(operand.bits()) - 1);
            return b.binary(op, x, &count);
        }
        Some(Form::Compare(predicate)) if operand.is_pointer() => {
            let [x, y] = [x, y].map(|pointer| b.address_of(pointer));
            return b.icmp(predicate, &x, &y);
        }
        Some(Form::Compare(predicate)) => return b.icmp(predicate, x, y),
        Some(Form::CompareFloats(predicate)) => return b.fcmp(predicate, x, y),
        Some(Form::Cast(op)) => return b.convert(op, x, &to),
        Some(Form::Intrinsic(name)) => return b.apply(name, args),
        Some(Form::Total(name)) => return b.apply(name, &[x.clone(), Value::bool(false)]),
        None => {}
    }
    match code {
        Div | Rem | Udiv | Urem => divide(b, code, x, y),
        SmulHi | UmulHi => {
            let extend = if code == SmulHi { CastOp::SExt } else { CastOp::ZExt };
            let [x, y] =
                [x, y].map(|half| b.convert(extend, half, &llvm::Type::Int(2 * operand.bits())));
            let product = b.binary(BinaryOp::Mul, &x, &y);
            let high = b.with(BinaryOp::LShr, &product, operand.bits().into());
            b.convert(CastOp::Trunc, &high, &to)
        }
        Not => b.not(x),
        Bswap if operand == Type::I8 => x.clone(),
        Bswap => b.apply("llvm.bswap", args),
        Select => b.select(x, &args[1], y),
        Fneg => b.fneg(x),
        // Not `llvm.fmuladd`, which LLVM fuses or not by which operands are constants.
        Mad if hardware == (Hardware::Cpu { has_fma: false }) => {
            let product = b.binary(BinaryOp::FMul, x, &args[1]);
            b.binary(BinaryOp::FAdd, &product, y)
        }
        Mad => b.apply("llvm.fma", args),
        Fmin if hardware == Hardware::Gpu => b.apply("llvm.minimumnum", args),
        Fmax if hardware == Hardware::Gpu => b.apply("llvm.maximumnum", args),
        Fmin | Fmax => {
            // In this order the choice is one instruction on x86, with one more for a NaN.
            let wins =
                b.fcmp(if code == Fmin { FloatPredicate::Olt } else { FloatPredicate::Ogt }, y, x);
            let chosen = b.select(&wins, y, x);
            let is_nan = b.fcmp(FloatPredicate::Uno, x, x);
            b.select(&is_nan, y, &chosen)
        }
        Fptosi | Fptoui => {
            let whole =
                b.convert(if code == Fptosi { CastOp::FpToSi } else { CastOp::FpToUi }, x, &to);
            b.freeze(&whole)
        }
        FptosiSat | FptouiSat => {
            let name = if code == FptosiSat { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
            let whole = x.ty.with_scalar(&to);
            b.intrinsic(name, [&whole, &x.ty], &whole, [x])
        }
        Ptradd => {
            let element = operand.pointee().expect("`ptradd` takes a pointer");
            b.gep(&stored_type(element), x, [y])
        }
        _ => unreachable!("`{}` is not primitive arithmetic", code.info().name),
    }
}

/// Dividing by 0, or `MIN` by -1, would trap, so those divide by 1 instead.
fn divide(b: &mut FunctionBuilder, code: Opcode, dividend: &Value, divisor: &Value) -> Value {
    let (one, is_constant) = (Value::int(&divisor.ty, 1), divisor.is_constant());
    if matches!(code, Opcode::Udiv | Opcode::Urem) {
        let safe = b.apply("llvm.umax", &[divisor.clone(), one]);
        let op = if code == Opcode::Udiv { BinaryOp::UDiv } else { BinaryOp::URem };
        return divide_lanes(b, op, dividend, &safe, is_constant);
    }
    let above = b.with(BinaryOp::Add, divisor, 1);
    let would_trap = b.compare(IntPredicate::Ule, &above, 1);
    let safe = b.select(&would_trap, &one, divisor);
    if code == Opcode::Rem {
        return divide_lanes(b, BinaryOp::SRem, dividend, &safe, is_constant);
    }
    let quotient = divide_lanes(b, BinaryOp::SDiv, dividend, &safe, is_constant);
    let negated = b.binary(BinaryOp::Sub, &Value::zero(&dividend.ty), dividend);
    b.select(&would_trap, &negated, &quotient)
}

/// No processor divides vectors of integers, but an `f64` has digits enough for 32 bits. LLVM
/// multiplies instead where the divisor is a constant.
fn divide_lanes(
    b: &mut FunctionBuilder,
    op: BinaryOp,
    dividend: &Value,
    divisor: &Value,
    is_constant: bool,
) -> Value {
    let float = match dividend.ty.scalar() {
        _ if is_constant || dividend.ty.lanes().is_none() => {
            return b.binary(op, dividend, divisor);
        }
        llvm::Type::Int(..=16) => llvm::Type::F32,
        llvm::Type::Int(32) => llvm::Type::F64,
        _ => return b.binary(op, dividend, divisor),
    };
    let (there, back) = match op {
        BinaryOp::SDiv | BinaryOp::SRem => (CastOp::SiToFp, CastOp::FpToSi),
        _ => (CastOp::UiToFp, CastOp::FpToUi),
    };
    let [x, y] = [dividend, divisor].map(|integer| b.convert(there, integer, &float));
    let ratio = b.binary(BinaryOp::FDiv, &x, &y);
    let quotient = b.convert(back, &ratio, dividend.ty.scalar());
    if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv) {
        return quotient;
    }
    let product = b.binary(BinaryOp::Mul, &quotient, divisor);
    b.binary(BinaryOp::Sub, dividend, &product)
}

/// An opcode that is one thing in LLVM.
pub(crate) enum Form {
    Binary(BinaryOp),
    Shift(BinaryOp),
    Compare(IntPredicate),
    CompareFloats(FloatPredicate),
    Cast(CastOp),
    Intrinsic(&'static str),
    /// An intrinsic that must be told not to give poison at its corner case.
    Total(&'static str),
}

pub(crate) fn form(code: Opcode) -> Option<Form> {
    use Form::*;
    use Opcode::*;
    Some(match code {
        Add => Binary(BinaryOp::Add),
        Sub => Binary(BinaryOp::Sub),
        Mul => Binary(BinaryOp::Mul),
        And => Binary(BinaryOp::And),
        Or => Binary(BinaryOp::Or),
        Xor => Binary(BinaryOp::Xor),
        Fadd => Binary(BinaryOp::FAdd),
        Fsub => Binary(BinaryOp::FSub),
        Fmul => Binary(BinaryOp::FMul),
        Fdiv => Binary(BinaryOp::FDiv),
        Shl => Shift(BinaryOp::Shl),
        Lshr => Shift(BinaryOp::LShr),
        Ashr => Shift(BinaryOp::AShr),
        Eq | Ceq => Compare(IntPredicate::Eq),
        Ne => Compare(IntPredicate::Ne),
        Lt => Compare(IntPredicate::Slt),
        Le => Compare(IntPredicate::Sle),
        Gt => Compare(IntPredicate::Sgt),
        Ge => Compare(IntPredicate::Sge),
        Ult | Clt => Compare(IntPredicate::Ult),
        Ule | Cle => Compare(IntPredicate::Ule),
        Ugt | Cgt => Compare(IntPredicate::Ugt),
        Uge | Cge => Compare(IntPredicate::Uge),
        Feq => CompareFloats(FloatPredicate::Oeq),
        Fne => CompareFloats(FloatPredicate::Une),
        Flt => CompareFloats(FloatPredicate::Olt),
        Fle => CompareFloats(FloatPredicate::Ole),
        Fgt => CompareFloats(FloatPredicate::Ogt),
        Fge => CompareFloats(FloatPredicate::Oge),
        Trunc | Int2char => Cast(CastOp::Trunc),
        Zext | Char2int => Cast(CastOp::ZExt),
        Sext => Cast(CastOp::SExt),
        Fptrunc => Cast(CastOp::FpTrunc),
        Fpext => Cast(CastOp::FpExt),
        Sitofp => Cast(CastOp::SiToFp),
        Uitofp => Cast(CastOp::UiToFp),
        Bitcast | Ptrcast | Float2bits | Bits2float => Cast(CastOp::BitCast),
        Smin => Intrinsic("llvm.smin"),
        Smax => Intrinsic("llvm.smax"),
        Umin => Intrinsic("llvm.umin"),
        Umax => Intrinsic("llvm.umax"),
        Popcount => Intrinsic("llvm.ctpop"),
        Bitreverse => Intrinsic("llvm.bitreverse"),
        Fma => Intrinsic("llvm.fma"),
        Sqrt => Intrinsic("llvm.sqrt"),
        Fabs => Intrinsic("llvm.fabs"),
        Copysign => Intrinsic("llvm.copysign"),
        Floor => Intrinsic("llvm.floor"),
        Ceil => Intrinsic("llvm.ceil"),
        Ftrunc => Intrinsic("llvm.trunc"),
        Rint => Intrinsic("llvm.rint"),
        Abs => Total("llvm.abs"),
        Clz => Total("llvm.ctlz"),
        Ctz => Total("llvm.cttz"),
        _ => return None,
    })
}
