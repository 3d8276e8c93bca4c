//! Prints a program in the flat layer.

use crate::Positions;
use crate::number::float_text;
use crate::sexp::atom::{spell_name, spell_quoted};
use brilgpu_ir::ast::{
    Function, Import, ImportedFunction, Instr, Item, Literal, Param, Program, Struct, TypeName,
};
use brilgpu_ir::{Position, RowCol};

pub(crate) fn write(program: &Program, positions: Positions) -> String {
    let imports = program.imports.iter().map(|each| import(each, positions));
    let structs = program.structs.iter().map(structure);
    let functions = program.functions.iter().map(|each| function(each, positions));
    let definitions = imports.chain(structs).chain(functions);
    definitions.map(|definition| definition + "\n").collect::<Vec<_>>().join("\n")
}

fn list(elements: impl IntoIterator<Item = String>) -> String {
    format!("({})", elements.into_iter().collect::<Vec<_>>().join(" "))
}

fn name(name: &str) -> String {
    spell_name(name).into_owned()
}

fn located(form: String, position: &Option<Position>, positions: Positions) -> String {
    let Some(Position { file, start, end, .. }) = positions.select(position) else { return form };
    let point = |RowCol { row, col }| format!("({row} {col})");
    let file = file.map(|file| spell_quoted('"', &file));
    let elements = [Some("pos".to_owned()), Some(point(start)), end.map(point), file, Some(form)];
    list(elements.into_iter().flatten())
}

fn import(import: &Import, positions: Positions) -> String {
    let imported = |function: &ImportedFunction| match &function.alias {
        Some(alias) => format!("({} as {})", name(&function.name), name(alias)),
        None => name(&function.name),
    };
    let start = ["import".to_owned(), spell_quoted('"', &import.path)];
    let form = list(start.into_iter().chain(import.functions.iter().map(imported)));
    located(form, &import.position, positions)
}

fn structure(structure: &Struct) -> String {
    let start = ["struct".to_owned(), name(&structure.name)];
    list(start.into_iter().chain(structure.members.iter().map(param)))
}

fn param(param: &Param) -> String {
    list([name(&param.name), type_name(&param.ty)])
}

fn type_name(ty: &TypeName) -> String {
    match &ty.inner {
        Some(inner) => list([name(&ty.name), type_name(inner)]),
        None => name(&ty.name),
    }
}

fn function(function: &Function, positions: Positions) -> String {
    let params = list(function.params.iter().map(param));
    let mut form = format!("(flat {} {params}", name(&function.name));
    form.extend(function.result.iter().map(|result| format!(" -> {}", type_name(result))));
    for item in &function.body {
        let (indent, text, position) = match item {
            Item::Label { name: label, position } => (" ", format!(".{}", name(label)), position),
            Item::Instr(each) => ("  ", instr(each), &each.position),
        };
        form.extend(["\n", indent, &located(text, position, positions)]);
    }
    located(form + ")", &function.position, positions)
}

fn instr(instr: &Instr) -> String {
    let mut words = vec![name(&instr.op)];
    for (sigil, names) in [("@", &instr.funcs), ("", &instr.args), (".", &instr.labels)] {
        words.extend(names.iter().map(|each| format!("{sigil}{}", spell_name(each))));
    }
    words.extend(instr.value.map(literal));
    let operation = list(words);
    match (instr.dest.as_deref().map(name), instr.ty.as_ref().map(type_name)) {
        (Some(dest), Some(ty)) => format!("(def {dest} {ty} {operation})"),
        (Some(dest), None) => format!("(def {dest} {operation})"),
        (None, Some(ty)) => format!("(the {ty} {operation})"),
        (None, None) => operation,
    }
}

fn literal(value: Literal) -> String {
    match value {
        Literal::Int(integer) => integer.to_string(),
        Literal::Float(float) => float_text(float),
        Literal::Bool(truth) => truth.to_string(),
        Literal::Char(character) => spell_quoted('\'', &character.to_string()),
    }
}
