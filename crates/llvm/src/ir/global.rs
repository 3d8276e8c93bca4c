//! Symbols and how they link; global variables and aliases.

use std::fmt::{self, Display, Formatter};

use super::text::{each, in_space, keywords, when};
use super::{Attachment, Name, Type, Value, ValueKind};

/// What functions, globals and aliases have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: Name,
    pub linkage: Linkage,
    pub visibility: Option<Visibility>,
    /// Whether the symbol resolves within the object that uses it.
    pub dso_local: bool,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub address_space: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub symbol: Symbol,
    pub ty: Type,
    /// Without one, the global is only declared.
    pub initializer: Option<Value>,
    pub constant: bool,
    pub externally_initialized: bool,
    pub thread_local: Option<ThreadLocal>,
    pub section: Option<Name>,
    pub comdat: Option<Name>,
    pub align: Option<u64>,
    pub attachments: Vec<Attachment>,
}

/// A second name for `target`, or for the function that `target` returns at load time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    pub symbol: Symbol,
    pub kind: AliasKind,
    pub ty: Type,
    pub target: Value,
}

/// A group of symbols that a linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: Name,
    pub selection: ComdatSelection,
}

keywords! {
    pub enum Linkage {
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }
}

keywords! {
    pub enum Visibility {
        Hidden = "hidden",
        Protected = "protected",
    }
}

keywords! {
    /// Where a symbol's address does not matter, only its contents.
    pub enum UnnamedAddr {
        Everywhere = "unnamed_addr",
        InThisModule = "local_unnamed_addr",
    }
}

keywords! {
    pub enum ThreadLocal {
        GeneralDynamic = "thread_local",
        LocalDynamic = "thread_local(localdynamic)",
        InitialExec = "thread_local(initialexec)",
        LocalExec = "thread_local(localexec)",
    }
}

keywords! {
    pub enum AliasKind {
        Alias = "alias",
        IFunc = "ifunc",
    }
}

keywords! {
    pub enum ComdatSelection {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

impl Symbol {
    /// An external symbol in the default address space.
    pub fn new(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            linkage: Linkage::External,
            visibility: None,
            dso_local: false,
            unnamed_addr: None,
            address_space: 0,
        }
    }

    pub fn address(&self) -> Value {
        Value { ty: Type::Pointer(self.address_space), kind: ValueKind::Symbol(self.name.clone()) }
    }

    /// The linkage and visibility, each after a space.
    pub(super) fn linking(&self) -> impl Display {
        // On a variable the word `external` means that no initialiser follows.
        let linkage = (self.linkage != Linkage::External).then_some(self.linkage);
        fmt::from_fn(move |f| {
            let local = when(self.dso_local, " dso_local");
            write!(f, "{}{local}{}", each(" ", linkage), each(" ", self.visibility))
        })
    }
}

impl Global {
    /// A writable variable that starts as `initializer`.
    pub fn new(name: impl Into<Name>, initializer: Value) -> Self {
        let declaration = Self::declaration(name, initializer.ty.clone());
        Self { initializer: Some(initializer), ..declaration }
    }

    /// A variable that is defined elsewhere.
    pub fn declaration(name: impl Into<Name>, ty: Type) -> Self {
        Self {
            symbol: Symbol::new(name),
            ty,
            initializer: None,
            constant: false,
            externally_initialized: false,
            thread_local: None,
            section: None,
            comdat: None,
            align: None,
            attachments: Vec::new(),
        }
    }
}

impl Display for Global {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let symbol = &self.symbol;
        let external = self.initializer.is_none() && symbol.linkage == Linkage::External;
        write!(
            f,
            "{} ={}{}",
            symbol.name.as_symbol(),
            when(external, " external"),
            symbol.linking()
        )?;
        write!(f, "{}{}", each(" ", self.thread_local), each(" ", symbol.unnamed_addr))?;
        in_space(symbol.address_space).fmt(f)?;
        f.write_str(when(self.externally_initialized, " externally_initialized"))?;
        write!(f, " {} {}", if self.constant { "constant" } else { "global" }, self.ty)?;
        if let Some(initializer) = &self.initializer {
            write!(f, " {}", initializer.bare())?;
        }
        each(", section ", &self.section).fmt(f)?;
        if let Some(comdat) = &self.comdat {
            write!(f, ", comdat(${comdat})")?;
        }
        write!(f, "{}{}", each(", align ", self.align), each(", ", &self.attachments))
    }
}

impl Display for Alias {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { symbol, kind, ty, target } = self;
        write!(
            f,
            "{} ={}{}",
            symbol.name.as_symbol(),
            symbol.linking(),
            each(" ", symbol.unnamed_addr)
        )?;
        match target.kind {
            // Here alone, LLVM takes an expression's type from the expression.
            ValueKind::Expr(_) => write!(f, " {kind} {ty}, {}", target.bare()),
            _ => write!(f, " {kind} {ty}, {target}"),
        }
    }
}

impl Display for Comdat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "${} = comdat {}", self.name, self.selection)
    }
}
