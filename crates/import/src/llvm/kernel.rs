//! A kernel's parameters and launch requirements.

use super::bits::regroup_any;
use super::function::Translator;
use super::layout::{Part, byte_pointer, cells};
use super::{PADDING, Refusable, unsupported};
use crate::source_types::{OPENCL_LANES, pointee_named};
use crate::storage::check_storage;
use crate::symbols::{identifier, parameter_types};
use brilgpu_ir::build::Operand;
use brilgpu_ir::{Limits, Op, Opcode, Space, Type};
use brilgpu_llvm::read::{self, CANONICAL, DECLARED_TYPES, Param, Passing, TypeKind};

impl Translator<'_> {
    pub fn kernel_entry(&mut self) -> Refusable<()> {
        let function = self.function;
        if function.variadic || function.result.kind != TypeKind::Void {
            return Err(unsupported("a kernel that is variadic or has a result"));
        }
        super::symbols::refusal(function).map_or(Ok(()), |why| {
            function.params.iter().enumerate().for_each(|(n, param)| _ = self.declare(n, param));
            Err(why)
        })?;
        // Every parameter is named before any variable can take its name.
        let declared = function.params.iter().enumerate().map(|(n, param)| self.declare(n, param));
        let (declared, source_types) = (Vec::from_iter(declared), self.source_types());
        for (local, (param, declared)) in function.params.iter().zip(declared).enumerate() {
            let (members, values) = declared?;
            self.name_source_type(source_types.get(local), &values);
            let value = match &param.passing {
                Passing::Direct if members.is_empty() => values,
                Passing::Direct => {
                    let parts = self.parts(&param.ty)?;
                    regroup_any(&mut self.b, &members, &values, &parts)?
                }
                Passing::Copy(ty) | Passing::Reference(ty) => {
                    let align = param.align.unwrap_or(ty.align);
                    let copy = self.allocate(ty, 1, align)?;
                    self.store_cells(&copy, &members, &values, align, false)?;
                    vec![copy]
                }
            };
            self.locals.insert(local, value);
        }
        if self.source.symbols.functions[self.index].kernel.as_ref() != Some(&function.name) {
            let symbol = self.b.program.text(function.name.as_bytes());
            self.b.emit(Opcode::SourceSymbol, None, Some(&symbol), []);
        }
        self.requirements()
    }

    /// Adds the parameters that stand for one of LLVM's, and gives their places if it is split.
    fn declare(&mut self, index: usize, param: &Param) -> Refusable<(Vec<Part>, Vec<Operand>)> {
        let written = |key| self.function.annotation(key).get(index).map(String::as_str);
        let name = written("kernel_arg_name").unwrap_or(&param.name);
        let name = identifier(name.split(".coerce").next().unwrap_or(name), &format!("arg{index}"));
        let source_type = written("kernel_arg_base_type").unwrap_or_default();
        let (ty, align) = match &param.passing {
            Passing::Direct => (&param.ty, param.ty.align),
            Passing::Copy(ty) | Passing::Reference(ty) => (ty, param.align.unwrap_or(ty.align)),
        };
        // One that is refused keeps its place, so that a launch gets as far as being told why.
        let parts = refuse_opaque(source_type).and_then(|()| self.parts(ty));
        let mut parts =
            parts.inspect_err(|_| _ = self.b.param(&name, byte_pointer(Space::Generic)))?;
        for padding in self.function.annotation(PADDING) {
            let numbers: Vec<u64> =
                padding.split(':').filter_map(|word| word.parse().ok()).collect();
            if let ([own, start, end], Passing::Copy(_)) = (&numbers[..], &param.passing) {
                parts.retain(|part| {
                    *own != index as u64 || !(*start..*end).contains(&part.offset())
                });
            }
        }
        let scalar = match (&param.passing, &param.ty.kind) {
            (Passing::Direct, TypeKind::Pointer { .. }) => pointee_named(source_type, OPENCL_LANES)
                .unwrap_or(Type::I8)
                .pointer(launchable(parts[0].ty.space())),
            (Passing::Direct, TypeKind::Int(1 | 8 | 16 | 32 | 64) | TypeKind::Float(_)) => {
                parts[0].ty
            }
            _ => return self.declare_aggregate(&name, ty, &parts, align),
        };
        let value = self.b.param(&name, scalar);
        let qualifiers = written("kernel_arg_type_qual").unwrap_or_default();
        if (param.noalias || qualifiers.contains("restrict")) && scalar.is_pointer() {
            self.b.effect(Opcode::ParamRestrict, [&value]);
        }
        // Clang states the alignment of every pointer's element, which says nothing new.
        if let Some(align) =
            param.align.filter(|_| self.function.annotations.contains_key(CANONICAL))
        {
            let align = self.b.constant(Type::INT, align.min(Op::MAX_ALIGN.into()));
            self.b.effect(Opcode::ParamAligned, [&value, &align]);
        }
        Ok((Vec::new(), vec![value]))
    }

    /// As OpenCL's metadata has it, or else the debug information or C++'s symbol.
    fn source_types(&self) -> Vec<String> {
        let function = self.function;
        let mangled = parameter_types(&function.name).unwrap_or_default();
        let lists =
            [function.annotation("kernel_arg_type"), function.annotation(DECLARED_TYPES), &mangled];
        let first_known = |index: usize| {
            let complete = lists.iter().filter(|types| types.len() == function.params.len());
            complete.map(|types| &types[index]).find(|name| !name.is_empty()).cloned()
        };
        (0..function.params.len()).map(|index| first_known(index).unwrap_or_default()).collect()
    }

    fn name_source_type(&mut self, written: Option<&String>, values: &[Operand]) {
        let Some((written, first)) = written.zip(values.first()) else { return };
        if !written.is_empty() {
            let text = self.b.program.text(written.as_bytes());
            self.b.emit(Opcode::SourceType, None, Some(&text), [first]);
        }
    }

    fn declare_aggregate(
        &mut self,
        name: &str,
        ty: &read::Type,
        parts: &[Part],
        align: u64,
    ) -> Refusable<(Vec<Part>, Vec<Operand>)> {
        check_storage(ty.size, align)?;
        let is_vector = matches!(ty.lane_count(), 2 | 3 | 4 | 8 | 16)
            && self.source.target.scalar(ty.lane()).is_some_and(|lane| !lane.is_pointer());
        let members = if is_vector { parts.to_vec() } else { members(parts, ty.size, align) };
        let declare =
            |(index, member): (usize, &Part)| self.b.param(&format!("{name}.{index}"), member.ty);
        let values: Vec<Operand> = members.iter().enumerate().map(declare).collect();
        match members.iter().map(|member| member.ty.size()).max() {
            None => {}
            Some(_) if is_vector => self.b.effect(Opcode::ParamVector, &values),
            Some(natural) => {
                let stated = (align != natural).then_some(align as u16);
                self.b.effect(Op { align: stated, ..Opcode::ParamStruct.into() }, &values);
                self.mark_gaps(&members, &values, align);
            }
        }
        Ok((members, values))
    }

    /// States the padding that aligning each member does not give.
    fn mark_gaps(&mut self, members: &[Part], values: &[Operand], align: u64) {
        let mut end = 0u64;
        for (member, value) in members.iter().zip(values) {
            if end.next_multiple_of(member.ty.size().min(align)) != member.offset() {
                let bytes = self.b.constant(Type::INT, member.offset() - end);
                self.b.effect(Opcode::ParamGap, [value, &bytes]);
            }
            end = member.end() / 8;
        }
    }

    fn requirements(&mut self) -> Refusable<()> {
        let function = self.function;
        let sizes = |key| {
            let sizes = function.annotation(key).iter().map(|word| word.trim().parse::<u32>().ok());
            let sizes: Vec<u64> = sizes.map(|size| size.map(u64::from)).collect::<Option<_>>()?;
            Some(sizes).filter(|sizes| (1..=3).contains(&sizes.len()) && !sizes.contains(&0))
        };
        let mut mark = |code, sizes: &[u64]| {
            let sizes: Vec<_> =
                sizes.iter().map(|&size| self.b.constant(Type::INT, size)).collect();
            self.b.effect(code, &sizes);
        };
        if let Some(mut sizes) = sizes("reqd_work_group_size").or_else(|| sizes("nvvm.reqntid")) {
            sizes.resize(3, 1);
            mark(Opcode::GroupRequire, &sizes);
        }
        let nvidia =
            sizes("nvvm.maxntid").map(|sizes| sizes.into_iter().fold(1, u64::saturating_mul));
        let amd = sizes("amdgpu-flat-work-group-size").and_then(|range| range.last().copied());
        let sycl = sizes("max_linear_work_group_size").map(|sizes| sizes[0]);
        if let Some(limit) = nvidia.or(amd).or(sycl) {
            mark(Opcode::GroupLimit, &[limit.min(u32::MAX.into())]);
        }
        match sizes("intel_reqd_sub_group_size").as_deref() {
            Some(&[size]) if size.is_power_of_two() && size <= Limits::MAX_SUBGROUP_SIZE => {
                mark(Opcode::SubgroupRequire, &[size]);
            }
            Some(&[size]) => return Err(unsupported(format!("a subgroup size of {size}"))),
            _ => {}
        }
        Ok(())
    }
}

