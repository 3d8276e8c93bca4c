//! `brilgpu info`: what a host needs to know to launch each kernel.

use super::target::{Target, TargetOptions};
use crate::cli::output::{print, print_json, table};
use crate::failure::Failure;
use crate::sources::Sources;
use brilgpu_codegen::info::{self, AggregateInfo, HiddenKind, KernelInfo};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Info {
    /// The files to link, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write a JSON object
    #[arg(long)]
    json: bool,
    /// As `build` leaves the kernels for this target, with their hidden parameters
    #[arg(long)]
    target: Option<Target>,
    #[command(flatten, next_help_heading = "With --target")]
    options: TargetOptions,
}

impl Info {
    pub fn execute(self, sources: &mut Sources) -> Result<(), Failure> {
        let info = match self.target {
            Some(target) => self.options.compile(target, &self.files, sources)?.built.info,
            None => {
                let module = sources.module(&self.files)?;
                info::Info::declared(&module, module.kernels().map(|(id, ..)| id))
            }
        };
        match &info.kernels[..] {
            _ if self.json => print_json(&serde_json::json!(info)),
            [] => print("the module has no kernels\n"),
            kernels => print(&kernels.iter().map(describe).collect::<Vec<_>>().join("\n")),
        }
    }
}

fn describe(kernel: &KernelInfo) -> String {
    let mut rows = Vec::new();
    for param in &kernel.params {
        let flags = [
            Some(format!("at byte {}", param.offset)),
            param.restrict.then(|| "restrict".to_owned()),
            param.pointee_align.map(|align| format!("aligned to {align}")),
            param.specialized.then(|| "specialized".to_owned()),
            param.untyped.then(|| "untyped".to_owned()),
        ];
        rows.push([
            format!("{}: {}", param.name, param.r#type),
            flags.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]);
    }
    for AggregateInfo { kind, params, offset, size, align, .. } in &kernel.aggregates {
        rows.push([
            format!("{kind} of {} to {}", params[0], params[params.len() - 1]),
            format!("at byte {offset}, {size} bytes, aligned to {align}"),
        ]);
    }
    for hidden in &kernel.hidden {
        let what = match hidden.what {
            HiddenKind::GlobalOffset { axis } => {
                format!("global offset along {}", ["x", "y", "z"][axis])
            }
            HiddenKind::PrintfBuffer { .. } => "printf buffer".to_owned(),
            HiddenKind::DynamicShared => "dynamic shared memory".to_owned(),
            HiddenKind::DynamicSharedBytes => "size of dynamic shared memory".to_owned(),
            HiddenKind::SharedBytes { param } => format!("size of {}", kernel.params[param].name),
            HiddenKind::Data => "data".to_owned(),
        };
        rows.push([what, format!("at byte {}, hidden", hidden.offset)]);
    }
    let bytes = |size: Option<u64>| {
        Some(size.map_or("decided at launch".to_owned(), |size| format!("{size} bytes")))
    };
    let needs = [
        ("symbol", Some(kernel.symbol.clone()).filter(|symbol| *symbol != kernel.name)),
        ("shared arrays", bytes(kernel.shared_bytes)),
        ("private arrays", bytes(kernel.private_bytes)),
        ("group size", kernel.group_size.map(|[x, y, z]| format!("{x}×{y}×{z}"))),
        ("group limit", kernel.group_limit.map(|most| most.to_string())),
        ("subgroup size", kernel.subgroup_size.map(|size| size.to_string())),
        (
            "uses",
            Some(Vec::from_iter(kernel.uses.clone()).join(", ")).filter(|list| !list.is_empty()),
        ),
    ];
    rows.extend(needs.into_iter().filter_map(|(what, value)| Some([what.to_owned(), value?])));
    format!("kernel @{}\n{}", kernel.name, table("  ", &rows))
}
