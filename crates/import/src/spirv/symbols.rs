//! The module as a whole: its variables and functions, and what each is called.

use super::binary::{Id, Instruction};
use super::builtin::Builtins;
use super::definitions::{Constant, Definitions, Typed};
use super::function::{Body, DEBUG_SET};
use super::heading::Heading;
use super::specialise::SpecConstants;
use super::types::address_space;
use super::{Refusable, invalid, kernel};
use brilgpu_ir::Names;
use brilgpu_llvm::{
    Attribute, CallingConvention, DebugInfo, Function, Global, Linkage, Module, Parameter,
    SimpleAttribute, Symbol, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, LinkageType, Op, StorageClass, Word};

pub(super) struct Translator<'a> {
    pub output: Module,
    pub defined: Definitions<'a>,
    pub builtins: Builtins,
    pub debug: Option<DebugInfo>,
    pub allows_fusing: bool,
    pub names: Names,
    /// The names that linking goes by, once they have been given out.
    linked: FxHashSet<String>,
    imports: FxHashMap<String, Function>,
    builtin_variables: FxHashMap<Word, Value>,
}

/// A function, taken apart.
pub(super) struct Parts<'a> {
    pub id: Id,
    pub declaration: Function,
    /// Each one's type and id.
    pub params: Vec<[Id; 2]>,
    /// The `OpLine` that is in force at its start.
    pub line: Option<Instruction<'a>>,
    pub body: &'a [Instruction<'a>],
}

impl<'a> Translator<'a> {
    pub fn new(heading: &'a Heading<'a>, file_bytes: usize) -> Self {
        let mut output = Module::for_spir();
        let debug = heading.has_lines.then(|| DebugInfo::new(&mut output));
        let (builtins, names, linked, imports, builtin_variables) = Default::default();
        let (defined, allows_fusing) =
            (Definitions::new(heading, file_bytes), heading.allows_fusing());
        Self {
            output,
            defined,
            builtins,
            debug,
            allows_fusing,
            names,
            linked,
            imports,
            builtin_variables,
        }
    }

