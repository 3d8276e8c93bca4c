//! A kernel's arguments, as `clSetKernelArg` passes them: a struct or a vector is one argument.

use super::assembler::{MAX_OPERANDS, string};
use super::features::MAX_SHARED_ALIGN;
use super::kernel::KernelWriter;
use super::types::{Ty, Value};
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Aggregate, AggregateKind, Opcode, Space, Type};
use brilgpu_passes::gpu::ItemProgram;
use spirv::FunctionParameterAttribute as Attribute;
use spirv::{Decoration, FunctionControl, MemoryAccess, Op, StorageClass, Word};

impl KernelWriter<'_, '_> {
    /// Opens the function, and gives its id. The code that unpacks its arguments is left to follow.
    pub fn receive_parameters(&mut self) -> Word {
        let (source, mut arguments) = (&self.data.module[self.program.kernel], Vec::new());
        for (members, aggregate) in self.program.signature.arguments() {
            let argument = match aggregate {
                None => self.receive_one(members.start),
                Some(whole) if whole.kind == AggregateKind::Vector => self.receive_vector(whole),
                Some(whole) => self.receive_struct(whole),
            };
            let name = source.argument_name(members.start).filter(|name| name.len() < MAX_OPERANDS);
            name.inspect(|name| {
                self.asm.names.push(Op::Name, &[vec![argument.id], string(name)].concat())
            });
            arguments.push(argument);
        }
        let void = self.asm.declare(Op::TypeVoid, &[]).id;
        let types: Vec<Word> = arguments.iter().map(|argument| argument.ty.id).collect();
        let ty = self.asm.declare(Op::TypeFunction, &[vec![void], types].concat());
        let id = self.asm.fresh();
        self.asm.functions.push(Op::Function, &[void, id, FunctionControl::NONE.bits(), ty.id]);
        for argument in arguments {
            self.asm.functions.push(Op::FunctionParameter, &[argument.ty.id, argument.id]);
        }
        id
    }

    fn receive_one(&mut self, index: usize) -> Value {
        let argument = Value { id: self.asm.fresh(), ty: self.passed(index) };
        let (mut value, align) = (argument, self.program.signature.params[index].pointee_align);
        if argument.ty.storage == Some(StorageClass::CrossWorkgroup) {
            if let Some(align) = align.and_then(|align| Word::try_from(align).ok()) {
                self.asm.decorate(argument.id, Decoration::Alignment, &[align]);
            }
            for attribute in self.buffer_attributes(index) {
                self.asm.decorate(argument.id, Decoration::FuncParamAttr, &[*attribute as Word]);
            }
        } else if self.features.is_cpu && align > Some(self.features.given_align()) {
            value = self.asm.round_up(argument, MAX_SHARED_ALIGN);
        }
        self.define_parameter(index, value);
        argument
    }

    fn receive_vector(&mut self, whole: &Aggregate) -> Value {
        let element = self.passed(whole.members.start);
        let ty = self.asm.vector(element, whole.members.len() as u32);
        let argument = Value { id: self.asm.fresh(), ty };
        for (place, index) in (0..).zip(whole.members.clone()) {
            let member = self.asm.compute(Op::CompositeExtract, element, &[argument.id, place]);
            self.define_parameter(index, member);
        }
        argument
    }

