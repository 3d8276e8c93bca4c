//! Basic blocks, and how control leaves them.

use super::{Block, Value};

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge if true.
    Branch(Value, [Edge; 2]),
    /// Only a region between barriers has a result.
    Return(Option<Value>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub args: Vec<Value>,
}

impl Default for Exit {
    fn default() -> Self {
        Self::Return(None)
    }
}

impl From<Block> for Edge {
    fn from(to: Block) -> Self {
        Self { to, args: Vec::new() }
    }
}

impl Exit {
    pub fn jump(to: Block) -> Self {
        Self::Jump(to.into())
    }

    pub fn branch(condition: Value, yes: Block, no: Block) -> Self {
        Self::Branch(condition, [yes.into(), no.into()])
    }

    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    fn parts_mut(&mut self) -> (Option<&mut Value>, &mut [Edge]) {
        match self {
            Self::Jump(edge) => (None, std::slice::from_mut(edge)),
            Self::Branch(condition, edges) => (Some(condition), edges),
            Self::Return(result) => (result.as_mut(), &mut []),
        }
    }

    /// The condition of a branch, or the result of a return.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Jump(_) => None,
            Self::Branch(condition, _) => Some(condition),
            Self::Return(result) => result,
        }
    }

    pub fn result(&self) -> Option<Value> {
        self.operand().filter(|_| matches!(self, Self::Return(_)))
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operand().into_iter().chain(self.edges().iter().flat_map(|edge| edge.args.clone()))
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (operand, edges) = self.parts_mut();
        operand.into_iter().chain(edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}
