//! A checked module: names are resolved to indices and every instruction is well typed.
//!
//! Only [`check`](crate::check()) makes one, so whatever takes a [`Module`] can rely on that.

use crate::format::stop_message;
use crate::{Diagnostic, Kernel, Op, Opcode, Position, Type};
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, entity_impl};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FuncId(u32);
entity_impl!(FuncId, "func");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DataId(u32);
entity_impl!(DataId, "data");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);
entity_impl!(Var, "var");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);
entity_impl!(Label, "label");

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub(crate) functions: PrimaryMap<FuncId, Function>,
    pub(crate) data: PrimaryMap<DataId, Data>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub kind: FunctionKind,
    pub params: Vec<Var>,
    pub result: Option<Type>,
    pub vars: PrimaryMap<Var, Variable>,
    pub labels: PrimaryMap<Label, String>,
    pub body: Vec<Item>,
    /// The opcode that this is our own library's definition of.
    pub defines: Option<Op>,
    pub position: Option<Position>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Plain,
    Kernel(Kernel),
    /// Declared, with no body to run.
    Extern,
    /// Part of the device library. To the user, a call of it is one instruction.
    Library,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub enum Item {
    Label(Label),
    Instr(Instr),
}

#[derive(Clone, Debug)]
pub struct Instr {
    pub op: Op,
    pub dest: Option<Var>,
    pub args: SmallVec<[Var; 4]>,
    pub labels: SmallVec<[Label; 2]>,
    pub target: Target,
    /// The `T` of the opcode's signature, or a `const`'s own type. For arithmetic it is never
    /// `any`: operands of that type must hold a `T` at run time.
    pub ty: Type,
    /// The bits of a `const`.
    pub value: u64,
    pub position: Option<Position>,
}

/// An opcode at its types: what a target has or lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Primitive {
    pub op: Op,
    /// The `T` of the opcode's signature.
    pub operand: Type,
    pub result: Option<Type>,
}

impl Primitive {
    pub fn of(instr: &Instr, function: &Function) -> Self {
        let result = instr.dest.map(|dest| function.type_of(dest));
        Self { op: instr.op, operand: instr.ty, result }
    }
}

/// What an instruction's `@name` refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    None,
    Func(FuncId),
    Data(DataId),
}

/// An array that lives as long as the module, or in shared memory as long as a group.
#[derive(Clone, Debug)]
pub struct Data {
    pub name: String,
    /// The type of its address, which names the space.
    pub ty: Type,
    pub size: u64,
    pub align: u64,
    /// Its first bytes. The rest are zero, or unwritten in shared memory.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// It belongs to the device library, which may read it on the host too.
    pub library: bool,
    pub internal: bool,
    pub position: Option<Position>,
}

impl Data {
    /// Its bytes up to the first zero.
    pub fn as_c_string(&self) -> &[u8] {
        self.bytes.split(|&byte| byte == 0).next().unwrap_or_default()
    }
}

/// Eight bytes of data that hold the address of other data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub target: DataId,
    /// In bytes.
    pub addend: i64,
}

impl Function {
    pub fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.body.iter().filter_map(|item| match item {
            Item::Instr(instr) => Some(instr),
            Item::Label(_) => None,
        })
    }

    pub(crate) fn instrs_mut(&mut self) -> impl Iterator<Item = &mut Instr> {
        self.body.iter_mut().filter_map(|item| match item {
            Item::Instr(instr) => Some(instr),
            Item::Label(_) => None,
        })
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.kind {
            FunctionKind::Kernel(kernel) => Some(kernel),
            _ => None,
        }
    }

    /// Whether another file could name it.
    pub fn is_public(&self) -> bool {
        self.kind != FunctionKind::Library
            && !self.instrs().any(|instr| instr.op.code == Opcode::Internal)
    }

    /// The name of the argument that starts at this parameter, unless it is a hidden one. The members
    /// of an imported `p` are called `p.0`, `p.1` and so on.
    pub fn argument_name(&self, index: usize) -> Option<&str> {
        let name = &self.vars[*self.params.get(index)?].name;
        let mut aggregates = self.kernel().into_iter().flat_map(|kernel| &kernel.aggregates);
        let is_member = aggregates.any(|whole| whole.members.start == index);
        name.strip_suffix(".0").filter(|_| is_member).or(Some(name))
    }

    pub fn type_of(&self, var: Var) -> Type {
        self.vars[var].ty
    }
}

impl Instr {
    /// The function that this instruction calls. A launch is not a call.
    pub fn callee(&self) -> Option<FuncId> {
        match (self.op.code, self.target) {
            (Opcode::Call, Target::Func(callee)) => Some(callee),
            _ => None,
        }
    }
}

