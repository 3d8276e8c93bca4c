//! Generates `docs/opcodes.md` from the opcode table. `UPDATE_DOCS=1 cargo test` rewrites it.

use brilgpu_ir::opcode::{Side, Variants};
use brilgpu_ir::{Op, Opcode};
use std::path::Path;

const INTRODUCTION: &str = "\
# Opcodes

<!-- Generated from crates/ir/src/opcode/table.rs by `UPDATE_DOCS=1 cargo test`. -->

Every opcode of stock Bril and of [the `gpu` extension](gpu.md). `brilgpu ops --json` gives the same
as data.

In a signature, `index` is an integer of any type, read as signed unless it is a mask of lanes, and
`value` has any type. Square brackets mark what may be left out. `U`, and a `T` that no operand decides, is the type declared for
the destination. A `ptr<T>` operand may be in any space.

| Effect | Means |
|---|---|
| pure | within one work-item, equal operands and an equal declared type give an equal result |
| partial | pure, but some operands are an error |
| reads, writes | reads memory or a shadow variable; writes one, and may read it |
| allocates | gives storage of its own |
| synchronises | waits for other items, or orders memory among them |
| observable | prints, stops the program, or acts on the device |
| control | decides what runs next, or depends on what ran |
| marker | describes its function, and does nothing when reached |
";

fn row(code: Opcode) -> String {
    let info = code.info();
    let members: Vec<Op> =
        info.variants.members().into_iter().map(|variant| Op::new(code, variant)).collect();
    let (first, signature) = (members[0], info.signature);
    let suffixes = &first.pattern()[first.name().len()..];
    let words =
        || members.iter().map(|op| op.name()[info.name.len()..].to_owned()).collect::<Vec<_>>();
    let (name, types) = match info.variants {
        Variants::Only => (info.name.to_owned(), signature.variables()),
        Variants::Axes => (format!("{}[.2d\\|.3d]", info.name), signature.variables()),
        Variants::Axis | Variants::Vendor | Variants::Space => {
            (format!("{}{}", info.name, words().join("\\|")), signature.variables())
        }
        Variants::Atomic | Variants::Reduction => {
            let operations = words().join(" ").replace('.', "");
            (
                format!("{}.OP", info.name),
                format!("OP is one of `{operations}`, and T what it takes"),
            )
        }
    };
    let side = if info.side == Side::Both {
        String::new()
    } else {
        format!(", {} only", info.side.name())
    };
    let written = Some(signature.to_string()).filter(|text| !text.is_empty());
    let written = written.map_or(String::new(), |text| format!("`{text}`"));
    format!(
        "| `{name}{suffixes}` | {written} | {types} | {}{side} | {} |\n",
        info.effect.name(),
        info.doc
    )
}

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for family in Opcode::ALL.chunk_by(|a, b| a.info().family == b.info().family) {
        let heading = &family[0].info().family;
        page += &format!(
            "\n## {}: {}\n\n",
            if heading.stock { "Stock Bril" } else { "`gpu`" },
            heading.name
        );
        page += "| Opcode | Signature | Types | Effect | Meaning |\n|---|---|---|---|---|\n";
        page.extend(family.iter().map(|&code| row(code)));
    }
    page
}

#[test]
fn the_reference_lists_the_table() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/opcodes.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(
        committed.lines().eq(page().lines()),
        "run `UPDATE_DOCS=1 cargo test` to update docs/opcodes.md"
    );
}
