//! The JSON writer, byte for byte in the layout of `bril2json`: keys in alphabetical order, which
//! is the order of the fields here, empty lists left out, and nothing but ASCII.

use super::Point;
use crate::Positions;
use crate::number::float_text;
use brilgpu_ir::ast::{self, Literal, TypeName};
use brilgpu_ir::{Position, RowCol};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

#[derive(Serialize)]
struct Program<'a> {
    functions: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    imports: Vec<Import<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    structs: Vec<Struct<'a>>,
}

#[derive(Serialize)]
struct Import<'a> {
    functions: Vec<Imported<'a>>,
    path: &'a str,
    #[serde(flatten)]
    place: Option<Place>,
}

#[derive(Serialize)]
struct Imported<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    alias: Option<&'a str>,
    name: &'a str,
}

#[derive(Serialize)]
struct Struct<'a> {
    mbrs: Vec<Param<'a>>,
    name: &'a str,
}

#[derive(Serialize)]
struct Param<'a> {
    name: &'a str,
    r#type: Type<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<Param<'a>>,
    instrs: Vec<Item<'a>>,
    name: &'a str,
    #[serde(flatten)]
    place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<Type<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item<'a> {
    Label {
        label: &'a str,
        #[serde(flatten)]
        place: Option<Place>,
    },
    Instr {
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        args: &'a [String],
        #[serde(skip_serializing_if = "Option::is_none")]
        dest: Option<&'a str>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        funcs: &'a [String],
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        labels: &'a [String],
        op: &'a str,
        #[serde(flatten)]
        place: Option<Place>,
        #[serde(skip_serializing_if = "Option::is_none")]
        r#type: Option<Type<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<Value>,
    },
}

#[derive(Serialize)]
struct Place {
    pos: Point,
    #[serde(skip_serializing_if = "Option::is_none")]
    pos_end: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    src: Option<String>,
}

struct Type<'a>(&'a TypeName);

impl Serialize for Type<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0.inner {
            Some(inner) => serializer.collect_map([(&self.0.name, Type(inner))]),
            None => serializer.serialize_str(&self.0.name),
        }
    }
}

struct Value(Literal);

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Literal::Int(integer) => serializer.serialize_i128(integer),
            Literal::Bool(truth) => serializer.serialize_bool(truth),
            Literal::Char(character) => serializer.serialize_char(character),
            Literal::Float(float) => RawValue::from_string(float_text(float))
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
        }
    }
}

pub(crate) fn write(program: &ast::Program, positions: Positions) -> String {
    let program = Program {
        functions: program.functions.iter().map(|each| function(each, positions)).collect(),
        imports: program.imports.iter().map(|each| import(each, positions)).collect(),
        structs: program.structs.iter().map(structure).collect(),
    };
    ascii(&serde_json::to_string_pretty(&program).expect("a literal is always finite")) + "\n"
}

fn place(position: &Option<Position>, positions: Positions) -> Option<Place> {
    let point = |RowCol { row, col }| Point { row, col };
    let Position { file, start, end, .. } = positions.select(position)?;
    Some(Place {
        pos: point(start),
        pos_end: end.map(point),
        src: file.as_deref().map(String::from),
    })
}

fn import(import: &ast::Import, positions: Positions) -> Import<'_> {
    let functions = import.functions.iter();
    Import {
        functions: functions
            .map(|f| Imported { alias: f.alias.as_deref(), name: &f.name })
            .collect(),
        path: &import.path,
        place: place(&import.position, positions),
    }
}

fn structure(structure: &ast::Struct) -> Struct<'_> {
    Struct { mbrs: params(&structure.members), name: &structure.name }
}

fn params(params: &[ast::Param]) -> Vec<Param<'_>> {
    params.iter().map(|param| Param { name: &param.name, r#type: Type(&param.ty) }).collect()
}

fn function(function: &ast::Function, positions: Positions) -> Function<'_> {
    Function {
        args: params(&function.params),
        instrs: function.body.iter().map(|each| item(each, positions)).collect(),
        name: &function.name,
        place: place(&function.position, positions),
        r#type: function.result.as_ref().map(Type),
    }
}

fn item(item: &ast::Item, positions: Positions) -> Item<'_> {
    match item {
        ast::Item::Label { name, position } => {
            Item::Label { label: name, place: place(position, positions) }
        }
        ast::Item::Instr(instr) => Item::Instr {
            args: &instr.args,
            dest: instr.dest.as_deref(),
            funcs: &instr.funcs,
            labels: &instr.labels,
            op: &instr.op,
            place: place(&instr.position, positions),
            r#type: instr.ty.as_ref().map(Type),
            value: instr.value.map(Value),
        },
    }
}

/// Escapes what lies beyond printable ASCII, which only a string can hold.
fn ascii(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    for character in json.chars() {
        if character <= '~' {
            out.push(character);
        } else {
            let mut units = [0; 2];
            out.extend(
                character.encode_utf16(&mut units).iter().map(|unit| format!("\\u{unit:04x}")),
            );
        }
    }
    out
}
