//! The primitive arithmetic opcodes, with the meaning that `brilgpu_ir::eval` gives them.
//!
//! Drivers compile with LLVM, so what SPIR-V leaves undefined would spread. No operands lead there.

use super::kernel::KernelWriter;
use super::small_floats::is_small_float;
use super::types::{Value, storage_of};
use brilgpu_ir::eval::from_f64;
use brilgpu_ir::{Opcode, Space, Type};
use brilgpu_passes::ssa::Inst;
use spirv::{Op, OpenclStd100Op as Std, Word};

/// Whether OpenCL has an approximation of this opcode of the device library.
pub(super) fn is_native(op: brilgpu_ir::Op, ty: Type) -> bool {
    ty == Type::F32 && op.info().library && form(op.code).is_some()
}

impl KernelWriter<'_, '_> {
    pub fn arithmetic(&mut self, code: Opcode, inst: &Inst, args: &[Value]) -> Value {
        use Opcode::*;
        let result = inst.ty.expect("arithmetic has a result");
        let operand = inst.args.last().map_or(result, |&last| self.function.ty(last));
        if result.is_pointer() {
            return self.make_pointer(code, inst, args);
        }
        let addresses = args.iter().map(|&arg| match arg.ty.storage {
            Some(_) => self.asm.address_of(arg),
            None => arg,
        });
        let mut args: Vec<Value> = addresses.collect();
        if let Some(negated) = self.without_negation(code, inst, &mut args) {
            return negated;
        }
        let ids: Vec<Word> = args.iter().map(|arg| arg.id).collect();
        let (ty, asm) = (self.asm.ty(result), &mut *self.asm);
        match (form(code), code) {
            // Some releases of Intel's GPU compiler exit at `OpLogicalNot`.
            (_, Not) if operand == Type::BOOL => {
                let yes = asm.constant(Type::BOOL, 1);
                self.test(Op::LogicalNotEqual, args[0], yes)
            }
            (Some(Form::Bits(_, op)), _) if operand == Type::BOOL => asm.compute(op, ty, &ids),
            (Some(Form::Plain(op) | Form::Bits(op, _)), _) => asm.compute(op, ty, &ids),
            (Some(Form::Library(function)), _) => asm.call(function, ty, &ids),
            (_, Zext | Sext) if operand == Type::BOOL => {
                asm.widen_bool(args[0], result, if code == Zext { 1 } else { u64::MAX })
            }
            (_, Fpext) if is_small_float(operand) => self.widen(args[0], operand, result),
            (_, Fptrunc) if result == Type::F16 => self.narrow(args[0]),
            (_, Fptrunc) => {
                let wide = self.before_narrowing(inst.args[0]);
                self.asm.convert(Op::FConvert, wide, ty)
            }
            (_, Sext) => {
                let narrow = self.before_extending(inst.args[0], None);
                self.asm.convert(Op::SConvert, narrow, ty)
            }
            (Some(Form::Cast(op)), _) => asm.convert(op, args[0], ty),
            (Some(Form::ToInteger(op)), _) => {
                let number = self.within_range(args[0], operand, result.bits(), code == Fptosi);
                self.asm.convert(op, number, ty)
            }
            (Some(Form::Shift(op)), _) => {
                let mask = asm.constant(result, u64::from(result.bits()) - 1);
                let count = asm.compute(Op::BitwiseAnd, ty, &[ids[1], mask.id]);
                asm.compute(op, ty, &[ids[0], count.id])
            }
            (Some(Form::Choose(op)), _) => {
                let first_wins = self.test(op, args[0], args[1]);
                self.select(first_wins, args[0], args[1])
            }
            (Some(Form::Divide(op)), _) => match self.function.signed(inst.args[1]) {
                Some(0 | -1) | None => self.divide(op, result, args[0], args[1]),
                Some(_) => asm.compute(op, ty, &ids),
            },
            (None, Finf) => asm.constant(result, from_f64(result.repr(), f64::INFINITY)),
            (None, Fnan) => asm.constant(result, from_f64(result.repr(), f64::NAN)),
            _ => unreachable!("`{}` is not primitive arithmetic", code.info().name),
        }
    }

