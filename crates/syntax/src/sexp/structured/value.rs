//! The value of an expression, from when it is computed until it is used.
//!
//! Two things are left open in between. A value may have no type yet: its instructions are then
//! written without one, and are finished when a use decides it. And a variable may be assigned by
//! a later operand: only then is it copied, at the spot where it was read.

use super::body::{Body, Spot, instr};
use crate::sexp::Parsed;
use crate::sexp::operator::as_float;
use crate::sexp::tree::Tree;
use brilgpu_ir::ast::{Instr, Literal};
use brilgpu_ir::eval::{from_f64, to_f64};
use brilgpu_ir::opcode::Class;
use brilgpu_ir::{Diagnostic, Opcode, Type};
use std::rc::Rc;

/// The `int` temporaries that hold an array's dimensions, where it has several.
pub(super) type Shape = Option<Rc<[String]>>;

pub(super) struct Value<'a> {
    pub state: State<'a>,
    pub at: &'a Tree<'a>,
}

pub(super) enum State<'a> {
    /// No instruction has been written for it yet.
    Number(Literal),
    Untyped(String, Vec<Untyped<'a>>),
    Typed(Typed),
}

pub(super) struct Typed {
    pub name: String,
    pub ty: Type,
    pub shape: Shape,
    /// For a variable: where it was read, and how often it had been assigned by then.
    pub read: Option<(Spot, usize)>,
}

/// An instruction that waits for its result's type.
pub(super) struct Untyped<'a> {
    pub spot: Spot,
    pub class: Class,
    /// Its opcode if the type is a float, where that differs.
    pub float_opcode: Option<Opcode>,
    /// Whether `int` or `float` may be assumed when no use decides.
    pub has_default: bool,
    pub at: &'a Tree<'a>,
}

impl<'a> Untyped<'a> {
    pub fn new(spot: Spot, class: Class, at: &'a Tree<'a>) -> Self {
        Self { spot, class, float_opcode: None, has_default: true, at }
    }
}

impl<'a> Value<'a> {
    pub fn typed(name: String, ty: Type, at: &'a Tree<'a>) -> Self {
        Self::shaped(name, ty, None, at)
    }

    pub fn shaped(name: String, ty: Type, shape: Shape, at: &'a Tree<'a>) -> Self {
        Self { state: State::Typed(Typed { name, ty, shape, read: None }), at }
    }

    pub fn untyped(name: String, waiting: Vec<Untyped<'a>>, at: &'a Tree<'a>) -> Self {
        Self { state: State::Untyped(name, waiting), at }
    }

    pub fn number(literal: Literal, at: &'a Tree<'a>) -> Self {
        Self { state: State::Number(literal), at }
    }

    pub fn ty(&self) -> Option<Type> {
        match &self.state {
            State::Typed(typed) => Some(typed.ty),
            _ => None,
        }
    }

    pub fn shape(&self) -> Shape {
        match &self.state {
            State::Typed(typed) => typed.shape.clone(),
            _ => None,
        }
    }

    /// Its type, or the one that it takes when nothing decides.
    pub fn natural_type(&self) -> Parsed<Type> {
        match &self.state {
            State::Number(Literal::Float(_)) => Ok(Type::FLOAT),
            State::Number(_) => Ok(Type::INT),
            State::Untyped(_, waiting) => default_type(waiting),
            State::Typed(typed) => Ok(typed.ty),
        }
    }
}

pub(super) fn default_type(waiting: &[Untyped]) -> Parsed<Type> {
    if let Some(Untyped { at, .. }) = waiting.iter().find(|each| !each.has_default) {
        let op = at.form().map_or("", |(head, _)| head);
        return Err(at
            .error(format!("nothing says what type this `{op}` gives"))
            .note(format!("state it first: `({op} TYPE ...)`")));
    }
    let all_allow_int = waiting.iter().all(|each| each.class.contains(Type::INT));
    Ok(if all_allow_int { Type::INT } else { Type::FLOAT })
}

pub(super) fn mismatch(wanted: impl std::fmt::Display, found: Type, at: &Tree) -> Diagnostic {
    at.error(format!("expected {wanted}, but this has type `{found}`"))
}

/// Refuses a value of type `found` where a `wanted` is needed.
pub(super) fn expect_type(wanted: Type, found: Type, at: &Tree) -> Parsed<()> {
    if wanted.accepts(found) {
        return Ok(());
    }
    let error = mismatch(format_args!("`{wanted}`"), found, at);
    if Class::NUMBER.contains(wanted) && Class::NUMBER.contains(found) {
        return Err(error.note(format!("nothing converts by itself: write `({wanted} ...)`")));
    }
    Err(error)
}

impl Body {
    pub fn literal<'a>(&mut self, literal: Literal, at: &'a Tree<'a>) -> Value<'a> {
        let ty = match literal {
            Literal::Int(_) | Literal::Float(_) => return Value::number(literal, at),
            Literal::Bool(_) => Type::BOOL,
            Literal::Char(_) => Type::CHAR,
        };
        Value::typed(self.constant(literal, ty, at), ty, at)
    }

