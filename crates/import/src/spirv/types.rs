//! Types, laid out as in OpenCL C.

use super::binary::{Id, Instruction};
use super::definitions::{Definitions, MAX_NESTING};
use super::{Refusable, invalid, unsupported};
use brilgpu_llvm::{Module, StructType, TargetType, Type};
use spirv::{FPEncoding, Op, StorageClass, Word};
use std::rc::Rc;

/// Far above any real type, and low enough that sizes in bits cannot overflow.
const MAX_SIZE: u64 = 1 << 48;

pub(super) struct Ty {
    pub llvm: Type,
    pub size: u64,
    pub align: u64,
    pub pointee: Option<Id>,
    /// The bytes of a struct that are only padding, by our own writer's word.
    pub padding: Vec<[u64; 2]>,
    nesting: u32,
}

impl Ty {
    fn plain(llvm: Type, size: u64) -> Self {
        Self { llvm, size, align: size.max(1), pointee: None, padding: Vec::new(), nesting: 0 }
    }

    /// One that the importer of LLVM IR refuses by this name, unless it is an event.
    fn handle(name: &str) -> Self {
        let name = format!("spirv.{name}").into();
        Self::plain(TargetType { name, types: Vec::new(), integers: Vec::new() }.into(), 8)
    }
}

/// As SPIR numbers them.
pub(super) fn address_space(class: Word) -> u32 {
    match StorageClass::from_u32(class) {
        Some(StorageClass::Function | StorageClass::Private) => 0,
        Some(StorageClass::CrossWorkgroup) => 1,
        Some(StorageClass::UniformConstant) => 2,
        Some(StorageClass::Workgroup) => 3,
        Some(StorageClass::Generic) => 4,
        Some(StorageClass::DeviceOnlyALTERA) => 5,
        Some(StorageClass::HostOnlyALTERA) => 6,
        Some(StorageClass::Input) => 7,
        _ => 100 + class % 10_000,
    }
}

impl Definitions<'_> {
    pub fn define_type(&mut self, mut it: Instruction, output: &mut Module) -> Refusable<()> {
        let id = it.word()?;
        let ty = match it.op() {
            Op::TypeVoid | Op::TypeFunction => Ty::plain(Type::Void, 0),
            Op::TypeBool => Ty::plain(Type::I1, 1),
            Op::TypeInt => match it.word()? {
                bits @ 1..=64 => {
                    Ty::plain(Type::Int(bits), bits.div_ceil(8).next_power_of_two().into())
                }
                bits => Ty::handle(&format!("Int{bits}")),
            },
            Op::TypeFloat => match (it.word()?, it.optional().map(FPEncoding::from_u32)) {
                (16, None) => Ty::plain(Type::F16, 2),
                (16, Some(Some(FPEncoding::BFloat16KHR))) => Ty::plain(Type::BF16, 2),
                (32, None) => Ty::plain(Type::F32, 4),
                (64, None) => Ty::plain(Type::F64, 8),
                (bits, _) => Ty::handle(&format!("Float{bits}")),
            },
            Op::TypeVector => self.vector(it)?,
            Op::TypeArray => {
                let (element, count) = (self.ty(it.word()?)?, self.number(it.word()?)?);
                let whole =
                    Ty::plain(element.llvm.array(count), element.size.saturating_mul(count));
                Ty { align: element.align, nesting: element.nesting + 1, ..whole }
            }
            Op::TypeStruct if !self.heading.decorations(id).has_explicit_layout => {
                self.structure(id, it, output)?
            }
            Op::TypeStruct => Ty::handle("StructWithOffsets"),
            // Clang gives this type to what it only passes along.
            Op::TypeOpaque => Ty::plain(Type::I8, 1),
            Op::TypePointer | Op::TypeForwardPointer => {
                let pointer = Ty::plain(Type::Pointer(address_space(it.word()?)), 8);
                Ty { pointee: it.optional(), ..pointer }
            }
            _ => Ty::handle(it.name().trim_start_matches("OpType")),
        };
        if ty.nesting > MAX_NESTING {
            return Err(unsupported(format!("a type nested more than {MAX_NESTING} deep")));
        }
        if ty.size > MAX_SIZE {
            return Err(unsupported("a type of more than 2^48 bytes"));
        }
        let earlier = self.types.get(&id);
        if earlier.is_some_and(|earlier| earlier.llvm != ty.llvm || earlier.pointee.is_some()) {
            return Err(invalid(format!("%{id} is defined twice")));
        }
        self.types.insert(id, Rc::new(ty));
        Ok(())
    }

    fn vector(&self, mut it: Instruction) -> Refusable<Ty> {
        let (lane, count) = (self.ty(it.word()?)?, it.word()?);
        let is_scalar = matches!(lane.llvm, Type::Int(_) | Type::Float(_) | Type::Pointer(_));
        if !is_scalar || !(1..=1024).contains(&count) {
            return Ok(Ty::handle("Vector"));
        }
        let bits = u64::from(count) * if lane.llvm == Type::I1 { 1 } else { 8 * lane.size };
        Ok(Ty::plain(lane.llvm.vector(count), bits.div_ceil(8).next_power_of_two()))
    }

    /// It gets a name, so that writing it out does not write out all that it holds.
    fn structure(&self, id: Id, it: Instruction, output: &mut Module) -> Refusable<Ty> {
        let packed = self.heading.decorations(id).is_packed;
        let (mut whole, mut fields) = (Ty::plain(Type::Void, 0), Vec::new());
        for (index, &member) in (0..).zip(it.rest) {
            let member = self.ty(member)?;
            let align = if packed { 1 } else { member.align };
            let start = whole.size.next_multiple_of(align);
            whole.size = (start + member.size).min(2 * MAX_SIZE);
            if self.heading.padding.contains(&(id, index)) {
                whole.padding.push([start, whole.size]);
            }
            whole.align = whole.align.max(align);
            whole.nesting = whole.nesting.max(member.nesting + 1);
            fields.push(member.llvm.clone());
        }
        let name = Some(format!("struct.{id}").into());
        let llvm = output.define_type(StructType { name, fields, packed });
        Ok(Ty { llvm, size: whole.size.next_multiple_of(whole.align), ..whole })
    }
}
