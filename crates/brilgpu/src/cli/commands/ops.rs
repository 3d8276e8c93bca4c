//! `brilgpu ops`.

use crate::cli::output::{print, print_json, table};
use crate::failure::Failure;
use brilgpu_ir::Op;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Ops {
    /// Write a JSON list
    #[arg(long)]
    json: bool,
}

impl Ops {
    pub fn execute(self) -> Result<(), Failure> {
        if self.json {
            return print_json(&Op::all().map(as_json).collect());
        }
        let row = |op: Op| {
            let (info, signature) = (op.info(), op.signature());
            let [effect, side] = [info.effect.name(), info.side.name()].map(str::to_owned);
            [op.pattern(), effect, side, format!("{signature}  {}", signature.variables())]
        };
        let heading = ["opcode", "effect", "side", "types"].map(str::to_owned);
        print(&table("", &std::iter::once(heading).chain(Op::all().map(row)).collect::<Vec<_>>()))
    }
}

fn as_json(op: Op) -> Value {
    let (info, signature) = (op.info(), op.signature());
    json!({
        "name": op.name(),
        "suffixes": info.suffixes.iter().map(|suffix| suffix.word()).collect::<Vec<_>>(),
        "extension": if info.family.stock { info.family.name } else { "gpu" },
        "signature": signature.to_string(),
        "types": { "T": signature.t.member_names(), "U": signature.u.member_names() },
        "effect": info.effect.name(),
        "side": info.side.name(),
        "description": info.doc,
    })
}
