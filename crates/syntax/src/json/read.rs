//! The JSON reader.
//!
//! Each object is decoded from its own slice of the source. That gives it a position, keeps the
//! digits of its numbers, and lets an error in one object leave the others readable.

use super::Point;
use crate::MAX_TYPE_NESTING;
use crate::number::read_decimal;
use crate::source::{Errors, Source, Span};
use brilgpu_ir::ast::{
    Function, Import, ImportedFunction, Instr, Item, Literal, Param, Program, Struct, TypeName,
};
use brilgpu_ir::{Diagnostic, Position, RowCol};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

type Parsed<T> = Result<T, Diagnostic>;
type Raw<'a> = &'a RawValue;

#[derive(Deserialize)]
struct ProgramKeys<'a> {
    #[serde(borrow)]
    functions: Vec<Raw<'a>>,
    imports: Option<Vec<Raw<'a>>>,
    structs: Option<Vec<Raw<'a>>>,
}

#[derive(Deserialize)]
struct ImportKeys<'a> {
    path: String,
    #[serde(borrow)]
    functions: Option<Vec<Raw<'a>>>,
    pos: Option<Point>,
    pos_end: Option<Point>,
    src: Option<String>,
}

#[derive(Deserialize)]
struct ImportedKeys {
    name: String,
    alias: Option<String>,
}

#[derive(Deserialize)]
struct StructKeys<'a> {
    name: String,
    #[serde(borrow)]
    mbrs: Option<Vec<Raw<'a>>>,
}

#[derive(Deserialize)]
struct ParamKeys<'a> {
    name: String,
    #[serde(borrow)]
    r#type: Raw<'a>,
}

#[derive(Deserialize)]
struct FunctionKeys<'a> {
    name: String,
    #[serde(borrow)]
    instrs: Vec<Raw<'a>>,
    args: Option<Vec<Raw<'a>>>,
    r#type: Option<Raw<'a>>,
    pos: Option<Point>,
    pos_end: Option<Point>,
    src: Option<String>,
}

#[derive(Deserialize)]
struct ItemKeys<'a> {
    label: Option<String>,
    op: Option<String>,
    dest: Option<String>,
    #[serde(borrow)]
    r#type: Option<Raw<'a>>,
    args: Option<Vec<String>>,
    funcs: Option<Vec<String>>,
    labels: Option<Vec<String>>,
    value: Option<Raw<'a>>,
    pos: Option<Point>,
    pos_end: Option<Point>,
    src: Option<String>,
}

pub(crate) fn read(source: &Source) -> Result<Program, Vec<Diagnostic>> {
    let mut reader = Reader { source, errors: Errors::default() };
    let program = reader.program();
    let program = reader.errors.keep(program).unwrap_or_default();
    reader.errors.finish(program)
}

struct Reader<'a> {
    source: &'a Source<'a>,
    errors: Errors,
}

impl<'a> Reader<'a> {
    /// Where a slice of the source lies in it.
    fn span(&self, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.source.text.as_ptr().addr();
        Span { start, end: start + slice.len() }
    }

