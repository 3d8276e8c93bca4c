//! The opcodes that LLVM has an instruction or an intrinsic for.

use super::body::Writer;
use super::{Spelling, stored_type};
use crate::lower::{Form, form, ordering, ordering_on_failure, rmw_op};
use brilgpu_builtins::foreign::address_space;
use brilgpu_ir::opcode::{Rounding, Scope};
use brilgpu_ir::{Op, Opcode, Space, Type};
use brilgpu_llvm::{self as llvm, Access, BinaryOp, CastOp, SyncScope, Value};
use brilgpu_passes::ssa;

/// Whether LLVM's own form is used even if the spelling has a builtin. The other two spellings are
/// for readers that know few intrinsics, so they take only instructions.
pub(super) fn is_preferred(op: Op, spelling: Spelling) -> bool {
    use Opcode::*;
    let is_instruction = !matches!(form(op.code), None | Some(Form::Intrinsic(_) | Form::Total(_)));
    let has_other_form = form(op.code).is_some()
        || intrinsic(op.code).is_some()
        || float_classes(op.code).is_some()
        || op.info().family.name == "atomic"
        || matches!(op.code, Fence | Fmod | Ldexp | Rotate | FptosiSat | FptouiSat);
    op.rounding == Rounding::NearestEven
        && (is_instruction || has_other_form && spelling == Spelling::Canonical)
}

/// Beyond those of [`form`]. LLVM promises no accuracy for `llvm.sin` and its kin, so they are not here.
fn intrinsic(code: Opcode) -> Option<&'static str> {
    Some(match code {
        Opcode::Mad => "llvm.fmuladd",
        Opcode::Fmin => "llvm.minnum",
        Opcode::Fmax => "llvm.maxnum",
        Opcode::Round => "llvm.round",
        Opcode::Bswap => "llvm.bswap",
        Opcode::SaddSat => "llvm.sadd.sat",
        Opcode::UaddSat => "llvm.uadd.sat",
        Opcode::SsubSat => "llvm.ssub.sat",
        Opcode::UsubSat => "llvm.usub.sat",
        _ => return None,
    })
}

/// For `llvm.is.fpclass`.
fn float_classes(code: Opcode) -> Option<i32> {
    let classes = [
        (Opcode::Isnan, 0x3),
        (Opcode::Isinf, 0x204),
        (Opcode::Isfinite, 0x1f8),
        (Opcode::Isnormal, 0x108),
    ];
    classes.into_iter().find(|&(own, _)| own == code).map(|(_, classes)| classes)
}

fn sync_scope(scope: Scope) -> SyncScope {
    match scope {
        Scope::Subgroup => SyncScope::Target("subgroup".into()),
        Scope::Group => SyncScope::Target("workgroup".into()),
        Scope::Device => SyncScope::Target("device".into()),
        Scope::System => SyncScope::System,
    }
}

fn pointer(space: Space) -> llvm::Type {
    llvm::Type::Pointer(address_space(space))
}

impl Writer<'_, '_> {
    pub fn native(&mut self, value: ssa::Value) -> Value {
        use Opcode::*;
        let inst = &self.function[value];
        let (op, result) = (
            inst.op().expect("it is an opcode"),
            inst.ty.map_or(llvm::Type::Void, |ty| self.ty(ty)),
        );
        let args: Vec<Value> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        match (op.code, &args[..]) {
            (Load | Store | Atomic | AtomicCas | AtomicLoad | AtomicStore, _) => {
                self.access(value, op, &args)
            }
            (MemCopy | MemFill, _) => {
                self.b.move_or_set([&args[0], &args[1], &args[2]], op.align.map_or(1, u64::from))
            }
            (Fence, _) => self.b.emit(llvm::Operation::Fence(llvm::Atomic {
                ordering: ordering(op.order),
                scope: sync_scope(op.scope),
            })),
            (Trap, _) => self.b.intrinsic("llvm.trap", [], &llvm::Type::Void, []),
            (Ptrcast, [x]) => self.in_space_of(x.clone(), &result),
            (Ptradd, [base, index]) => {
                let element = self.function.ty(value).pointee().expect("it is a pointer");
                match self.function.signed(inst.args[1]) {
                    Some(count) => self.b.gep(
                        &llvm::Type::I8,
                        base,
                        [&Value::i64(count.wrapping_mul(element.size() as i64))],
                    ),
                    None => self.b.gep(&stored_type(element, self.spelling), base, [index]),
                }
            }
            (Ptrtoint, [x]) => {
                let x = self.in_space_of(x.clone(), &self.numbered(&x.ty));
                self.b.cast(CastOp::PtrToInt, &x, &result)
            }
            (Inttoptr, [x]) => {
                let address = self.b.cast(CastOp::IntToPtr, x, &self.numbered(&result));
                self.in_space_of(address, &result)
            }
            (Select, [condition, yes, no]) => {
                let [yes, no] = [yes, no].map(|side| self.in_space_of(side.clone(), &result));
                self.b.select(condition, &yes, &no)
            }
            (Eq | Ne, [x, y]) if x.ty != y.ty => {
                let common = if y.kind == llvm::ValueKind::Zero {
                    x.ty.clone()
                } else {
                    pointer(Space::Generic)
                };
                let both = [x, y].map(|side| self.in_space_of(side.clone(), &common));
                self.arithmetic(op.code, &result, &both)
            }
            _ => self.arithmetic(op.code, &result, &args),
        }
    }

