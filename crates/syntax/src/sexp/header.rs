//! Types and function headers, which both layers write alike.

use super::Parsed;
use super::tree::Tree;
use crate::MAX_TYPE_NESTING;
use brilgpu_ir::ast::TypeName;
use brilgpu_ir::{Opcode, Type};

/// Any type at all: a name, or `(NAME TYPE)`.
pub(super) fn type_name(tree: &Tree) -> Parsed<TypeName> {
    let mut wrappers = Vec::new();
    let mut innermost = tree;
    while let Some((wrapper, [inner])) = innermost.form() {
        wrappers.push(wrapper);
        innermost = inner;
    }
    if wrappers.len() > MAX_TYPE_NESTING {
        return Err(tree.error(format!("types may nest at most {MAX_TYPE_NESTING} deep")));
    }
    let name = innermost.symbol().ok_or_else(|| innermost.expected("a type"))?;
    let wrap = |inner, wrapper| TypeName::wrapping(wrapper, inner);
    Ok(wrappers.into_iter().rfold(TypeName::plain(name), wrap))
}

/// A type of the language.
pub(super) fn known_type(tree: &Tree) -> Parsed<Type> {
    Type::from_name(&type_name(tree)?).map_err(|message| tree.error(message))
}

/// `(NAME TYPE)`
pub(super) fn typed_name<'a>(tree: &'a Tree) -> Parsed<(&'a str, &'a Tree<'a>)> {
    match tree.form() {
        Some((name, [ty])) => Ok((name, ty)),
        _ => Err(tree.expected("a name with its type, such as `(n int)`")),
    }
}

/// `((NAME TYPE)...) [-> TYPE] BODY...`
pub(super) struct Header<'a> {
    pub params: Vec<(&'a str, &'a Tree<'a>)>,
    pub result: Option<&'a Tree<'a>>,
    pub body: &'a [Tree<'a>],
}

impl<'a> Header<'a> {
    /// Reads what follows the name in `(KEYWORD NAME ...)`, and gives the name too.
    pub fn of(definition: &'a Tree<'a>) -> Parsed<(&'a str, Self)> {
        match definition.operands() {
            [name, params, rest @ ..] => Ok((name.name()?, Self::read(params, rest)?)),
            _ => Err(definition.error("this definition needs a name and a list of parameters")),
        }
    }

    pub fn read(params: &'a Tree<'a>, rest: &'a [Tree<'a>]) -> Parsed<Self> {
        let params = params.list().ok_or_else(|| params.expected("a list of parameters"))?;
        let params = params.iter().map(typed_name).collect::<Parsed<_>>()?;
        match rest {
            [arrow, result, body @ ..] if arrow.is("->") => {
                Ok(Self { params, result: Some(result), body })
            }
            body => Ok(Self { params, result: None, body }),
        }
    }

    pub fn prototype(&self) -> Parsed<Prototype> {
        let markers = self.body.iter().filter_map(Tree::form);
        let markers = markers.filter(|&(head, _)| head == Opcode::ParamUntyped.info().name);
        let named: Vec<&Tree> = markers.flat_map(|(_, names)| names).collect();
        let is_untyped = |&(name, _): &(&str, _)| named.iter().any(|tree| tree.is(name));
        Ok(Prototype {
            untyped: self.params.iter().map(is_untyped).collect(),
            params: self.params.iter().map(|(_, ty)| known_type(ty)).collect::<Parsed<_>>()?,
            result: self.result.map(known_type).transpose()?,
        })
    }
}

/// What a caller needs to know of a function.
pub(super) struct Prototype {
    pub params: Vec<Type>,
    pub untyped: Vec<bool>,
    pub result: Option<Type>,
}