    pub fn translate(
        mut self,
        instructions: &'a [Instruction<'a>],
        given: &mut SpecConstants,
    ) -> Refusable<Module> {
        let heading = self.defined.heading;
        for (_, name) in &heading.entry_points {
            if !self.linked.insert(name.clone()) || name.is_empty() || name.starts_with("llvm.") {
                return Err(invalid(format!("an entry point cannot be called `{name}`")));
            }
        }
        heading.linked_names().for_each(|name| self.names.reserve(name));

        let (mut rest, mut functions, mut line) = (instructions, Vec::new(), None);
        while let Some(&it) = rest.split_off_first() {
            match it.op() {
                Op::Function => {
                    let end = rest.iter().position(|it| it.op() == Op::FunctionEnd);
                    let end = end.ok_or_else(|| invalid("a function has no end"))?;
                    functions.push(self.declare_function(it, &rest[..end], line.take())?);
                    rest = &rest[end + 1..];
                }
                Op::Line => line = Some(it),
                Op::NoLine => line = None,
                _ => self.define(it, given)?,
            }
        }
        for parts in &functions {
            Body::write(&mut self, parts)?;
        }
        let by_id: FxHashMap<Id, &Parts> =
            functions.iter().map(|parts| (parts.id, parts)).collect();
        for (id, name) in &heading.entry_points {
            let parts =
                by_id.get(id).ok_or_else(|| invalid(format!("`{name}` is not a function")))?;
            kernel::write(&mut self, name, parts)?;
        }
        Ok(self.output)
    }

    fn define(&mut self, mut it: Instruction, given: &mut SpecConstants) -> Refusable<()> {
        const DEBUG_SOURCE: Word = 35;
        match (it.op(), it.rest) {
            (Op::ExtInst, &[_, id, set, DEBUG_SOURCE, file, ..])
                if self
                    .defined
                    .heading
                    .strings
                    .get(&set)
                    .is_some_and(|set| set.starts_with(DEBUG_SET)) =>
            {
                self.defined.sources.insert(id, file);
            }
            (Op::Variable, &[ty, id, class, ref initial @ ..]) => {
                let address = self.variable([ty, id], class, initial.first().copied());
                let constant =
                    |value| Constant { typed: Typed { value, ty }, weight: 1, nesting: 0 };
                self.defined.constants.insert(id, address.map(constant));
            }
            (Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate, _) => {}
            _ if it.name().starts_with("OpType") => {
                self.defined.define_type(it, &mut self.output)?
            }
            // Only an instruction with a result starts with a type that is already defined.
            (_, [ty, _, ..]) if self.defined.types.contains_key(ty) => {
                self.defined.define_constant(it.words()?, it, given)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `llvm-spirv` exports each kernel's body under the kernel's name, which the kernel keeps.
    fn symbol(&mut self, id: Id) -> Symbol {
        let heading = self.defined.heading;
        let linkage = heading.decorations(id).linkage;
        if let Some((name, kind)) = &linkage
            && !name.is_empty()
            && !name.starts_with("llvm.")
            && self.linked.insert(name.to_string())
        {
            let is_inline = *kind == LinkageType::LinkOnceODR;
            let linkage = if is_inline { Linkage::LinkOnceOdr } else { Linkage::External };
            return Symbol { linkage, ..Symbol::new(&**name) };
        }
        let hint = linkage
            .as_ref()
            .map(|(name, _)| &**name)
            .or(heading.names.get(&id).map(String::as_str));
        let hint =
            hint.filter(|hint| !hint.is_empty()).unwrap_or("unnamed").replace("llvm.", "llvm_");
        let is_import = linkage.as_ref().is_some_and(|(_, kind)| *kind == LinkageType::Import);
        let linkage = if is_import { Linkage::External } else { Linkage::Internal };
        Symbol { linkage, ..Symbol::new(self.names.fresh(&hint)) }
    }

    fn variable(
        &mut self,
        [ty, id]: [Id; 2],
        class: Word,
        initial: Option<Id>,
    ) -> Refusable<Value> {
        let (held, decorations) = (self.defined.pointee(ty)?, self.defined.heading.decorations(id));
        let address_space = address_space(class);
        if let Some(number) = decorations.builtin {
            let name = BuiltIn::from_u32(number).map_or(number.to_string(), |it| format!("{it:?}"));
            let declare = || {
                let mut global =
                    Global::declaration(format!("__spirv_BuiltIn{name}"), held.llvm.clone());
                global.symbol.address_space = address_space;
                self.output.add_global(global)
            };
            return Ok(self.builtin_variables.entry(number).or_insert_with(declare).clone());
        }
        let is_import = decorations.linkage.is_some_and(|(_, kind)| kind == LinkageType::Import);
        let initializer = match initial {
            _ if is_import => None,
            Some(initial) => Some(self.defined.spend(initial)?.value),
            None => Some(Value::zero(&held.llvm)),
        };
        let align = Some(held.align).max(self.defined.stated_align(id)?);
        let global = Global {
            symbol: Symbol { address_space, ..self.symbol(id) },
            // Clang's pointer types are guesses, and its initialisers are right.
            ty: initializer.as_ref().map_or(&held.llvm, |value| &value.ty).clone(),
            initializer,
            constant: decorations.is_constant || class == StorageClass::UniformConstant as Word,
            align,
            ..Global::declaration("", Type::Void)
        };
        Ok(self.output.add_global(global))
    }

    fn declare_function(
        &mut self,
        mut it: Instruction,
        inside: &'a [Instruction<'a>],
        line: Option<Instruction<'a>>,
    ) -> Refusable<Parts<'a>> {
        let [result, id] = it.words()?;
        let start = inside.iter().position(|it| it.op() == Op::Label).unwrap_or(inside.len());
        let (head, body) = inside.split_at(start);
        let params = head.iter().filter(|it| it.op() == Op::FunctionParameter);
        let params = params.map(|&(mut it)| it.words()).collect::<Refusable<Vec<_>>>()?;
        let mut declaration = Function {
            convention: CallingConvention::SpirFunction,
            parameters: params
                .iter()
                .map(|&param| self.parameter(param))
                .collect::<Refusable<_>>()?,
            ..Function::new("", self.defined.ty(result)?.llvm.clone(), [])
        };
        let linked_name =
            self.defined.heading.decorations(id).linkage.map(|(name, _)| name.to_string());
        let twin = linked_name.as_ref().and_then(|name| self.imports.get(name));
        declaration.symbol =
            match twin.filter(|twin| body.is_empty() && twin.ty() == declaration.ty()) {
                Some(twin) => twin.symbol.clone(),
                None => self.symbol(id),
            };
        if body.is_empty() {
            declaration.symbol.linkage = Linkage::External;
            self.imports.extend(linked_name.map(|name| (name, declaration.clone())));
        } else if self.defined.heading.is_entry_point(id) {
            declaration.attributes.push(SimpleAttribute::AlwaysInline.into());
        }
        if self.defined.functions.insert(id, declaration.callee()).is_some() {
            return Err(invalid(format!("%{id} is defined twice")));
        }
        let line = head.iter().copied().rfind(|it| it.op() == Op::Line).or(line);
        Ok(Parts { id, declaration, params, line, body })
    }

    fn parameter(&self, [ty, id]: [Id; 2]) -> Refusable<Parameter> {
        let mut attributes = Vec::new();
        if self.defined.heading.decorations(id).is_by_value {
            let copied = self.defined.pointee(ty)?;
            let align = self.defined.stated_align(id)?.unwrap_or(copied.align);
            attributes = vec![Attribute::ByVal(copied.llvm.clone()), Attribute::Align(align)];
        }
        Ok(Parameter { ty: self.defined.ty(ty)?.llvm.clone(), attributes })
    }
}
