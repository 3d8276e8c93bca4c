//! Arithmetic that is left to the device's own library, for `--builtins spirv`.

use super::kernel::KernelWriter;
use super::types::{Ty, Value};
use brilgpu_builtins::foreign::spirv_name;
use brilgpu_ir::opcode::Slot;
use brilgpu_ir::{Opcode, Type};
use brilgpu_passes::ssa::Inst;
use rustc_hash::FxHashMap;
use spirv::{Capability, Op, OpenclStd100Op as Std};
use std::sync::LazyLock;

#[derive(Clone, Copy)]
enum Builtin {
    Extended(Std),
    Test(Op),
}

fn builtin(code: Opcode) -> Option<Builtin> {
    static BY_NAME: LazyLock<FxHashMap<String, Builtin>> = LazyLock::new(|| {
        let extended = (0..256)
            .filter_map(Std::from_u32)
            .map(|it| (format!("ocl_{it:?}"), Builtin::Extended(it)));
        let tests = [Op::IsNan, Op::IsInf, Op::IsFinite, Op::IsNormal, Op::SignBitSet];
        extended.chain(tests.map(|op| (format!("{op:?}"), Builtin::Test(op)))).collect()
    });
    BY_NAME.get(spirv_name(code)?).copied()
}

pub(super) fn is_builtin(op: brilgpu_ir::Op, result: Type) -> bool {
    let has_type =
        result != Type::BF16 && (result == Type::F32 || op.info().family.name != "approximate");
    op == op.code.into() && has_type && builtin(op.code).is_some()
}

impl KernelWriter<'_, '_> {
    pub fn builtin(&mut self, code: Opcode, inst: &Inst, args: &[Value]) -> Value {
        let (first, result) = (self.function.ty(inst.args[0]), inst.ty.expect("it has a result"));
        let mut operands = Vec::new();
        for ((&arg, &source), slot) in
            args.iter().zip(&inst.args).zip(code.info().signature.operands)
        {
            let ty = self.as_declared(if *slot == Slot::I32Place { Type::I32 } else { first });
            let ty = match (arg.ty.storage, self.function.ty(source)) {
                (Some(storage), _) => self.asm.pointer(storage, ty),
                (_, Type::BF16) => {
                    operands.push(self.widen(arg, Type::BF16, Type::F32).id);
                    continue;
                }
                (_, own) => self.as_declared(own),
            };
            operands.push(self.asm.convert(Op::Bitcast, arg, ty).id);
        }
        let (declared, held) = (self.as_declared(result), self.asm.ty(result));
        let value = match builtin(code).expect("it is one") {
            Builtin::Extended(function) => self.asm.call(function, declared, &operands),
            Builtin::Test(op) => self.asm.compute(op, declared, &operands),
        };
        self.asm.convert(Op::Bitcast, value, held)
    }

    /// Elsewhere an `f16` is held as an integer.
    fn as_declared(&mut self, ty: Type) -> Ty {
        if ty != Type::F16 {
            return self.asm.ty(ty);
        }
        self.asm.require(Capability::Float16);
        self.asm.declare(Op::TypeFloat, &[16])
    }
}
