//! Metadata: nodes that a module numbers, and their attachment to instructions and symbols.

use std::fmt::{self, Display, Formatter};

use super::text::{commas, metadata_name, when};
use super::{Name, Value};

/// A node of the [`Module`](super::Module) that returned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// LLVM merges nodes with equal operands unless they are distinct.
    pub distinct: bool,
    pub operands: Vec<Metadata>,
}

/// An operand of a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    String(Name),
    Value(Value),
    Node(NodeId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub kind: MetadataKind,
    pub node: NodeId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataKind {
    Debug,
    Tbaa,
    TbaaStruct,
    AliasScope,
    NoAlias,
    NoAliasAddrSpace,
    AccessGroup,
    Loop,
    Prof,
    Unpredictable,
    Range,
    NonNull,
    NoUndef,
    Align,
    Dereferenceable,
    InvariantLoad,
    NonTemporal,
    FpMath,
    Mmra,
    /// Any other kind, such as a target's own.
    Other(Name),
}

impl MetadataKind {
    pub fn name(&self) -> &str {
        match self {
            Self::Debug => "dbg",
            Self::Tbaa => "tbaa",
            Self::TbaaStruct => "tbaa.struct",
            Self::AliasScope => "alias.scope",
            Self::NoAlias => "noalias",
            Self::NoAliasAddrSpace => "noalias.addrspace",
            Self::AccessGroup => "llvm.access.group",
            Self::Loop => "llvm.loop",
            Self::Prof => "prof",
            Self::Unpredictable => "unpredictable",
            Self::Range => "range",
            Self::NonNull => "nonnull",
            Self::NoUndef => "noundef",
            Self::Align => "align",
            Self::Dereferenceable => "dereferenceable",
            Self::InvariantLoad => "invariant.load",
            Self::NonTemporal => "nontemporal",
            Self::FpMath => "fpmath",
            Self::Mmra => "mmra",
            Self::Other(name) => name.as_str(),
        }
    }
}

impl From<&str> for Metadata {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<Value> for Metadata {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<NodeId> for Metadata {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

impl Display for NodeId {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "!{}", self.0)
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}!{{{}}}", when(self.distinct, "distinct "), commas(&self.operands))
    }
}

impl Display for Metadata {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::String(text) => write!(f, "!{text}"),
            Self::Value(value) => value.fmt(f),
            Self::Node(node) => node.fmt(f),
        }
    }
}

impl Display for Attachment {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {}", metadata_name(self.kind.name()), self.node)
    }
}