    fn receive_struct(&mut self, whole: &Aggregate) -> Value {
        let (byte, mut end) = (self.asm.int(8), whole.offset);
        let (mut fields, mut places) = (Vec::new(), Vec::new());
        for index in whole.members.clone() {
            let param = &self.program.signature.params[index];
            fields.extend((param.offset > end).then(|| self.asm.array(byte, param.offset - end)));
            places.push(fields.len());
            fields.push(self.passed(index));
            end = param.offset + param.ty.size();
        }
        let rest = whole.offset + whole.size - end;
        fields.extend((rest > 0).then(|| self.asm.array(byte, rest)));

        let ty = self.asm.packed(&fields.iter().map(|field| field.id).collect::<Vec<_>>());
        for padding in (0..fields.len()).filter(|field| places.binary_search(field).is_err()) {
            let named = [vec![ty.id, padding as Word], string("brilgpu.padding")].concat();
            self.asm.names.push(Op::MemberName, &named);
        }
        let ty = self.asm.pointer(StorageClass::Function, ty);
        let argument = Value { id: self.asm.fresh(), ty };
        self.asm.decorate(argument.id, Decoration::FuncParamAttr, &[Attribute::ByVal as Word]);
        self.asm.decorate(argument.id, Decoration::Alignment, &[whole.align as Word]);
        for (index, place) in whole.members.clone().zip(places) {
            let field = self.asm.member(argument, place, fields[place]);
            let operands = [field.id, MemoryAccess::ALIGNED.bits(), 1];
            let member = self.asm.compute(Op::Load, fields[place], &operands);
            self.define_parameter(index, member);
        }
        argument
    }

    fn define_parameter(&mut self, index: usize, mut passed: Value) {
        let param = self.function.params[index];
        if self.function.ty(param) == Type::BOOL {
            let zero = self.asm.constant(Type::I8, 0);
            passed = self.test(Op::INotEqual, passed, zero);
        }
        self.values[param] = Some(passed);
    }

    /// The type that a parameter arrives in.
    fn passed(&mut self, index: usize) -> Ty {
        let ty = self.function.ty(self.function.params[index]);
        let Some(element) = ty.pointee() else { return self.asm.stored(ty) };
        if ty.space() != Some(Space::Shared) {
            let pointee = match element {
                Type::F16 => self.asm.half_in_buffers(),
                _ if element.is_int() || element.is_float() && element != Type::BF16 => {
                    self.asm.ty(element)
                }
                _ => self.asm.int(8),
            };
            return self.asm.pointer(StorageClass::CrossWorkgroup, pointee);
        }
        // A runtime places shared memory by the alignment of the element's type.
        let wanted = self.program.signature.params[index].pointee_align;
        let align = wanted.map_or(1, |align| align.min(self.features.given_align()) as u32);
        let aligned = match align {
            _ if u64::from(align) <= element.size() => self.asm.stored(element),
            ..=8 => self.asm.int(8 * align),
            _ => {
                let int = self.asm.int(64);
                self.asm.vector(int, align / 8)
            }
        };
        self.asm.pointer(StorageClass::Workgroup, aligned)
    }

    /// `NoAlias` would let a load be reused across a barrier, so a buffer that is written has it
    /// only in a kernel whose items never communicate.
    fn buffer_attributes(&self, index: usize) -> &'static [Attribute] {
        let ItemProgram { aliases, signature, .. } = self.program;
        // Given all but one, Intel's CPU runtime adds the last, which such a pointer may overlap.
        if self.features.is_cpu && self.function.makes_pointers_of_integers() {
            return &[];
        }
        if aliases.is_read_only(index) {
            return &[Attribute::NoAlias, Attribute::NoWrite];
        }
        let mut others = signature.params.iter().enumerate().filter(|&(other, _)| other != index);
        let may_overlap = others.any(|(other, param)| {
            param.ty.is_pointer() && aliases.class(other) == aliases.class(index)
        });
        if may_overlap || !self.items_keep_apart() { &[] } else { &[Attribute::NoAlias] }
    }

    /// Whether the kernel never waits, has no atomics, and takes no pointer out of memory.
    fn items_keep_apart(&self) -> bool {
        let ItemProgram { function, cfg, .. } = self.program;
        cfg.insts(function).filter_map(|(_, value)| function[value].op()).all(|op| {
            let info = op.info();
            let communicates = info.effect == Effect::Synchronises || info.family.name == "atomic";
            !communicates && op.code != Opcode::Inttoptr
        })
    }
}
