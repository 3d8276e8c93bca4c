//! The symbols of the output, and the variables among them.

use super::{Spelling, constant, looks_like_a_builtin, stored_type};
use brilgpu_builtins::foreign::address_space;
use brilgpu_ir::{Data, DataId, FuncId, Function, Module, Names, Space, Type};
use brilgpu_llvm::{self as llvm, Global, Linkage, Symbol, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this many zeros at its end, data is written as bytes and then a block of zeros.
const MAX_WRITTEN_ZEROS: u64 = 1024;

/// Which variable is meant. The first number of each is its module's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Data(usize, DataId),
    /// By its function, its place there and its size.
    SharedArray(usize, FuncId, usize, u64),
    DynamicShared,
}

pub(super) struct Globals<'a> {
    pub units: &'a [&'a Module],
    pub spelling: Spelling,
    builtins: FxHashSet<String>,
    names: Names,
    claimed: FxHashSet<String>,
    declarations: FxHashMap<(usize, FuncId), String>,
    addresses: FxHashMap<Variable, Value>,
    /// In the order of first use. Data is filled in last, since it may name other data.
    variables: Vec<(Global, Option<(usize, DataId)>)>,
}

impl<'a> Globals<'a> {
    pub fn new(units: &'a [&'a Module], spelling: Spelling, builtins: FxHashSet<String>) -> Self {
        let (mut names, claimed, declarations, addresses, variables) = Default::default();
        for unit in units {
            let public = unit.data().values().filter(|data| is_public(data)).map(|data| &data.name);
            let functions = unit.functions().values().filter(|function| function.is_public());
            let reserved = public.chain(functions.map(|function| &function.name)).chain(&builtins);
            reserved.for_each(|name| Names::reserve(&mut names, name));
        }
        Self { units, spelling, builtins, names, claimed, declarations, addresses, variables }
    }

    /// A user's function keeps its name, unless that is, or could be taken for, a builtin's.
    pub fn claim(&mut self, symbol: &str, function: &Function) -> String {
        self.public(symbol, looks_like_a_builtin(symbol, function))
    }

    fn public(&mut self, symbol: &str, is_ambiguous: bool) -> String {
        let is_reserved = ["llvm.", "__spirv"].iter().any(|start| symbol.starts_with(start));
        let is_free = !is_ambiguous && !is_reserved && !self.builtins.contains(symbol);
        if is_free
            && !symbol.is_empty()
            && !symbol.contains('\0')
            && self.claimed.insert(symbol.to_owned())
        {
            self.names.reserve(symbol);
            return symbol.to_owned();
        }
        let plain = symbol.replace("__spirv", "spirv").replace('\0', "_");
        self.names.fresh(&format!("user.{plain}"))
    }

    /// The symbol of a function that no linked file defines.
    pub fn declaration(&mut self, unit: usize, id: FuncId) -> String {
        if !self.declarations.contains_key(&(unit, id)) {
            let function = &self.units[unit][id];
            let symbol = self.claim(&function.name, function);
            self.declarations.insert((unit, id), symbol);
        }
        self.declarations[&(unit, id)].clone()
    }

    /// Without the number that made it unique elsewhere, which another import may change.
    fn internal(&mut self, name: &str, space: Space) -> Symbol {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric());
        let words = words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
        let stem = Some(words.collect::<Vec<_>>().join("_"))
            .filter(|stem| !stem.is_empty() && stem != "main");
        let symbol = Symbol::new(self.names.fresh(stem.as_deref().unwrap_or("data")));
        Symbol { linkage: Linkage::Internal, address_space: address_space(space), ..symbol }
    }

    fn add(&mut self, global: Global, data: Option<(usize, DataId)>) -> Value {
        self.variables.push_mut((global, data)).0.symbol.address()
    }

    fn once(&mut self, variable: Variable, add: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.addresses.contains_key(&variable) {
            let address = add(self);
            self.addresses.insert(variable, address);
        }
        self.addresses[&variable].clone()
    }

    pub fn text(&mut self, name: &str, bytes: &[u8]) -> Value {
        let (symbol, text) =
            (self.internal(name, Space::Constant), Value::bytes(&[bytes, &[0]].concat()));
        self.add(Global { symbol, constant: true, align: Some(1), ..Global::new("", text) }, None)
    }

    pub fn shared_array(&mut self, variable: Variable, element: Type, layout: (u64, u64)) -> Value {
        self.once(variable, |this| {
            let (ty, align) = this.array(element, layout);
            let symbol = this.internal("shared", Space::Shared);
            this.add(
                Global { symbol, align: Some(align), ..Global::new("", Value::undef(&ty)) },
                None,
            )
        })
    }

    pub fn dynamic_shared(&mut self) -> Value {
        self.once(Variable::DynamicShared, |this| {
            let symbol = Symbol {
                linkage: Linkage::External,
                ..this.internal("dynamic_shared", Space::Shared)
            };
            let declared = Global::declaration("", llvm::Type::I8.array(0));
            this.add(Global { symbol, align: Some(128), ..declared }, None)
        })
    }

    pub fn data(&mut self, unit: usize, id: DataId) -> Value {
        self.once(Variable::Data(unit, id), |this| {
            let data = &this.units[unit][id];
            let space = data.ty.space().expect("data has a pointer type");
            let symbol = match is_public(data) && unit == 0 {
                true => Symbol {
                    address_space: address_space(space),
                    ..Symbol::new(this.public(&data.name, false))
                },
                false => this.internal(&data.name, space),
            };
            this.add(
                Global { symbol, ..Global::declaration("", llvm::Type::Void) },
                Some((unit, id)),
            )
        })
    }

    /// An array's type and alignment. Without narrow atomics, one may be done on the word around it.
    pub fn array(&self, element: Type, (bytes, align): (u64, u64)) -> (llvm::Type, u64) {
        let unit = if self.spelling == Spelling::Canonical { 1 } else { 4 };
        let element =
            if element.is_pointer() || element == Type::BOOL { Type::I8 } else { element };
        (
            stored_type(element, self.spelling)
                .array(bytes.next_multiple_of(unit) / element.size()),
            align.max(unit),
        )
    }

    pub fn define(mut self, output: &mut llvm::Module, with_unused: bool) {
        let public = self.units[0].data().iter().filter(|(_, data)| with_unused && is_public(data));
        let mut unused = public.map(|(id, _)| id);
        for index in 0.. {
            while index == self.variables.len() {
                let Some(id) = unused.next() else { return };
                self.data(0, id);
            }
            let (mut global, source) = self.variables[index].clone();
            if let Some((unit, id)) = source {
                let data = &self.units[unit][id];
                let (contents, align) = self.contents(unit, data);
                global.constant = data.ty.space() == Some(Space::Constant);
                // The host may write what it can name.
                global.externally_initialized =
                    is_public(data) && data.ty.space() != Some(Space::Shared);
                (global.ty, global.initializer, global.align) =
                    (contents.ty.clone(), Some(contents), Some(align));
            }
            output.add_global(global);
        }
    }

    fn contents(&mut self, unit: usize, data: &Data) -> (Value, u64) {
        let element = data.ty.pointee().expect("data has a pointer type");
        let (ty, align) = self.array(element, (data.size, data.align));
        let llvm::Type::Array(count, stored) = &ty else { unreachable!("it is an array") };
        let size = if **stored == llvm::Type::I8 { 1 } else { element.size() };
        let used = data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last as u64 + 1);
        let value = match data.ty.space() {
            Some(Space::Shared) => Value::undef(&ty),
            _ if used == 0 && data.relocations.is_empty() => Value::zero(&ty),
            _ if count * size - used > MAX_WRITTEN_ZEROS || !data.relocations.is_empty() => {
                crate::gpu::pieces(data, count * size, |relocation| {
                    self.data(unit, relocation.target)
                })
            }
            _ => {
                let mut bytes = data.bytes.clone();
                bytes.resize((count * size) as usize, 0);
                let bits = |element: &[u8]| {
                    element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
                };
                let elements =
                    bytes.chunks(size as usize).map(|element| constant(stored, bits(element)));
                if size == 1 { Value::bytes(&bytes) } else { Value::aggregate(&ty, elements) }
            }
        };
        (value, align)
    }
}

fn is_public(data: &Data) -> bool {
    !data.internal && !data.library
}
