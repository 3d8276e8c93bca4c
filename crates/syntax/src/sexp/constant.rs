//! Named constants. Each is a literal, and so has no type until it is used.

use super::Parsed;
use super::operator::{Operator, negated};
use super::tree::{Kind, Tree};
use brilgpu_ir::ast::Literal;
use rustc_hash::FxHashMap;

/// A faulty constant keeps its error, so that its uses raise no other.
#[derive(Default)]
pub(super) struct Constants(FxHashMap<String, Parsed<Literal>>);

impl Constants {
    pub fn define(&mut self, definition: &Tree) -> Parsed<()> {
        let [name, value] = definition.operands() else {
            return Err(definition.malformed("(constant NAME VALUE)"));
        };
        let (value, text) = (self.evaluate(value), name.name()?);
        if self.0.insert(text.to_owned(), value.clone()).is_some() {
            return Err(name.error(format!("the constant `{text}` is defined twice")));
        }
        value.map(drop)
    }

    pub fn get(&self, name: &str) -> Option<Parsed<Literal>> {
        self.0.get(name).cloned()
    }

    pub fn evaluate(&self, tree: &Tree) -> Parsed<Literal> {
        let refusal = || tree.expected("a literal, an earlier constant or arithmetic on those");
        let operator = match &tree.kind {
            Kind::Literal(literal) => return Ok(*literal),
            Kind::Symbol(name) => return self.get(name).ok_or_else(refusal)?,
            _ => tree.form().and_then(|(head, _)| Operator::named(head)),
        };
        let operator = operator.filter(|operator| !operator.compares()).ok_or_else(refusal)?;
        let located = |message| tree.error(message);
        let operands = tree.operands();
        operator.admit(operands.len()).map_err(located)?;
        let first = self.evaluate(&operands[0])?;
        if operands.len() == 1 {
            return negated(first).map_err(located);
        }
        let step = |left, right| operator.fold(left, self.evaluate(right)?).map_err(located);
        operands[1..].iter().try_fold(first, step)
    }
}