    fn make_pointer(&mut self, code: Opcode, inst: &Inst, args: &[Value]) -> Value {
        let ty = inst.ty.expect("it has a result");
        let (space, element) = ty.space().zip(ty.pointee()).expect("it is a pointer");
        match (code, args) {
            (Opcode::Ptradd, &[pointer, _]) => {
                let index = self.before_extending(inst.args[1], Some(inst.args[0]));
                let (pointer, int) = (self.asm.retype(pointer, element), self.asm.int(64));
                let index = self.asm.convert(Op::SConvert, index, int);
                self.asm.compute(Op::PtrAccessChain, pointer.ty, &[pointer.id, index.id])
            }
            (Opcode::Ptrcast, &[pointer]) if space == Space::Generic => pointer,
            (Opcode::Ptrcast, &[pointer]) => self.asm.fit(pointer, ty),
            (Opcode::Inttoptr, &[address]) => self.asm.pointer_at(address, ty),
            (Opcode::Select, &[condition, yes, no]) => {
                let common = yes.ty.storage.filter(|_| yes.ty.storage == no.ty.storage);
                let storage = common.unwrap_or(storage_of(space));
                let [yes, no] = [yes, no].map(|it| self.asm.repoint(it, storage, element));
                self.select(condition, yes, no)
            }
            _ => unreachable!("`{}` gives no pointer", code.info().name),
        }
    }

    pub fn test(&mut self, op: Op, left: Value, right: Value) -> Value {
        let ty = self.asm.ty(Type::BOOL);
        self.asm.compute(op, ty, &[left.id, right.id])
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.asm.compute(Op::Select, yes.ty, &[condition.id, yes.id, no.id])
    }

    /// The float, or else the least integer if it would not fit that many bits.
    fn within_range(&mut self, number: Value, ty: Type, bits: u32, is_signed: bool) -> Value {
        let end = 2f64.powi(bits as i32 - i32::from(is_signed));
        let [least, end] = [if is_signed { -end } else { 0.0 }, end]
            .map(|bound| self.asm.constant(ty, from_f64(ty.repr(), bound)));
        let is_above = self.test(Op::FOrdGreaterThan, number, least);
        let is_below = self.test(Op::FOrdLessThan, number, end);
        let fits = self.test(Op::LogicalAnd, is_above, is_below);
        self.select(fits, number, least)
    }

    /// Dividing by 0, or `MIN` by -1, is undefined, so those divide by 1 instead.
    fn divide(&mut self, op: Op, ty: Type, dividend: Value, divisor: Value) -> Value {
        let [zero, one] = [0, 1].map(|bits| self.asm.constant(ty, bits));
        let is_unsafe = if matches!(op, Op::UDiv | Op::UMod) {
            self.test(Op::IEqual, divisor, zero)
        } else {
            let above = self.asm.compute(Op::IAdd, one.ty, &[divisor.id, one.id]);
            self.test(Op::ULessThanEqual, above, one)
        };
        let safe = self.select(is_unsafe, one, divisor);
        let answer = self.asm.compute(op, one.ty, &[dividend.id, safe.id]);
        if op != Op::SDiv {
            return answer;
        }
        let negated = self.asm.compute(Op::ISub, one.ty, &[zero.id, dividend.id]);
        self.select(is_unsafe, negated, answer)
    }
}

enum Form {
    Plain(Op),
    /// For integers, and for `bool`.
    Bits(Op, Op),
    Library(Std),
    /// Nothing, where both types are held alike.
    Cast(Op),
    ToInteger(Op),
    Shift(Op),
    /// The first operand if this comparison holds, and otherwise the second.
    Choose(Op),
    Divide(Op),
}