/// The members of a `param.struct` for these parts. One that is misaligned is taken as bytes.
fn members(parts: &[Part], size: u64, align: u64) -> Vec<Part> {
    let bytes = |range: std::ops::Range<u64>| range.map(|offset| Part::whole(Type::I8, offset * 8));
    let (mut members, mut end) = (Vec::new(), 0u64);
    for cell in cells(parts) {
        let (own_align, cell_end) = (cell.ty.size().min(align), cell.end() / 8);
        if !cell.offset().is_multiple_of(own_align) {
            members.extend(bytes(cell.offset()..cell_end));
        } else {
            let space = cell.ty.space().filter(|&space| space != Space::Shared);
            members.push(Part { ty: cell.ty.in_space(launchable(space)), ..cell });
        }
        end = cell_end;
    }
    if end.next_multiple_of(align) < size {
        members.extend(bytes(end..size));
    }
    members
}

/// No launch can pass a private pointer, so one that claims to be is a plain one.
fn launchable(space: Option<Space>) -> Space {
    space.filter(|&space| space != Space::Private).unwrap_or(Space::Generic)
}

/// Some targets, and older compilers, pass these as pointers.
fn refuse_opaque(source_type: &str) -> Refusable<()> {
    match source_type {
        "sampler_t" => Err(unsupported("a sampler")),
        name if name.starts_with("image") && name.ends_with("_t") => Err(unsupported("an image")),
        _ => Ok(()),
    }
}
