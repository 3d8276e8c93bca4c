//! `brilgpu schema`.

use super::launch::launch_file_schema;
use crate::cli::output::print_json;
use crate::failure::Failure;
use brilgpu_ir::{Op, Scalar, Space};
use serde_json::{Value, json};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Subject {
    /// A module in Bril JSON
    Module,
    /// A launch file
    Launch,
}

pub fn execute(subject: Subject) -> Result<(), Failure> {
    print_json(&match subject {
        Subject::Module => module(),
        Subject::Launch => launch_file_schema(),
    })
}

/// Other keys are allowed throughout, as Bril's tools add their own.
fn module() -> Value {
    let (text, named) =
        (json!({"type": "string"}), |name: &str| json!({"$ref": format!("#/$defs/{name}")}));
    let list = |items: &Value| json!({"type": "array", "items": items});
    let object = |required: &[&str], properties: Value| json!({"type": "object", "required": required, "properties": properties});
    let placed = |required: &[&str], mut properties: Value| {
        (properties["pos"], properties["pos_end"], properties["src"]) =
            (named("position"), named("position"), text.clone());
        object(required, properties)
    };
    let opcodes: Vec<String> = Op::all().map(|op| op.name().replace('.', r"\.")).collect();
    let scalars: Vec<&str> =
        Scalar::ALL.iter().map(|scalar| scalar.name()).chain(["i64", "f64"]).collect();
    let mut schema = object(
        &["functions"],
        json!({"functions": list(&named("function")), "imports": list(&named("import"))}),
    );
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!("A brilgpu module");
    schema["$defs"] = json!({
        "type": {"anyOf": [
            {"enum": scalars},
            {"type": "object", "minProperties": 1, "maxProperties": 1, "additionalProperties": named("type"),
             "propertyNames": {"enum": Space::ALL.map(Space::pointer_name)}},
        ]},
        "position": object(&["row", "col"], json!({"row": {"type": "integer"}, "col": {"type": "integer"}})),
        "import": placed(&["path"], json!({"path": text, "functions": list(&object(&["name"], json!({"name": text, "alias": text})))})),
        "function": placed(&["name", "instrs"], json!({
            "name": text, "type": named("type"),
            "args": list(&object(&["name", "type"], json!({"name": text, "type": named("type")}))),
            "instrs": list(&json!({"anyOf": [named("instruction"), named("label")]})),
        })),
        "label": placed(&["label"], json!({"label": text})),
        "instruction": placed(&["op"], json!({
            "op": {"type": "string", "pattern": format!(r"^({})(\.[a-z0-9_]+)*$", opcodes.join("|"))},
            "dest": text, "type": named("type"), "args": list(&text), "funcs": list(&text), "labels": list(&text),
            "value": {"type": ["number", "boolean", "string"]},
        })),
    });
    schema
}