    /// The space in which a pointer of this type has its number. Nothing converts a constant one.
    fn numbered(&self, ty: &llvm::Type) -> llvm::Type {
        let stays =
            !self.has_generic_numbers || [Space::Global, Space::Constant].map(pointer).contains(ty);
        if stays { ty.clone() } else { pointer(Space::Generic) }
    }

    fn arithmetic(&mut self, code: Opcode, result: &llvm::Type, args: &[Value]) -> Value {
        use Opcode::*;
        let (b, x, y) = (&mut self.b, &args[0], &args[args.len() - 1]);
        match (form(code).or(intrinsic(code).map(Form::Intrinsic)), code) {
            (Some(Form::Cast(_)), _) | (_, Bswap)
                if x.ty == *result && (code != Bswap || x.ty == llvm::Type::I8) =>
            {
                x.clone()
            }
            (Some(Form::Binary(op) | Form::Shift(op)), _) => b.binary(op, x, y),
            (Some(Form::Compare(predicate)), _) => b.icmp(predicate, x, y),
            (Some(Form::CompareFloats(predicate)), _) => b.fcmp(predicate, x, y),
            (Some(Form::Cast(op)), _) => b.cast(op, x, result),
            (Some(Form::Intrinsic(name)), _) => b.intrinsic(name, [result], result, args),
            (Some(Form::Total(name)), _) => {
                b.intrinsic(name, [result], result, [x, &Value::bool(false)])
            }
            (_, Not) => b.not(x),
            (_, Fneg) => b.fneg(x),
            (_, Div) => b.binary(BinaryOp::SDiv, x, y),
            (_, Rem) => b.binary(BinaryOp::SRem, x, y),
            (_, Udiv) => b.binary(BinaryOp::UDiv, x, y),
            (_, Urem) => b.binary(BinaryOp::URem, x, y),
            (_, Fmod) => b.binary(BinaryOp::FRem, x, y),
            (_, Rotate) => b.intrinsic("llvm.fshl", [result], result, [x, x, y]),
            (_, Ldexp) => b.intrinsic("llvm.ldexp", [result, &y.ty], result, args),
            (_, FptosiSat) => b.intrinsic("llvm.fptosi.sat", [result, &x.ty], result, args),
            (_, FptouiSat) => b.intrinsic("llvm.fptoui.sat", [result, &x.ty], result, args),
            // Out of range they give poison, which unlike an unspecified value survives an `and` with false.
            (_, Fptosi | Fptoui) => {
                let whole =
                    b.cast(if code == Fptosi { CastOp::FpToSi } else { CastOp::FpToUi }, x, result);
                b.freeze(&whole)
            }
            _ => {
                let classes = float_classes(code)
                    .unwrap_or_else(|| panic!("nothing exports `{}`", code.info().name));
                b.intrinsic("llvm.is.fpclass", [&x.ty], result, [x, &Value::i32(classes)])
            }
        }
    }

    fn access(&mut self, value: ssa::Value, op: Op, args: &[Value]) -> Value {
        let inst = &self.function[value];
        let ty: Type = inst
            .args
            .get(1)
            .map_or_else(|| self.function.ty(value), |&stored| self.function.ty(stored));
        let mut access =
            Access::aligned(op.align.map_or(ty.size(), u64::from)).volatile(op.volatile);
        if !matches!(op.code, Opcode::Load | Opcode::Store) {
            access = access.atomic(ordering(op.order), sync_scope(op.scope));
        }
        match (op.combine(), args) {
            (Some(combine), [address, operand]) => {
                self.b.atomic_rmw(rmw_op(combine), address, operand, access)
            }
            (_, [address, expected, new]) => {
                let outcome =
                    self.b.cmpxchg(address, expected, new, access, ordering_on_failure(op.order));
                self.b.extract_value(&outcome, 0)
            }
            (_, [address, stored]) => {
                let held = self
                    .portable
                    .stored_spaces
                    .get(&value)
                    .map_or(stored.ty.clone(), |&space| pointer(space));
                let value = self.in_space_of(stored.clone(), &held);
                self.b.emit(llvm::Operation::Store { value, address: address.clone(), access })
            }
            _ => self.b.load(&self.ty(ty), &args[0], access),
        }
    }
}
