//! The module: everything that LLVM compiles at once.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use super::text::{commas, metadata_name};
use super::{Alias, Callee, Comdat, Function, Global, Metadata, Name, Node, NodeId, Type, Value};

/// Its parts print in the order in which they were added, so equal input gives equal text.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source_filename: Option<Name>,
    /// Compiling replaces the triple and the data layout with the target machine's.
    pub triple: Option<Name>,
    pub data_layout: Option<Name>,
    /// Lines of assembly outside any function.
    pub assembly: Vec<Name>,
    pub comdats: Vec<Comdat>,
    pub aliases: Vec<Alias>,
    named_types: Vec<Type>,
    globals: Vec<Global>,
    functions: Vec<Function>,
    function_positions: HashMap<Name, usize>,
    /// As they print.
    nodes: Vec<String>,
    named_metadata: Vec<(Name, Vec<NodeId>)>,
}

impl Module {
    pub fn new() -> Self {
        Self::default()
    }

    /// For 64-bit SPIR, in which a vector is aligned to its size.
    pub fn for_spir() -> Self {
        let layout =
            "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
        let triple = Some("spir64-unknown-unknown".into());
        Self { triple, data_layout: Some(layout.into()), ..Self::default() }
    }

    /// Defines a named struct or an opaque type, and returns it.
    pub fn define_type(&mut self, ty: impl Into<Type>) -> Type {
        let ty = ty.into();
        let named = match &ty {
            Type::Struct(structure) => structure.name.is_some(),
            other => matches!(other, Type::Opaque(_)),
        };
        assert!(named, "{ty} has no name to define");
        self.named_types.push(ty.clone());
        ty
    }

    /// Adds a global variable and returns its address.
    pub fn add_global(&mut self, global: Global) -> Value {
        let address = global.symbol.address();
        self.globals.push(global);
        address
    }

    /// Adds a function. A name may be declared any number of times, before or after its one
    /// definition, and prints once.
    ///
    /// # Panics
    ///
    /// If the name is defined twice, or was added before with another type or convention.
    pub fn add_function(&mut self, function: Function) -> Callee {
        let callee = function.callee();
        let name = &function.symbol.name;
        let Some(&position) = self.function_positions.get(name) else {
            self.function_positions.insert(name.clone(), self.functions.len());
            self.functions.push(function);
            return callee;
        };
        let earlier = &mut self.functions[position];
        assert_eq!(earlier.callee(), callee, "@{name} has two signatures");
        if !function.blocks.is_empty() {
            assert!(earlier.blocks.is_empty(), "@{name} is defined twice");
            *earlier = function;
        }
        callee
    }

    pub fn globals(&self) -> &[Global] {
        &self.globals
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.add_special_node(node.to_string())
    }

    pub(super) fn add_special_node(&mut self, text: String) -> NodeId {
        self.nodes.push(text);
        NodeId(self.nodes.len() - 1)
    }

    /// Adds the node `!{operands}`.
    pub fn node(&mut self, operands: impl IntoIterator<Item = Metadata>) -> NodeId {
        self.add_node(Node { distinct: false, operands: operands.into_iter().collect() })
    }

    /// Adds a distinct node whose first operand is itself, as loops, alias scopes and their
    /// domains must be.
    pub fn self_node(&mut self, rest: impl IntoIterator<Item = Metadata>) -> NodeId {
        let itself = Metadata::Node(NodeId(self.nodes.len()));
        self.add_node(Node { distinct: true, operands: [itself].into_iter().chain(rest).collect() })
    }

    pub fn has_named_metadata(&self, name: impl Into<Name>) -> bool {
        let name = name.into();
        self.named_metadata.iter().any(|(listed, _)| *listed == name)
    }

    /// Appends to the list `!name`.
    pub fn add_named_metadata(
        &mut self,
        name: impl Into<Name>,
        nodes: impl IntoIterator<Item = NodeId>,
    ) {
        // LLVM joins lists of the same name.
        self.named_metadata.push((name.into(), nodes.into_iter().collect()));
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_lines(f, "source_filename = ", &self.source_filename)?;
        write_lines(f, "target datalayout = ", &self.data_layout)?;
        write_lines(f, "target triple = ", &self.triple)?;
        write_lines(f, "module asm ", &self.assembly)?;
        for ty in &self.named_types {
            match ty {
                Type::Struct(structure) => writeln!(f, "{ty} = type {}", structure.body())?,
                _ => writeln!(f, "{ty} = type opaque")?,
            }
        }
        write_lines(f, "", &self.comdats)?;
        write_lines(f, "", &self.globals)?;
        write_lines(f, "", &self.aliases)?;
        write_lines(f, "\n", &self.functions)?;
        for (name, nodes) in &self.named_metadata {
            writeln!(f, "{} = !{{{}}}", metadata_name(name.as_str()), commas(nodes))?;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            writeln!(f, "{} = {node}", NodeId(index))?;
        }
        Ok(())
    }
}

fn write_lines(
    f: &mut Formatter,
    prefix: &str,
    items: impl IntoIterator<Item: Display>,
) -> fmt::Result {
    items.into_iter().try_for_each(|item| writeln!(f, "{prefix}{item}"))
}
