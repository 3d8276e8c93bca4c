//! `brilgpu info`: what a host needs to know to launch each kernel.

use crate::output::{print, print_json, table};
use crate::report::Failure;
use crate::sources::Sources;
use brilgpu_codegen::Symbols;
use brilgpu_ir::{AggregateKind, FuncId, FunctionKind, Kernel, Module, Opcode, Space, Target};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Info {
    /// The files to link, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct KernelInfo {
    name: String,
    /// Its name in code built for a GPU.
    symbol: String,
    params: Vec<ParamInfo>,
    aggregates: Vec<AggregateInfo>,
    params_bytes: u64,
    /// Nothing where a size depends on the launch.
    shared_bytes: Option<u64>,
    private_bytes: Option<u64>,
    group_size: Option<[u64; 3]>,
    group_limit: Option<u64>,
    subgroup_size: Option<u64>,
    uses: BTreeSet<&'static str>,
}

#[derive(Serialize)]
struct ParamInfo {
    name: String,
    r#type: String,
    offset: u64,
    size: u64,
    restrict: bool,
    pointee_align: Option<u64>,
    specialized: bool,
    untyped: bool,
}

#[derive(Serialize)]
struct AggregateInfo {
    kind: &'static str,
    params: Vec<String>,
    offset: u64,
    size: u64,
    align: u64,
}

impl Info {
    pub fn execute(self, sources: &mut Sources) -> Result<(), Failure> {
        let module = sources.module(&self.files)?;
        let symbols = Symbols::new(&module);
        let kernels: Vec<KernelInfo> =
            module.kernels().map(|(id, _, kernel)| gather(&module, &symbols, id, kernel)).collect();
        match &kernels[..] {
            _ if self.json => print_json(&json!({ "kernels": kernels })),
            [] => print("the module has no kernels\n"),
            _ => print(&kernels.iter().map(describe).collect::<Vec<_>>().join("\n")),
        }
    }
}

fn gather(module: &Module, symbols: &Symbols, id: FuncId, kernel: &Kernel) -> KernelInfo {
    let function = &module[id];
    let name_of = |index: usize| function.vars[function.params[index]].name.clone();
    let params = kernel.params.iter().enumerate().map(|(index, param)| ParamInfo {
        name: name_of(index),
        r#type: param.ty.to_string(),
        offset: param.offset,
        size: param.ty.size(),
        restrict: param.restrict,
        pointee_align: param.pointee_align,
        specialized: param.specialized,
        untyped: param.untyped,
    });
    let aggregates = kernel.aggregates.iter().map(|aggregate| AggregateInfo {
        kind: if aggregate.kind == AggregateKind::Struct { "struct" } else { "vector" },
        params: aggregate.members.clone().map(name_of).collect(),
        offset: aggregate.offset,
        size: aggregate.size,
        align: aggregate.align,
    });
    let reachable = module.reachable_from(id);
    let instrs = || reachable.iter().flat_map(|&callee| module[callee].instrs());
    let arrays = |code: Opcode| {
        let all = reachable.iter().flat_map(|&callee| module[callee].arrays());
        all.filter(move |(instr, _)| instr.op.code == code).map(|(_, bytes)| bytes)
    };
    let shared_data: BTreeSet<_> = instrs()
        .filter_map(|instr| match instr.target {
            Target::Data(data) if module[data].ty.space() == Some(Space::Shared) => Some(data),
            _ => None,
        })
        .collect();
    let shared =
        arrays(Opcode::AllocShared).chain(shared_data.iter().map(|&data| Some(module[data].size)));
    let declarations =
        reachable.iter().filter(|&&callee| module[callee].kind == FunctionKind::Extern);
    KernelInfo {
        name: function.name.clone(),
        symbol: symbols.kernel(id).to_owned(),
        params: params.collect(),
        aggregates: aggregates.collect(),
        params_bytes: kernel.params_size,
        shared_bytes: total(shared),
        private_bytes: total(arrays(Opcode::AllocPrivate)),
        group_size: kernel.group_size,
        group_limit: kernel.group_limit,
        subgroup_size: kernel.subgroup_size,
        uses: instrs()
            .filter_map(|instr| feature(instr.op.code))
            .chain(declarations.map(|_| "extern"))
            .collect(),
    }
}

fn total(mut sizes: impl Iterator<Item = Option<u64>>) -> Option<u64> {
    sizes.try_fold(0, |sum: u64, size| Some(sum.saturating_add(size?)))
}

fn feature(code: Opcode) -> Option<&'static str> {
    match code {
        Opcode::Barrier | Opcode::JointBarrier => Some("barrier"),
        Opcode::SubgroupBarrier => Some("subgroup"),
        Opcode::SharedDynamic => Some("dynamic_shared"),
        Opcode::Print | Opcode::Printf => Some("print"),
        Opcode::Assert | Opcode::Trap => Some("assert"),
        _ => Some(code.info().family.name).filter(|family| ["atomic", "subgroup"].contains(family)),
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
    for AggregateInfo { kind, params, offset, size, align } in &kernel.aggregates {
        rows.push([
            format!("{kind} of {} to {}", params[0], params[params.len() - 1]),
            format!("at byte {offset}, {size} bytes, aligned to {align}"),
        ]);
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
