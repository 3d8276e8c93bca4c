//! Reads flat functions, imports and structs. Nothing is inferred, and no name is looked up.

use crate::sexp::Parsed;
use crate::sexp::header::{Header, type_name, typed_name};
use crate::sexp::tree::{Kind, Tree};
use crate::source::Errors;
use brilgpu_ir::ast::{Function, Import, ImportedFunction, Instr, Item, Literal, Param, Struct};
use brilgpu_ir::{Position, RowCol};

/// The parts of `(pos (ROW COL) [(ROW COL)] ["FILE"] FORM)`: the position, then the form.
fn split_position<'a>(tree: &'a Tree) -> Option<(&'a [Tree<'a>], &'a Tree<'a>)> {
    match tree.form()? {
        ("pos", [stated @ .., form]) if stated.first()?.list().is_some() => Some((stated, form)),
        _ => None,
    }
}

pub fn without_position<'a>(tree: &'a Tree) -> &'a Tree<'a> {
    split_position(tree).map_or(tree, |(_, form)| form)
}

/// A form, with the position stated for it or else its own.
fn located<'a>(tree: &'a Tree) -> Parsed<(&'a Tree<'a>, Option<Position>)> {
    let Some((stated, form)) = split_position(tree) else { return Ok((tree, tree.position())) };
    let (points, file) = match stated {
        [points @ .., Tree { kind: Kind::Text(file), .. }] => (points, Some(file.as_str().into())),
        points => (points, None),
    };
    let (start, end) = match points {
        [start] => (row_col(start)?, None),
        [start, end] => (row_col(start)?, Some(row_col(end)?)),
        _ => return Err(tree.malformed("(pos (ROW COL) [(ROW COL)] [\"FILE\"] FORM)")),
    };
    Ok((form, Some(Position { file, start, end, stated: true })))
}

fn row_col(tree: &Tree) -> Parsed<RowCol> {
    let number = |tree: &Tree| match tree.kind {
        Kind::Literal(Literal::Int(number)) => u32::try_from(number).ok(),
        _ => None,
    };
    let numbers = match tree.list() {
        Some([row, col]) => number(row).zip(number(col)),
        _ => None,
    };
    numbers.map(|(row, col)| RowCol { row, col }).ok_or_else(|| tree.expected("`(ROW COL)`"))
}

pub fn import(tree: &Tree) -> Parsed<Import> {
    let (tree, position) = located(tree)?;
    let [Tree { kind: Kind::Text(path), .. }, names @ ..] = tree.operands() else {
        return Err(tree.malformed("(import \"PATH\" NAME...)"));
    };
    let functions = names.iter().map(|name| Ok(imported(name)?.0)).collect::<Parsed<_>>()?;
    Ok(Import { path: path.clone(), functions, position })
}

/// One name of an import, and whatever follows it to state its types.
pub fn imported<'a>(tree: &'a Tree) -> Parsed<(ImportedFunction, &'a [Tree<'a>])> {
    let (name, alias, types) = match tree.form() {
        Some((name, [word, alias, types @ ..])) if word.is("as") => {
            (name, Some(alias.name()?), types)
        }
        Some((name, types)) => (name, None, types),
        None => (tree.name()?, None, &[][..]),
    };
    let mut stated_params = Vec::new();
    let well_formed = match types {
        [] => true,
        [arrow, _] => arrow.is("->"),
        [params, rest @ ..] => {
            let header = Header::read(params, rest)?;
            stated_params = header.params.into_iter().map(param).collect::<Parsed<_>>()?;
            header.body.is_empty()
        }
    };
    if !well_formed {
        return Err(tree.malformed("(NAME [as ALIAS] [(PARAMETER...)] [-> TYPE])"));
    }
    Ok((
        ImportedFunction { name: name.to_owned(), alias: alias.map(str::to_owned), stated_params },
        types,
    ))
}

pub fn structure(tree: &Tree) -> Parsed<Struct> {
    let [name, members @ ..] = tree.operands() else {
        return Err(tree.malformed("(struct NAME (MEMBER TYPE)...)"));
    };
    let members = members.iter().map(|member| param(typed_name(member)?)).collect::<Parsed<_>>()?;
    Ok(Struct { name: name.name()?.to_owned(), members })
}

fn param((name, ty): (&str, &Tree)) -> Parsed<Param> {
    Ok(Param { name: name.to_owned(), ty: type_name(ty)? })
}

pub fn function(tree: &Tree, errors: &mut Errors) -> Parsed<Function> {
    let (tree, position) = located(tree)?;
    let (name, Header { params, result, body }) = Header::of(tree)?;
    Ok(Function {
        name: name.to_owned(),
        body: body.iter().filter_map(|tree| errors.keep(item(tree))).collect(),
        params: params.into_iter().map(param).collect::<Parsed<_>>()?,
        result: result.map(type_name).transpose()?,
        position,
    })
}

/// Whether a flat body ends as that of data does.
pub fn is_data(body: &[Tree]) -> bool {
    let last = body.last().and_then(|tree| without_position(tree).form());
    last.is_some_and(|(op, _)| op.split('.').next() == Some("data"))
}

fn item(tree: &Tree) -> Parsed<Item> {
    let (tree, position) = located(tree)?;
    if let Kind::Label(name) = &tree.kind {
        return Ok(Item::Label { name: name.to_string(), position });
    }
    let (dest, ty, operation) = match tree.form() {
        Some((_, [.., last])) if last.list().is_none() => (None, None, tree),
        Some(("def", [dest, operation])) => (Some(dest), None, operation),
        Some(("def", [dest, ty, operation])) => (Some(dest), Some(ty), operation),
        Some(("the", [ty, operation])) => (None, Some(ty), operation),
        _ => (None, None, tree),
    };
    let (op, operands) =
        operation.form().ok_or_else(|| operation.expected("an instruction or a label"))?;
    let mut instr = Instr {
        op: op.to_owned(),
        dest: dest.map(Tree::name).transpose()?.map(str::to_owned),
        ty: ty.map(type_name).transpose()?,
        position,
        ..Instr::default()
    };
    for operand in operands {
        match &operand.kind {
            Kind::Symbol(name) => instr.args.push(name.to_string()),
            Kind::Func(name) => instr.funcs.push(name.to_string()),
            Kind::Label(name) => instr.labels.push(name.to_string()),
            Kind::Literal(Literal::Float(float)) if !float.is_finite() => {
                return Err(operand.error("Bril has no such literal: use `finf` or `fnan`"));
            }
            Kind::Literal(literal) if instr.value.is_none() => instr.value = Some(*literal),
            _ => {
                return Err(operand
                    .expected("a variable, an `@function` or a `.label`")
                    .note("expressions nest in a `function` or a `kernel`, but not in `flat`"));
            }
        }
    }
    Ok(Item::Instr(instr))
}
