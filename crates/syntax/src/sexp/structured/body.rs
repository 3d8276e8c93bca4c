//! The instructions of the function being made, with its labels and temporaries.

use crate::sexp::tree::Tree;
use brilgpu_ir::ast::{Instr, Item};
use brilgpu_ir::{Names, Op, Opcode, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// Starts the name of every temporary, and of no variable.
pub(super) const TEMPORARY: char = '%';

/// A place in the body, by which an instruction can be finished or added later.
#[derive(Clone, Copy)]
pub(super) struct Spot(usize);

#[derive(Default)]
pub(super) struct Body {
    items: Vec<Option<Item>>,
    temporaries: usize,
    labels: Names,
    targets: FxHashSet<String>,
    /// How often each variable has been assigned so far in the text.
    assignments: FxHashMap<String, usize>,
}

/// An instruction without a destination, at the position of `at`.
pub(super) fn instr(op: impl Into<Op>, args: Vec<String>, at: &Tree) -> Instr {
    Instr { op: op.into().to_string(), args, position: at.position(), ..Instr::default() }
}

impl Body {
    pub fn finish(self) -> Vec<Item> {
        self.items.into_iter().flatten().collect()
    }

    pub fn push(&mut self, instr: Instr) -> Spot {
        self.items.push(Some(Item::Instr(instr)));
        Spot(self.items.len() - 1)
    }

    pub fn effect(&mut self, op: impl Into<Op>, args: Vec<String>, at: &Tree) {
        self.push(instr(op, args, at));
    }

    pub fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("{TEMPORARY}{}", self.temporaries)
    }

    /// Adds an instruction whose result goes to a new temporary.
    pub fn define(&mut self, instr: Instr, ty: Option<Type>) -> (String, Spot) {
        let dest = self.temporary();
        let spot =
            self.push(Instr { dest: Some(dest.clone()), ty: ty.map(Type::to_name), ..instr });
        (dest, spot)
    }

    pub fn compute(&mut self, op: Opcode, args: &[&str], ty: Type, at: &Tree) -> String {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        self.define(instr(op, args, at), Some(ty)).0
    }

    pub fn copy(&mut self, dest: &str, ty: Option<Type>, source: String, at: &Tree) -> Spot {
        self.push(copy(dest, ty, source, at))
    }

    /// Assigns to a variable. A temporary that was made just now becomes the variable itself.
    pub fn assign(&mut self, variable: &str, ty: Type, source: String, at: &Tree) {
        *self.assignments.entry(variable.to_owned()).or_default() += 1;
        match self.items.last_mut() {
            Some(Some(Item::Instr(Instr { dest: Some(dest), ty: Some(declared), .. })))
                if *dest == source && dest.starts_with(TEMPORARY) && *declared == ty.to_name() =>
            {
                variable.clone_into(dest);
            }
            _ => _ = self.copy(variable, Some(ty), source, at),
        }
    }

    pub fn times_assigned(&self, variable: &str) -> usize {
        self.assignments.get(variable).copied().unwrap_or(0)
    }

    /// Keeps room here for an instruction that may turn out to be needed.
    pub fn reserve(&mut self) -> Spot {
        self.items.push(None);
        Spot(self.items.len() - 1)
    }

    /// Copies a variable to a new temporary, at a spot that was reserved.
    pub fn snapshot(&mut self, spot: Spot, variable: String, ty: Type, at: &Tree) -> String {
        let dest = self.temporary();
        self.items[spot.0] = Some(Item::Instr(copy(&dest, Some(ty), variable, at)));
        dest
    }

    pub fn instr_at(&mut self, spot: Spot) -> &mut Instr {
        match &mut self.items[spot.0] {
            Some(Item::Instr(instr)) => instr,
            _ => unreachable!("only the spot of an instruction is kept for finishing it"),
        }
    }

    pub fn new_label(&mut self, name: &str) -> String {
        self.labels.fresh(name)
    }

    pub fn label(&mut self, name: &str, at: &Tree) {
        self.items.push(Some(Item::Label { name: name.to_owned(), position: at.position() }));
    }

    /// Places a label that only earlier code can jump to, if any does, and says whether it did.
    pub fn label_if_used(&mut self, name: &str, at: &Tree) -> bool {
        let used = self.targets.contains(name);
        if used {
            self.label(name, at);
        }
        used
    }

    /// Jumps, unless control has just left.
    pub fn jump(&mut self, label: &str, at: &Tree) {
        let has_left = matches!(self.items.last(), Some(Some(Item::Instr(last)))
            if [Opcode::Jmp, Opcode::Ret].iter().any(|code| code.info().name == last.op));
        if !has_left {
            self.transfer(instr(Opcode::Jmp, Vec::new(), at), &[label]);
        }
    }

    pub fn branch(&mut self, condition: String, labels: [&str; 2], at: &Tree) {
        self.transfer(instr(Opcode::Br, vec![condition], at), &labels);
    }

    fn transfer(&mut self, instr: Instr, labels: &[&str]) {
        let labels: Vec<String> = labels.iter().map(|&label| label.to_owned()).collect();
        self.targets.extend(labels.iter().cloned());
        self.push(Instr { labels, ..instr });
    }
}

fn copy(dest: &str, ty: Option<Type>, source: String, at: &Tree) -> Instr {
    let (dest, ty) = (Some(dest.to_owned()), ty.map(Type::to_name));
    Instr { dest, ty, ..instr(Opcode::Id, vec![source], at) }
}
