//! Arrays: making them, giving them dimensions, and reaching their elements.
//!
//! Dimensions belong to the value and to the variable that it is bound to. They are not part of
//! its type, and leave no trace in Bril but the index arithmetic.

use super::body::instr;
use super::value::{Shape, Value, mismatch};
use super::{Elaborator, expect_count};
use crate::sexp::Parsed;
use crate::sexp::definitions::Global;
use crate::sexp::header::known_type;
use crate::sexp::tree::Tree;
use brilgpu_ir::opcode::Class;
use brilgpu_ir::{Op, Opcode, Space, Type};

const MAX_DIMENSIONS: usize = 8;

pub(super) fn admit_dimensions(count: usize, at: &Tree) -> Parsed<()> {
    if count > MAX_DIMENSIONS {
        return Err(at.error(format!("an array has at most {MAX_DIMENSIONS} dimensions")));
    }
    Ok(())
}

impl<'a> Elaborator<'a> {
    /// `(alloc TYPE SIZE...)` and its kin, and `(shared.dynamic TYPE)`.
    pub(super) fn allocation(&mut self, op: Op, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let signature = op.signature();
        let sized = !signature.operands.is_empty();
        let (element, sizes) = match at.operands() {
            [element, sizes @ ..] if sizes.is_empty() != sized => (known_type(element)?, sizes),
            _ if sized => return Err(at.malformed(&format!("({op} TYPE SIZE...)"))),
            _ => return Err(at.malformed(&format!("({op} TYPE)"))),
        };
        let ty = signature.bind(&[], Some(element.pointer(Space::Generic))).result;
        let ty = ty.ok_or_else(|| at.error(format!("`{op}` cannot hold `{element}`")))?;
        let mut sizes = self.values(sizes)?;
        let (count, shape) = if sizes.len() > 1 {
            let shape = self.dimensions(sizes, at)?;
            let multiply = |product: String, size: String| {
                self.body.compute(Opcode::Mul, &[&product, &size], Type::INT, at)
            };
            (shape.as_deref().unwrap_or_default().iter().cloned().reduce(multiply), shape)
        } else {
            (sizes.pop().map(|size| self.body.pass_index(size)).transpose()?, None)
        };
        let (name, _) = self.body.define(instr(op, count.into_iter().collect(), at), Some(ty));
        Ok(Value::shaped(name, ty, shape, at))
    }

    /// `(view POINTER SIZE...)`
    pub(super) fn view(&mut self, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        expect_count("view", at.operands().len(), 2, usize::MAX, at)?;
        let mut sizes = self.values(at.operands())?;
        let (pointer, ty) = self.body.pass_pointer(sizes.remove(0))?;
        let shape = self.dimensions(sizes, at)?;
        Ok(Value::shaped(self.body.compute(Opcode::Id, &[&pointer], ty, at), ty, shape, at))
    }

    pub(super) fn dimensions(&mut self, sizes: Vec<Value<'a>>, at: &Tree) -> Parsed<Shape> {
        admit_dimensions(sizes.len(), at)?;
        let kept = sizes.into_iter().map(|size| {
            let size = self.widened(size)?;
            self.body.keep(size, Type::INT)
        });
        Ok(Some(kept.collect::<Parsed<Vec<_>>>()?).filter(|sizes| sizes.len() > 1).map(Into::into))
    }

    /// An integer as an `int`, so that arithmetic on indices cannot wrap early.
    fn widened(&mut self, value: Value<'a>) -> Parsed<Value<'a>> {
        let at = value.at;
        match value.ty() {
            Some(ty) if ty.is_int() => self.convert(value, Type::INT, at),
            Some(ty) if ty != Type::ANY => Err(mismatch(Class::INT, ty, at)),
            _ => Ok(value),
        }
    }

    pub(super) fn is_element(&self, tree: &Tree) -> bool {
        matches!(tree.form(), Some(("at", _)))
            && !matches!(self.definitions.global("at"), Ok(Some(Global::Function(_))))
    }

    /// `(at POINTER INDEX...)` as a value.
    pub(super) fn element(&mut self, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let (pointer, ty) = self.element_address(at)?;
        Ok(self.load(&pointer, ty.pointee().expect("it is a pointer"), at))
    }

    /// The address of `(at POINTER INDEX...)`, and the type to be stored there.
    pub(super) fn writable_element(&mut self, at: &'a Tree<'a>) -> Parsed<(String, Type)> {
        let (pointer, ty) = self.element_address(at)?;
        if ty.space() == Some(Space::Constant) {
            return Err(at.error("constant memory cannot be written"));
        }
        Ok((pointer, ty.pointee().expect("it is a pointer")))
    }

    pub(super) fn load(&mut self, pointer: &str, element: Type, at: &'a Tree<'a>) -> Value<'a> {
        Value::typed(self.body.compute(Opcode::Load, &[pointer], element, at), element, at)
    }

    /// `(address (at POINTER INDEX...))` and `(address DATA)`.
    pub(super) fn address(&mut self, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        match at.operands() {
            [element] if self.is_element(element) => {
                self.element_address(element).map(|(pointer, ty)| Value::typed(pointer, ty, at))
            }
            [name] if name.symbol().is_some_and(|name| self.variables.is_bound(name)) => Err(name
                .error("a variable has no address")
                .note("`(alloc.private TYPE 1)` makes a place that has one")),
            [data] => self.data_address(data),
            _ => Err(at.malformed("(address (at POINTER INDEX...))")),
        }
    }

    /// Gives a temporary, which no later assignment can change.
    fn element_address(&mut self, at: &'a Tree<'a>) -> Parsed<(String, Type)> {
        expect_count("at", at.operands().len(), 1, usize::MAX, at)?;
        let mut indices = self.values(at.operands())?;
        let array = indices.remove(0);
        let shape = array.shape();
        let (base, ty) = self.body.pass_pointer(array)?;
        let sizes = shape.as_deref().unwrap_or_default();
        let offset = match (indices.len(), sizes.len()) {
            (0, _) => return Ok((self.body.compute(Opcode::Id, &[&base], ty, at), ty)),
            (1, 0) => self.body.pass_index(indices.remove(0))?,
            (given, wanted) if given == wanted => self.row_major(indices, sizes, at)?,
            (given, wanted) => {
                let takes =
                    if wanted == 0 { "1 index".into() } else { format!("{wanted} indices") };
                return Err(at
                    .error(format!("this array takes {takes}, not {given}"))
                    .note("`(view POINTER SIZE...)` gives an array other dimensions"));
            }
        };
        Ok((self.body.compute(Opcode::Ptradd, &[&base, &offset], ty, at), ty))
    }

    fn row_major(
        &mut self,
        indices: Vec<Value<'a>>,
        sizes: &[String],
        at: &Tree,
    ) -> Parsed<String> {
        let mut offset: Option<String> = None;
        for (index, size) in indices.into_iter().zip(sizes) {
            let index = self.widened(index)?;
            let index = self.body.pass(index, Type::INT)?;
            offset = Some(match offset {
                None => index,
                Some(outer) => {
                    let start = self.body.compute(Opcode::Mul, &[&outer, size], Type::INT, at);
                    self.body.compute(Opcode::Add, &[&start, &index], Type::INT, at)
                }
            });
        }
        Ok(offset.expect("the array has several dimensions"))
    }
}