impl Module {
    pub fn functions(&self) -> &PrimaryMap<FuncId, Function> {
        &self.functions
    }

    pub fn data(&self) -> &PrimaryMap<DataId, Data> {
        &self.data
    }

    /// The format or message that an instruction names, if it names one.
    pub fn text(&self, target: Target) -> &[u8] {
        match target {
            Target::Data(data) => self[data].as_c_string(),
            _ => &[],
        }
    }

    /// The user's function of this name.
    pub fn find(&self, name: &str) -> Option<FuncId> {
        let mut users = self.functions.iter().filter(|(_, f)| f.kind != FunctionKind::Library);
        users.find(|(_, function)| function.name == name).map(|(id, _)| id)
    }

    pub fn kernels(&self) -> impl Iterator<Item = (FuncId, &Function, &Kernel)> {
        self.functions.iter().filter_map(|(id, f)| f.kernel().map(|kernel| (id, f, kernel)))
    }

    /// `root` and everything it calls, directly or not. Without recursion, callees come first.
    pub fn reachable_from(&self, root: FuncId) -> Vec<FuncId> {
        let mut seen = EntitySet::new();
        seen.insert(root);
        let mut order = Vec::new();
        let mut path = vec![(root, self.functions[root].instrs())];
        while let Some((id, rest)) = path.last_mut() {
            match rest.filter_map(Instr::callee).find(|&callee| seen.insert(callee)) {
                Some(callee) => path.push((callee, self.functions[callee].instrs())),
                None => {
                    order.push(*id);
                    path.pop();
                }
            }
        }
        order
    }

    /// Why `root` cannot run: each `unsupported` in it, or in what it calls.
    pub fn unsupported_from(&self, root: FuncId) -> Vec<Diagnostic> {
        let instrs = self.reachable_from(root).into_iter().flat_map(|id| self[id].instrs());
        let refusal = |instr: &Instr| match (instr.op.code, instr.target) {
            (Opcode::Unsupported, Target::Data(text)) => Some(Diagnostic::at(
                &instr.position,
                stop_message(instr.op.code, self[text].as_c_string()),
            )),
            _ => None,
        };
        let mut refusals: Vec<Diagnostic> = instrs.filter_map(refusal).collect();
        refusals.dedup();
        refusals
    }

    /// Fails with the first of [`unsupported_from`](Self::unsupported_from).
    pub fn require_supported(&self, root: FuncId) -> Result<(), Diagnostic> {
        self.unsupported_from(root).into_iter().next().map_or(Ok(()), Err)
    }

    pub fn mark_definition(&mut self, function: FuncId, op: Op) {
        self.functions[function].defines = Some(op);
    }

    /// Adds the device library's functions and data, and turns each instruction for which
    /// `entry_for` names a function of `library` into a call of it. That is also given the
    /// variables of the instruction's function.
    pub fn absorb_library(
        &mut self,
        library: Module,
        entry_for: impl Fn(&Instr, &Function) -> Option<FuncId>,
    ) {
        let (first_func, first_data) = (self.functions.len(), self.data.len());
        let moved_func = |id: FuncId| FuncId::new(first_func + id.index());
        let moved_data = |id: DataId| DataId::new(first_data + id.index());
        for (_, mut data) in library.data {
            data.library = true;
            data.relocations.iter_mut().for_each(|entry| entry.target = moved_data(entry.target));
            self.data.push(data);
        }
        for (_, mut function) in library.functions {
            if function.kind != FunctionKind::Extern {
                function.kind = FunctionKind::Library;
            }
            for instr in function.instrs_mut() {
                instr.target = match instr.target {
                    Target::None => Target::None,
                    Target::Func(id) => Target::Func(moved_func(id)),
                    Target::Data(id) => Target::Data(moved_data(id)),
                };
            }
            self.functions.push(function);
        }
        for function in self.functions.values_mut() {
            let entries: Vec<_> =
                function.instrs().map(|instr| entry_for(instr, function)).collect();
            for (instr, entry) in function.instrs_mut().zip(entries) {
                if let Some(entry) = entry {
                    instr.op = Opcode::Call.into();
                    instr.target = Target::Func(moved_func(entry));
                }
            }
        }
    }
}

impl std::ops::Index<FuncId> for Module {
    type Output = Function;

    fn index(&self, id: FuncId) -> &Function {
        &self.functions[id]
    }
}

impl std::ops::Index<DataId> for Module {
    type Output = Data;

    fn index(&self, id: DataId) -> &Data {
        &self.data[id]
    }
}
