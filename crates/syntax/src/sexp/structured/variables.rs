//! Variables: `let`, `set!` and the updates such as `+=`.

use super::body::TEMPORARY;
use super::value::{Shape, State, Typed, Value};
use super::{Elaborator, Gives, Want};
use crate::sexp::Parsed;
use crate::sexp::header::known_type;
use crate::sexp::operator::Operator;
use crate::sexp::tree::Tree;
use brilgpu_ir::{Diagnostic, Names, Opcode, Type};
use rustc_hash::FxHashMap;

#[derive(Clone)]
struct Variable {
    /// Its name in Bril, which has no scopes.
    name: String,
    ty: Type,
    shape: Shape,
}

#[derive(Default)]
pub(super) struct Variables {
    /// For each name, its bindings with the innermost last. A faulty one keeps its error, so
    /// that its uses raise no other.
    bindings: FxHashMap<String, Vec<Parsed<Variable>>>,
    names: Names,
}

impl Variables {
    /// Binds a name, and gives the Bril variable that stands for it.
    pub fn declare(&mut self, written: &str, ty: Type, shape: Shape) -> String {
        let name = self.names.fresh(written.trim_start_matches(TEMPORARY));
        self.bind(written, Ok(Variable { name: name.clone(), ty, shape }));
        name
    }

    /// Binds a name whose declaration had this error.
    pub fn declare_faulty(&mut self, written: &str, error: Diagnostic) {
        self.bind(written, Err(error));
    }

    fn bind(&mut self, written: &str, variable: Parsed<Variable>) {
        self.bindings.entry(written.to_owned()).or_default().push(variable);
    }

    pub fn unbind(&mut self, written: &str) {
        self.bindings.get_mut(written).and_then(Vec::pop);
    }

    pub fn is_bound(&self, written: &str) -> bool {
        self.bindings.get(written).is_some_and(|bindings| !bindings.is_empty())
    }

    fn get(&self, written: &str, at: &Tree) -> Parsed<Variable> {
        let innermost = self.bindings.get(written).and_then(|bindings| bindings.last());
        innermost.cloned().ok_or_else(|| at.error(format!("`{written}` is not a variable")))?
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn read(&mut self, written: &str, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let Variable { name, ty, shape } = self.variables.get(written, at)?;
        let read = Some((self.body.reserve(), self.body.times_assigned(&name)));
        Ok(Value { state: State::Typed(Typed { name, ty, shape, read }), at })
    }

    /// `(let ((NAME [TYPE] VALUE)...) BODY...)`
    pub(super) fn bind(&mut self, tree: &'a Tree<'a>, want: Want) -> Parsed<Gives<'a>> {
        let shape = || tree.malformed("(let ((NAME [TYPE] VALUE)...) BODY...)");
        let (bindings, body) = tree.operands().split_first().ok_or_else(shape)?;
        let bindings =
            bindings.list().ok_or_else(shape)?.iter().map(|binding| match binding.form() {
                Some((name, [value])) => Ok((binding, name, None, value)),
                Some((name, [ty, value])) => Ok((binding, name, Some(ty), value)),
                _ => Err(binding.expected("`(NAME VALUE)` or `(NAME TYPE VALUE)`")),
            });
        let bindings: Vec<_> = bindings.collect::<Parsed<_>>()?;
        for &(binding, name, ty, value) in &bindings {
            let outcome = self.initialise(name, ty, value, binding);
            if let Err(error) = self.noted(outcome) {
                self.variables.declare_faulty(name, error);
            }
        }
        let gives = self.sequence(body, want);
        bindings.iter().for_each(|(_, name, ..)| self.variables.unbind(name));
        gives
    }

    fn initialise(
        &mut self,
        name: &str,
        stated: Option<&Tree>,
        value: &'a Tree<'a>,
        at: &Tree,
    ) -> Parsed<()> {
        let value = self.value(value)?;
        let ty = stated.map_or_else(|| value.natural_type(), known_type)?;
        let shape = value.shape();
        let source = self.body.pass(value, ty)?;
        let variable = self.variables.declare(name, ty, shape);
        self.body.assign(&variable, ty, source, at);
        Ok(())
    }

    /// `(set! PLACE VALUE)`, or with an operator `(+= PLACE VALUE)`.
    pub(super) fn assign(
        &mut self,
        operator: Option<Operator>,
        tree: &'a Tree<'a>,
    ) -> Parsed<Gives<'a>> {
        let [place, operand] = tree.operands() else {
            let head = tree.form().map_or("", |(head, _)| head);
            return Err(tree.malformed(&format!("({head} PLACE VALUE)")));
        };
        if let Some(written) = place.symbol() {
            let Variable { name, ty, .. } = self.variables.get(written, place)?;
            let old = operator.map(|_| self.read(written, place)).transpose()?;
            let new = self.updated(operator.zip(old), operand, tree)?;
            let source = self.body.pass(new, ty)?;
            self.body.assign(&name, ty, source, tree);
        } else if self.is_element(place) {
            let (pointer, ty) = self.writable_element(place)?;
            let old = operator.map(|_| self.load(&pointer, ty, place));
            let new = self.updated(operator.zip(old), operand, tree)?;
            let source = self.body.pass(new, ty)?;
            self.body.effect(Opcode::Store, vec![pointer, source], tree);
        } else {
            return Err(place.expected("a variable or `(at POINTER INDEX...)`"));
        }
        Ok(Gives::Nothing)
    }

    fn updated(
        &mut self,
        update: Option<(Operator, Value<'a>)>,
        operand: &'a Tree<'a>,
        at: &'a Tree<'a>,
    ) -> Parsed<Value<'a>> {
        let operand = self.value(operand)?;
        match update {
            Some((operator, old)) => self.binary(operator, old, operand, at),
            None => Ok(operand),
        }
    }
}
