//! The text printer, laid out as `bril2txt` is. Whatever it gives fits the stock grammar.

use super::rename::Renaming;
use super::token::{ESCAPES, is_name};
use crate::number::float_text;
use crate::source::quoted;
use brilgpu_ir::Diagnostic;
use brilgpu_ir::ast::{Function, Import, Instr, Item, Literal, Program, Struct, TypeName};

/// Text, or why there is none.
type Written<T = String> = Result<T, String>;

pub(crate) fn write(program: &Program) -> Result<String, Diagnostic> {
    let imported = program.imports.iter().flat_map(|import| &import.functions);
    let imported = imported.map(|function| function.alias.as_ref().unwrap_or(&function.name));
    let defined = program.functions.iter().map(|function| &function.name);
    let used = program.functions.iter().flat_map(Function::instrs).flat_map(|instr| &instr.funcs);
    let funcs = Renaming::of(defined.chain(imported).chain(used));
    let mut out = String::new();
    for import in &program.imports {
        out += &import_line(import, &funcs).map_err(|why| Diagnostic::at(&import.position, why))?;
    }
    for structure in &program.structs {
        out += &struct_lines(structure).map_err(Diagnostic::new)?;
    }
    for function in &program.functions {
        Namespaces::of(function, &funcs).function(function, &mut out)?;
    }
    Ok(out)
}

/// A name whose meaning lies outside the program, so that it cannot be changed.
fn fixed<'a>(kind: &str, name: &'a str) -> Written<&'a str> {
    let refusal = || format!("the {kind} {} cannot be written as Bril text", quoted(name));
    is_name(name).then_some(name).ok_or_else(refusal)
}

fn annotation(ty: &TypeName) -> Written {
    for part in std::iter::successors(Some(ty), |outer| outer.inner.as_deref()) {
        fixed("type", &part.name)?;
    }
    Ok(format!(": {ty}"))
}

fn optional_annotation(ty: &Option<TypeName>) -> Written {
    ty.as_ref().map_or(Ok(String::new()), annotation)
}

fn import_line(import: &Import, funcs: &Renaming) -> Written {
    if import.path.contains(['"', '\n']) {
        return Err(format!("the path {} cannot be written as Bril text", quoted(&import.path)));
    }
    let mut functions = Vec::new();
    for function in &import.functions {
        let name = fixed("imported name", &function.name)?;
        let alias = function.alias.as_ref().map(|alias| format!(" as @{}", funcs.get(alias)));
        functions.push(format!(" @{name}{}", alias.unwrap_or_default()));
    }
    Ok(format!("from \"{}\" import{};\n", import.path, functions.join(",")))
}

fn struct_lines(structure: &Struct) -> Written {
    let mut out = format!("struct {} = {{\n", fixed("struct", &structure.name)?);
    for member in &structure.members {
        out += &format!("  {}{};\n", fixed("member", &member.name)?, annotation(&member.ty)?);
    }
    Ok(out + "}\n")
}

struct Namespaces<'a> {
    funcs: &'a Renaming<'a>,
    vars: Renaming<'a>,
    labels: Renaming<'a>,
}

impl<'a> Namespaces<'a> {
    fn of(function: &'a Function, funcs: &'a Renaming<'a>) -> Self {
        let params = function.params.iter().map(|param| &param.name);
        let vars = function.instrs().flat_map(|instr| instr.dest.iter().chain(&instr.args));
        let labels = function.body.iter().flat_map(|item| match item {
            Item::Label { name, .. } => std::slice::from_ref(name),
            Item::Instr(instr) => &instr.labels,
        });
        Self { funcs, vars: Renaming::of(params.chain(vars)), labels: Renaming::of(labels) }
    }

    fn function(&self, function: &Function, out: &mut String) -> Result<(), Diagnostic> {
        *out += &self.header(function).map_err(|why| Diagnostic::at(&function.position, why))?;
        for item in &function.body {
            *out += &match item {
                Item::Label { name, .. } => format!(".{}:\n", self.labels.get(name)),
                Item::Instr(instr) => {
                    self.instr(instr).map_err(|why| Diagnostic::at(&instr.position, why))?
                }
            };
        }
        *out += "}\n";
        Ok(())
    }

    fn header(&self, function: &Function) -> Written {
        let mut params = Vec::new();
        for param in &function.params {
            params.push(format!("{}{}", self.vars.get(&param.name), annotation(&param.ty)?));
        }
        let params =
            if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
        let result = optional_annotation(&function.result)?;
        Ok(format!("@{}{params}{result} {{\n", self.funcs.get(&function.name)))
    }

    fn instr(&self, instr: &Instr) -> Written {
        let mut words = vec![fixed("opcode", &instr.op)?.to_owned()];
        words.extend(instr.funcs.iter().map(|name| format!("@{}", self.funcs.get(name))));
        words.extend(instr.args.iter().map(|name| self.vars.get(name).to_owned()));
        words.extend(instr.labels.iter().map(|name| format!(".{}", self.labels.get(name))));
        if instr.op == "const" {
            let is_literal = |word: &String| ["true", "false", "nullptr"].contains(&word.as_str());
            match instr.value {
                Some(value) if instr.dest.is_some() && words.len() == 1 => {
                    words.push(literal(value))
                }
                None if !words.get(1).is_some_and(is_literal) => {}
                _ => return Err("in Bril text, `const` has a destination and one literal".into()),
            }
        }
        let operation = words.join(" ");
        let Some(dest) = &instr.dest else { return Ok(format!("  {operation};\n")) };
        Ok(format!("  {}{} = {operation};\n", self.vars.get(dest), optional_annotation(&instr.ty)?))
    }
}

fn literal(value: Literal) -> String {
    match value {
        Literal::Int(integer) => integer.to_string(),
        Literal::Float(float) => float_text(float),
        Literal::Bool(truth) => truth.to_string(),
        Literal::Char(character) => match ESCAPES.iter().find(|escape| escape.0 == character) {
            Some((_, letter)) => format!("'\\{letter}'"),
            None => format!("'{character}'"),
        },
    }
}
