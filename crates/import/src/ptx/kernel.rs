//! A kernel's parameters and launch requirements.

use super::Source;
use super::instruction::NamedBarriers;
use super::params::{MAX_KERNEL_PARAM_BYTES, Split};
use super::pointers::{Base, Holds, evident_addresses};
use super::syntax::{Arg, Function, Reg, Var, Variable};
use super::translator::Translator;
use super::uses::Uses;
use crate::storage::aligned;
use crate::symbols::identifier;
use crate::{Refusable, unsupported};
use brilgpu_ir::build::Operand;
use brilgpu_ir::{Op, Opcode, Space, Type};

/// What the registers that stand for a kernel's parameters hold.
pub fn inputs(source: &Source, kernel: &Function, uses: &Uses) -> Vec<(Reg, Holds)> {
    let (addresses, mut inputs) = (evident_addresses(kernel, uses), Vec::new());
    for (id, split) in kernel.params.iter().filter_map(|param| split_of(source, param)) {
        for &(_, register) in &split.pieces {
            let ty = kernel.registers[register].ty;
            let is_address =
                source.module.variables[id].is_pointer || addresses.contains(&register);
            let can_be = !ty.is_float()
                && (ty.bits == 64 || (ty.bits == 32 && !source.module.has_wide_addresses));
            let is_pointer = is_address && can_be && !split.is_in_memory;
            inputs.push((
                register,
                if is_pointer { Holds::Offset(Base::Input(register)) } else { Holds::Number },
            ));
        }
    }
    inputs
}

fn split_of<'s>(source: &'s Source, param: &Arg) -> Option<(Var, &'s Split)> {
    let Arg::Variable(id) = *param else { return None };
    Some((id, source.kernel_params.get(&id)?))
}

impl Translator<'_, '_> {
    pub fn kernel_entry(&mut self, inputs: &[(Reg, Holds)]) -> Refusable<()> {
        let source = self.source;
        self.b.effect(Opcode::Kernel, []);
        // Every parameter is named before any variable can take its name.
        let declare = |&(register, holds): &(Reg, Holds)| {
            let declared = &self.function.registers[register];
            let ty = if holds == Holds::Number {
                declared.ty.whole()
            } else {
                Type::I8.pointer(Space::Generic)
            };
            self.b.param(&identifier(&declared.name, "param"), ty)
        };
        let params: Vec<Operand> = inputs.iter().map(declare).collect();
        if !params.is_empty() {
            self.b.effect(Opcode::ParamUntyped, &params);
        }
        let mut rest = &params[..];
        for param in &self.function.params {
            let Some((id, split)) = split_of(source, param) else {
                return Err(unsupported(format!(
                    "a kernel's parameter that is opaque, is a register, or is over {MAX_KERNEL_PARAM_BYTES} bytes"
                )));
            };
            let members;
            (members, rest) = rest.split_at(split.pieces.len());
            self.mark_struct(&source.module.variables[id], split, members);
            self.receive(id, split, members)?;
        }
        self.named_barriers = NamedBarriers::start(self);
        self.requirements()
    }

    fn mark_struct(&mut self, variable: &Variable, split: &Split, members: &[Operand]) {
        if variable.elements.is_none() || members.is_empty() {
            return;
        }
        let align = variable.align.min(Op::MAX_ALIGN.into());
        self.b.effect(Op { align: Some(align as u16), ..Opcode::ParamStruct.into() }, members);
        let mut end = 0u64;
        for (&(offset, _), member) in split.pieces.iter().zip(members) {
            if end.next_multiple_of(member.ty.size().min(align)) < offset {
                let bytes = self.b.constant(Type::INT, offset - end);
                self.b.effect(Opcode::ParamGap, [member, &bytes]);
            }
            end = offset + member.ty.size();
        }
    }

    fn receive(&mut self, id: Var, split: &Split, members: &[Operand]) -> Refusable<()> {
        for (&(offset, register), member) in split.pieces.iter().zip(members) {
            if split.is_in_memory {
                self.allocate(id)?;
                let offset = self.b.constant(Type::INT, offset);
                let place = self.b.element(&self.locals[&id], Type::I8, &offset);
                let place = self.b.point_to(&place, member.ty);
                let align = member.ty.size().min(self.source.module.variables[id].align);
                self.b.effect(aligned(Opcode::Store, member.ty, align), [&place, member]);
            } else if member.ty.is_pointer() {
                self.start_with_pointer(register, member)?;
            } else if self.uses.writers[register].is_empty() {
                self.adopt(register, member.clone());
            } else {
                return Err("a kernel cannot write to its parameters".to_owned());
            }
        }
        Ok(())
    }

    fn requirements(&mut self) -> Refusable<()> {
        for (directive, numbers) in &self.function.directives {
            let are_sizes = (1..=3).contains(&numbers.len())
                && numbers.iter().all(|size| (1..=u32::MAX.into()).contains(size));
            let (code, sizes) = match *directive {
                "maxntid" if are_sizes => {
                    let most = numbers.iter().copied().fold(1, u64::saturating_mul);
                    (Opcode::GroupLimit, vec![most.min(u32::MAX.into())])
                }
                "reqntid" if are_sizes => (
                    Opcode::GroupRequire,
                    (0..3).map(|axis| *numbers.get(axis).unwrap_or(&1)).collect(),
                ),
                // Advice for allocating registers.
                "maxnreg" | "minnctapersm" | "maxnctapersm" | "maxclusterrank" => continue,
                "explicitcluster" | "reqnctapercluster" | "blocksareclusters" => {
                    return Err(format!(
                        "`.{directive}` cannot be imported: clusters are not supported"
                    ));
                }
                _ => return Err(unsupported(format!("this `.{directive}`"))),
            };
            let sizes: Vec<_> =
                sizes.iter().map(|&size| self.b.constant(Type::INT, size)).collect();
            self.b.effect(code, &sizes);
        }
        Ok(())
    }
}