fn form(code: Opcode) -> Option<Form> {
    use Form::*;
    use Opcode::*;
    Some(match code {
        Add => Plain(Op::IAdd),
        Sub => Plain(Op::ISub),
        Mul => Plain(Op::IMul),
        Div => Divide(Op::SDiv),
        Rem => Divide(Op::SRem),
        Udiv => Divide(Op::UDiv),
        Urem => Divide(Op::UMod),
        Not => Plain(Op::Not),
        And => Bits(Op::BitwiseAnd, Op::LogicalAnd),
        Or => Bits(Op::BitwiseOr, Op::LogicalOr),
        Xor => Bits(Op::BitwiseXor, Op::LogicalNotEqual),
        Eq | Ceq => Bits(Op::IEqual, Op::LogicalEqual),
        Ne => Bits(Op::INotEqual, Op::LogicalNotEqual),
        Shl => Shift(Op::ShiftLeftLogical),
        Lshr => Shift(Op::ShiftRightLogical),
        Ashr => Shift(Op::ShiftRightArithmetic),
        Lt => Plain(Op::SLessThan),
        Le => Plain(Op::SLessThanEqual),
        Gt => Plain(Op::SGreaterThan),
        Ge => Plain(Op::SGreaterThanEqual),
        Ult | Clt => Plain(Op::ULessThan),
        Ule | Cle => Plain(Op::ULessThanEqual),
        Ugt | Cgt => Plain(Op::UGreaterThan),
        Uge | Cge => Plain(Op::UGreaterThanEqual),
        Smin => Choose(Op::SLessThan),
        Smax => Choose(Op::SGreaterThan),
        Umin => Choose(Op::ULessThan),
        Umax => Choose(Op::UGreaterThan),
        Select => Plain(Op::Select),
        Abs => Library(Std::s_abs),
        Popcount => Library(Std::popcount),
        Clz => Library(Std::clz),
        Ctz => Library(Std::ctz),
        SmulHi => Library(Std::s_mul_hi),
        UmulHi => Library(Std::u_mul_hi),
        Fadd => Plain(Op::FAdd),
        Fsub => Plain(Op::FSub),
        Fmul => Plain(Op::FMul),
        Fdiv => Plain(Op::FDiv),
        Fneg => Plain(Op::FNegate),
        Feq => Plain(Op::FOrdEqual),
        Fne => Plain(Op::FUnordNotEqual),
        Flt => Plain(Op::FOrdLessThan),
        Fle => Plain(Op::FOrdLessThanEqual),
        Fgt => Plain(Op::FOrdGreaterThan),
        Fge => Plain(Op::FOrdGreaterThanEqual),
        // OpenCL's `mad` might round differently in two variants of one kernel.
        Fma | Mad => Library(Std::fma),
        Sqrt => Library(Std::sqrt),
        Fabs => Library(Std::fabs),
        Copysign => Library(Std::copysign),
        Fmin => Library(Std::fmin),
        Fmax => Library(Std::fmax),
        Floor => Library(Std::floor),
        Ceil => Library(Std::ceil),
        Ftrunc => Library(Std::trunc),
        Rint => Library(Std::rint),
        Trunc | Zext | Char2int | Int2char | Ptrtoint => Cast(Op::UConvert),
        Fpext => Cast(Op::FConvert),
        Sitofp => Cast(Op::ConvertSToF),
        Uitofp => Cast(Op::ConvertUToF),
        Bitcast | Float2bits | Bits2float => Cast(Op::Bitcast),
        Fptosi => ToInteger(Op::ConvertFToS),
        Fptoui => ToInteger(Op::ConvertFToU),
        FastDivide => Library(Std::native_divide),
        FastRecip => Library(Std::native_recip),
        FastSqrt => Library(Std::native_sqrt),
        FastRsqrt => Library(Std::rsqrt),
        FastExp => Library(Std::native_exp),
        FastExp2 => Library(Std::native_exp2),
        FastExp10 => Library(Std::native_exp10),
        FastLog => Library(Std::native_log),
        FastLog2 => Library(Std::native_log2),
        FastLog10 => Library(Std::native_log10),
        FastPowr => Library(Std::native_powr),
        FastSin => Library(Std::native_sin),
        FastCos => Library(Std::native_cos),
        FastTan => Library(Std::native_tan),
        _ => return None,
    })
}