    fn error(&self, slice: &str, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span(slice), message)
    }

    fn decode<T: Deserialize<'a>>(&self, json: &'a str) -> Parsed<T> {
        serde_json::from_str(json).map_err(|error| {
            let full = error.to_string();
            let message = full.rsplit_once(" at line ").map_or(full.as_str(), |(start, _)| start);
            if message.starts_with("missing field") {
                return self.error(json, message.replace("missing field", "this object needs"));
            }
            let earlier = json.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let start = json.floor_char_boundary(offset);
            let kind = if error.is_data() { "" } else { "malformed JSON: " };
            self.error(&json[start..json.ceil_char_boundary(start + 1)], format!("{kind}{message}"))
        })
    }

    /// Serde would also take an array for an object.
    fn object<T: Deserialize<'a>>(&self, json: &'a str, what: &str) -> Parsed<T> {
        if !json.trim_start().starts_with('{') {
            let first_line = json.trim_start().lines().next().unwrap_or(json);
            return Err(self.error(first_line, format!("expected {what}, as a JSON object")));
        }
        self.decode(json)
    }

    /// The elements of a list that can be read. The others are reported.
    fn each<T>(
        &mut self,
        list: Option<Vec<Raw<'a>>>,
        read: fn(&mut Self, &'a str) -> Parsed<T>,
    ) -> Vec<T> {
        let mut elements = Vec::new();
        for raw in list.into_iter().flatten() {
            if self.errors.is_full() {
                break;
            }
            let element = read(self, raw.get());
            elements.extend(self.errors.keep(element));
        }
        elements
    }

    fn position(
        &self,
        object: &str,
        [pos, pos_end]: [Option<Point>; 2],
        src: Option<String>,
    ) -> Option<Position> {
        let row_col = |Point { row, col }| RowCol { row, col };
        let Some(start) = pos.map(row_col) else { return self.source.position(self.span(object)) };
        Some(Position { file: src.map(Into::into), start, end: pos_end.map(row_col), stated: true })
    }

    fn program(&mut self) -> Parsed<Program> {
        let keys: ProgramKeys = self.object(self.source.text, "a Bril program")?;
        Ok(Program {
            imports: self.each(keys.imports, Self::import),
            structs: self.each(keys.structs, Self::structure),
            functions: self.each(Some(keys.functions), Self::function),
        })
    }

    fn import(&mut self, json: &'a str) -> Parsed<Import> {
        let keys: ImportKeys = self.object(json, "an import")?;
        let functions = self.each(keys.functions, |reader, json| {
            let ImportedKeys { name, alias } = reader.object(json, "an imported function")?;
            Ok(ImportedFunction { name, alias, stated_params: Vec::new() })
        });
        let position = self.position(json, [keys.pos, keys.pos_end], keys.src);
        Ok(Import { path: keys.path, functions, position })
    }

    fn structure(&mut self, json: &'a str) -> Parsed<Struct> {
        let keys: StructKeys = self.object(json, "a struct")?;
        Ok(Struct { name: keys.name, members: self.each(keys.mbrs, Self::param) })
    }

    fn param(&mut self, json: &'a str) -> Parsed<Param> {
        let keys: ParamKeys = self.object(json, "a name with its type")?;
        Ok(Param { name: keys.name, ty: self.type_name(keys.r#type, 0)? })
    }

    fn function(&mut self, json: &'a str) -> Parsed<Function> {
        let keys: FunctionKeys = self.object(json, "a function")?;
        Ok(Function {
            name: keys.name,
            params: self.each(keys.args, Self::param),
            body: self.each(Some(keys.instrs), Self::item),
            result: keys.r#type.map(|raw| self.type_name(raw, 0)).transpose()?,
            position: self.position(json, [keys.pos, keys.pos_end], keys.src),
        })
    }

    fn item(&mut self, json: &'a str) -> Parsed<Item> {
        let keys: ItemKeys = self.object(json, "an instruction or a label")?;
        let position = self.position(json, [keys.pos, keys.pos_end], keys.src);
        let op = match (keys.op, keys.label) {
            (Some(op), _) => op,
            (None, Some(name)) => return Ok(Item::Label { name, position }),
            (None, None) => return Err(self.error(json, "this object needs `op` or `label`")),
        };
        let value = match keys.value.map(|raw| self.literal(raw.get())).transpose() {
            // Another extension may give the key its own meaning.
            Err(_) if op != "const" => None,
            value => value?,
        };
        Ok(Item::Instr(Instr {
            op,
            dest: keys.dest,
            ty: keys.r#type.map(|raw| self.type_name(raw, 0)).transpose()?,
            args: keys.args.unwrap_or_default(),
            funcs: keys.funcs.unwrap_or_default(),
            labels: keys.labels.unwrap_or_default(),
            value,
            position,
        }))
    }

    fn type_name(&self, raw: Raw<'a>, depth: usize) -> Parsed<TypeName> {
        let json = raw.get();
        if depth > MAX_TYPE_NESTING {
            return Err(self.error(json, format!("types may nest at most {MAX_TYPE_NESTING} deep")));
        }
        if json.starts_with('"') {
            return self.decode::<String>(json).map(TypeName::plain);
        }
        let mut keys: BTreeMap<String, Raw> = self.decode(json).unwrap_or_default();
        match keys.pop_first().filter(|_| keys.is_empty()) {
            Some((name, inner)) => Ok(TypeName::wrapping(name, self.type_name(inner, depth + 1)?)),
            None => Err(self.error(json, "a type is a string, or an object with one key")),
        }
    }

    fn literal(&self, json: &'a str) -> Parsed<Literal> {
        let literal = match json.as_bytes()[0] {
            b't' | b'f' => Ok(Literal::Bool(json == "true")),
            b'-' | b'0'..=b'9' => read_decimal(json),
            _ => serde_json::from_str(json)
                .map(Literal::Char)
                .map_err(|_| "a value is a number, a boolean or a string of one character".into()),
        };
        literal.map_err(|message| self.error(json, message))
    }
}
