//! `each`: one definition for several types, opcodes or other words.
//!
//! ```lisp
//! (each T (f32 float) (function square.T ((x T)) -> T (* x x)))
//! ```
//!
//! A definition is only paired with its [`Words`] here, and copied when it is needed, so that a
//! large library costs little to open.

use super::parse::too_deep;
use super::tree::{Kind, Tree};
use super::{MAX_NESTING, Parsed};
use brilgpu_ir::ast::Literal;
use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

const MAX_PLACEHOLDERS: usize = 32;

/// How much copying is still allowed, in atoms, lists and characters.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    const WHOLE: usize = 1 << 22;

    pub fn new() -> Self {
        Self(Cell::new(Self::WHOLE))
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub fn spend(&self, amount: usize, on: &Tree) -> Parsed<()> {
        self.0.update(|left| left.saturating_sub(amount));
        if self.is_spent() {
            return Err(on.error(format!("`each` may copy at most {} characters", Self::WHOLE)));
        }
        Ok(())
    }
}

/// What each placeholder in scope stands for, innermost last.
#[derive(Clone, Default)]
pub(super) struct Words<'a>(Rc<[(&'a str, Rc<Tree<'a>>)]>);

impl<'a> Words<'a> {
    /// The words of every row of an `each` form, and the definitions that it holds.
    pub fn rows(&self, each: &'a Tree<'a>, budget: &Budget) -> Parsed<(Vec<Self>, &'a [Tree<'a>])> {
        let shape = || each.malformed("(each PLACEHOLDER (WORD...) DEFINITION...)");
        let [header, rows, body @ ..] = each.operands() else { return Err(shape()) };
        let placeholders = header.list().unwrap_or(std::slice::from_ref(header));
        let placeholders: Vec<_> = placeholders.iter().map(Tree::name).collect::<Parsed<_>>()?;
        if self.0.len() + placeholders.len() > MAX_PLACEHOLDERS {
            return Err(
                header.error(format!("at most {MAX_PLACEHOLDERS} placeholders may be in use"))
            );
        }
        let Kind::List(rows) = self.copy(rows, 0, budget)?.kind else { return Err(shape()) };
        let bind = |row: Tree<'a>| {
            let words = match row.kind {
                _ if header.list().is_none() => vec![row],
                Kind::List(words) if words.len() == placeholders.len() => words,
                _ => return Err(row.expected("a list with a word for each placeholder")),
            };
            let own = placeholders.iter().copied().zip(words.into_iter().map(Rc::new));
            Ok(Self(self.0.iter().cloned().chain(own).collect()))
        };
        Ok((rows.into_iter().map(bind).collect::<Parsed<_>>()?, body))
    }

    /// The tree with every placeholder replaced.
    pub fn apply(&self, tree: &'a Tree<'a>, budget: &Budget) -> Parsed<Cow<'a, Tree<'a>>> {
        if self.0.is_empty() {
            return Ok(Cow::Borrowed(tree));
        }
        self.copy(tree, 0, budget).map(Cow::Owned)
    }

    /// Like [`Self::apply`], for a tree that is not kept.
    pub fn apply_once(&self, tree: Tree<'a>, budget: &Budget) -> Parsed<Tree<'a>> {
        if self.0.is_empty() { Ok(tree) } else { self.copy(&tree, 0, budget) }
    }

    fn word(&self, placeholder: &str) -> Option<&Tree<'a>> {
        self.0.iter().rfind(|(name, _)| *name == placeholder).map(|(_, word)| &**word)
    }

    fn copy(&self, tree: &Tree<'a>, depth: usize, budget: &Budget) -> Parsed<Tree<'a>> {
        budget.spend(1, tree)?;
        let kind = match &tree.kind {
            Kind::List(_) if depth == MAX_NESTING => return Err(tree.error(too_deep())),
            Kind::List(elements) => {
                let copies = elements.iter().map(|element| self.copy(element, depth + 1, budget));
                Kind::List(copies.collect::<Parsed<_>>()?)
            }
            Kind::Symbol(name) => match self.word(name) {
                Some(word) if word.list().is_some() => {
                    return Self::default().copy(word, depth, budget);
                }
                // An atom takes the placeholder's position, which says more in an error.
                Some(word) => Self::default().copy(word, depth, budget)?.kind,
                None => Kind::Symbol(self.spliced(name, tree, budget)?),
            },
            Kind::Func(name) => Kind::Func(self.spliced(name, tree, budget)?),
            Kind::Label(name) => Kind::Label(self.spliced(name, tree, budget)?),
            Kind::Text(text) => budget.spend(text.len(), tree).map(|()| tree.kind.clone())?,
            Kind::Literal(_) | Kind::Skipped => tree.kind.clone(),
        };
        Ok(Tree { kind, ..*tree })
    }

    /// Replaces the placeholders among the dot-separated parts of a name.
    fn spliced(&self, name: &Cow<'a, str>, at: &Tree, budget: &Budget) -> Parsed<Cow<'a, str>> {
        budget.spend(name.len(), at)?;
        if !name.contains('.') && self.word(name).is_none() {
            return Ok(name.clone());
        }
        let mut spliced = String::with_capacity(2 * name.len());
        for part in name.split(['.']) {
            let text: Cow<str> = match self.word(part).map(|word| &word.kind) {
                None => part.into(),
                Some(Kind::Symbol(word)) => word.as_ref().into(),
                Some(Kind::Literal(Literal::Int(number))) => number.to_string().into(),
                Some(_) => {
                    return Err(at.error(format!(
                        "`{part}` is part of a name here, so it must stand for a name or an integer"
                    )));
                }
            };
            budget.spend(text.len(), at)?;
            spliced += &text;
            spliced.push('.');
        }
        spliced.pop();
        Ok(spliced.into())
    }
}