    pub fn constant(&mut self, literal: Literal, ty: Type, at: &Tree) -> String {
        self.define(constant(literal, at), Some(ty)).0
    }

    /// Uses a value as it is. If it has no type yet, its instructions join `waiting`.
    pub fn take<'a>(&mut self, value: Value<'a>, waiting: &mut Vec<Untyped<'a>>) -> String {
        match value.state {
            State::Number(literal) => self.write_number(literal, value.at, waiting),
            State::Untyped(name, own) => {
                waiting.extend(own);
                name
            }
            State::Typed(Typed { name, ty, read, .. }) => match read {
                Some((spot, seen)) if seen != self.times_assigned(&name) => {
                    self.snapshot(spot, name, ty, value.at)
                }
                _ => name,
            },
        }
    }

    /// Uses a value where a `wanted` is needed.
    pub fn pass(&mut self, value: Value, wanted: Type) -> Parsed<String> {
        if let Some(found) = value.ty() {
            expect_type(wanted, found, value.at)?;
        }
        let mut waiting = Vec::new();
        let name = self.take(value, &mut waiting);
        self.settle(&waiting, wanted)?;
        Ok(name)
    }

    /// Uses a value where any type will do.
    pub fn pass_any(&mut self, value: Value) -> Parsed<(String, Type)> {
        let ty = value.natural_type()?;
        Ok((self.pass(value, ty)?, ty))
    }

    /// Uses a value where an integer of any width is needed.
    pub fn pass_index(&mut self, value: Value) -> Parsed<String> {
        match value.ty() {
            Some(ty) if !ty.is_int() && ty != Type::ANY => Err(mismatch(Class::INT, ty, value.at)),
            ty => self.pass(value, ty.unwrap_or(Type::INT)),
        }
    }

    /// Uses a value where a pointer is needed, and gives its type too.
    pub fn pass_pointer(&mut self, value: Value) -> Parsed<(String, Type)> {
        let at = value.at;
        let (name, ty) = self.pass_any(value)?;
        if ty.is_pointer() { Ok((name, ty)) } else { Err(mismatch(Class::POINTER, ty, at)) }
    }

    /// Like [`Self::pass`], for a value that must outlast later assignments.
    pub fn keep(&mut self, value: Value, wanted: Type) -> Parsed<String> {
        let (at, is_variable) =
            (value.at, matches!(value.state, State::Typed(Typed { read: Some(_), .. })));
        let name = self.pass(value, wanted)?;
        Ok(if is_variable { self.compute(Opcode::Id, &[&name], wanted, at) } else { name })
    }

    /// Gives waiting instructions their type.
    pub fn settle(&mut self, waiting: &[Untyped], ty: Type) -> Parsed<()> {
        let ty = if ty == Type::ANY { default_type(waiting)? } else { ty };
        for Untyped { spot, class, float_opcode, at, .. } in waiting {
            let instr = self.instr_at(*spot);
            if !class.contains(ty) {
                let found = if instr.value.is_some() && *class == Class::NUMBER {
                    "a number".to_owned()
                } else {
                    class.to_string()
                };
                return Err(at.error(format!("expected `{ty}`, but this is {found}")));
            }
            if instr.value.is_some_and(|literal| !fits(literal, ty)) {
                return Err(at.error(format!("this number does not fit in `{ty}`")));
            }
            if let Some(opcode) = float_opcode.filter(|_| ty.is_float()) {
                opcode.info().name.clone_into(&mut instr.op);
            }
            instr.ty = Some(ty.to_name());
        }
        Ok(())
    }

    fn write_number<'a>(
        &mut self,
        literal: Literal,
        at: &'a Tree<'a>,
        waiting: &mut Vec<Untyped<'a>>,
    ) -> String {
        let (class, instr) = match literal {
            Literal::Float(float) => (
                Class::FLOAT,
                match float {
                    f64::INFINITY => instr(Opcode::Finf, Vec::new(), at),
                    f64::NEG_INFINITY => {
                        let magnitude = self.write_number(Literal::Float(-float), at, waiting);
                        instr(Opcode::Fneg, vec![magnitude], at)
                    }
                    _ if float.is_nan() => instr(Opcode::Fnan, Vec::new(), at),
                    _ => constant(literal, at),
                },
            ),
            _ => (Class::NUMBER, constant(literal, at)),
        };
        let (name, spot) = self.define(instr, None);
        waiting.push(Untyped::new(spot, class, at));
        name
    }
}

fn constant(literal: Literal, at: &Tree) -> Instr {
    Instr { value: Some(literal), ..instr(Opcode::Const, Vec::new(), at) }
}

/// An integer may be written signed or unsigned. A float may be rounded, but not to infinity.
fn fits(number: Literal, ty: Type) -> bool {
    match number {
        Literal::Int(integer) if ty.is_int() => {
            (-1 << (ty.bits() - 1)..1 << ty.bits()).contains(&integer)
        }
        _ => {
            as_float(number).is_some_and(|x| to_f64(ty.repr(), from_f64(ty.repr(), x)).is_finite())
        }
    }
}
