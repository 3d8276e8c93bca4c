//! The kernel's parameters, as the driver will see them.

use super::{Gpu, Hidden, Launcher};
use crate::Known;
use crate::analysis::Cfg;
use crate::known::WIDE_ALIGN;
use crate::ssa::{Function, Inst, Substitution, Value};
use brilgpu_ir::{Kernel, KernelParam, Opcode, Space, Type};

/// What the language promises of dynamic shared memory.
pub(super) const DYNAMIC_SHARED_ALIGN: u64 = 128;

pub(crate) struct Interface {
    pub signature: Kernel,
    pub hidden: Vec<Hidden>,
}

impl Interface {
    pub fn new(kernel: &Kernel, known: &Known, gpu: &Gpu) -> Self {
        let mut signature =
            Kernel { group_size: known.group_size, subgroup_size: None, ..kernel.clone() };
        if gpu.launcher == Launcher::Runtime {
            signature.aggregates.clear();
        }
        for &index in &known.aligned {
            let align = &mut signature.params[index].pointee_align;
            *align = Some(WIDE_ALIGN).max(*align);
        }
        Self { signature, hidden: Vec::new() }
    }

    /// OpenCL takes only the address of an allocation for a pointer, and these may be any number.
    pub fn pass_untyped_pointers_as_integers(&mut self, function: &mut Function) {
        let (mut casts, mut replaced) = (Vec::new(), Substitution::default());
        for (index, param) in self.signature.params.iter_mut().enumerate() {
            if param.untyped && param.ty.is_pointer() {
                let (pointer, number) =
                    (function.params[index], function.retype_param(index, Type::INT));
                casts.push(function.create(Inst::compute(Opcode::Inttoptr, param.ty, &[number])));
                replaced.replace(pointer, casts[casts.len() - 1]);
                *param = KernelParam::plain(Type::INT);
            }
        }
        replaced.apply(function, Cfg::new(function).order());
        let entry = function.entry;
        function[entry].insts.splice(0..0, casts);
    }

    /// The parameter, which is added the first time.
    pub fn hidden(&mut self, function: &mut Function, wanted: Hidden) -> Value {
        let first = self.signature.params.len() - self.hidden.len();
        if let Some(index) = self.hidden.iter().position(|&hidden| hidden == wanted) {
            return function.params[first + index];
        }
        let (ty, pointee_align) = match wanted {
            Hidden::Data | Hidden::Records => (Type::I8.pointer(Space::Global), Some(WIDE_ALIGN)),
            Hidden::DynamicShared => (Type::I8.pointer(Space::Shared), Some(DYNAMIC_SHARED_ALIGN)),
            _ => (Type::INT, None),
        };
        let restrict = wanted == Hidden::Records;
        let param = KernelParam { restrict, pointee_align, ..KernelParam::plain(ty) };
        self.hidden.push(wanted);
        self.signature.params.push(param);
        function.add_kernel_param(ty)
    }
}
