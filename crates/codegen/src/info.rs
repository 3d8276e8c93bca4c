//! What a host must know to launch each kernel. `docs/runtime-information.md` is its schema.

use crate::Symbols;
use brilgpu_ir::{AggregateKind, FuncId, FunctionKind, Kernel, Module, Opcode, Space, Target};
use brilgpu_passes::gpu::{Hidden, ItemProgram, Report};
use brilgpu_passes::parameter_accesses;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Serialize)]
pub struct Info {
    pub kernels: Vec<KernelInfo>,
}

#[derive(Serialize)]
pub struct KernelInfo {
    pub name: String,
    /// Its name in built code.
    pub symbol: String,
    pub params: Vec<ParamInfo>,
    pub aggregates: Vec<AggregateInfo>,
    pub hidden: Vec<HiddenInfo>,
    pub params_bytes: u64,
    /// Nothing where a size depends on the launch.
    pub shared_bytes: Option<u64>,
    pub private_bytes: Option<u64>,
    pub group_size: Option<[u64; 3]>,
    pub group_limit: Option<u64>,
    pub subgroup_size: Option<u64>,
    pub uses: BTreeSet<&'static str>,
    pub reports: Vec<ReportInfo>,
}

#[derive(Serialize)]
pub struct ParamInfo {
    pub name: String,
    pub r#type: String,
    pub source_type: Option<String>,
    pub space: Option<&'static str>,
    pub access: Option<&'static str>,
    pub element_size: Option<u64>,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
    pub restrict: bool,
    pub pointee_align: Option<u64>,
    pub specialized: bool,
    pub untyped: bool,
}

#[derive(Serialize)]
pub struct AggregateInfo {
    pub kind: &'static str,
    pub source_type: Option<String>,
    pub params: Vec<String>,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
}

#[derive(Serialize)]
pub struct HiddenInfo {
    #[serde(flatten)]
    pub what: HiddenKind,
    pub offset: u64,
    pub size: u64,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HiddenKind {
    GlobalOffset { axis: usize },
    PrintfBuffer { bytes: u64 },
    DynamicShared,
    DynamicSharedBytes,
    SharedBytes { param: usize },
    Data,
}

#[derive(Serialize)]
pub struct ReportInfo {
    pub kind: &'static str,
    pub text: Vec<u8>,
    pub operands: Vec<String>,
    pub position: Option<String>,
}

impl Info {
    /// As the module declares them, for no target.
    pub fn declared(module: &Module, kernels: impl IntoIterator<Item = FuncId>) -> Self {
        let symbols = Symbols::new(module);
        Self {
            kernels: kernels
                .into_iter()
                .map(|id| KernelInfo::declared(module, &symbols, id))
                .collect(),
        }
    }

    pub fn built(module: &Module, programs: &[ItemProgram]) -> Self {
        let mut info = Self::declared(module, programs.iter().map(|program| program.kernel));
        for (kernel, program) in info.kernels.iter_mut().zip(programs) {
            kernel.follow(&program.signature, &program.hidden);
            (kernel.shared_bytes, kernel.private_bytes) =
                (Some(program.shared_bytes), Some(program.private_bytes));
            kernel.reports =
                program.reports.iter().map(|report| ReportInfo::new(module, report)).collect();
        }
        info
    }
}

impl KernelInfo {
    fn declared(module: &Module, symbols: &Symbols, id: FuncId) -> Self {
        let (function, reachable) = (&module[id], module.reachable_from(id));
        let kernel = function.kernel().expect("it is a kernel");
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
        let shared = arrays(Opcode::AllocShared)
            .chain(shared_data.iter().map(|&data| Some(module[data].size)));
        let declarations =
            reachable.iter().filter(|&&callee| module[callee].kind == FunctionKind::Extern);
        let params = parameters(module, id, kernel);
        let aggregates = kernel.aggregates.iter().map(|whole| AggregateInfo {
            kind: if whole.kind == AggregateKind::Struct { "struct" } else { "vector" },
            source_type: kernel.params[whole.members.start].source_type.clone(),
            params: params[whole.members.clone()]
                .iter()
                .map(|member| member.name.clone())
                .collect(),
            offset: whole.offset,
            size: whole.size,
            align: whole.align,
        });
        Self {
            name: function.name.clone(),
            symbol: symbols.kernel(id).to_owned(),
            aggregates: aggregates.collect(),
            params,
            hidden: Vec::new(),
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
            reports: Vec::new(),
        }
    }

    /// Takes on what compiling has added and required.
    pub(crate) fn follow(&mut self, signature: &Kernel, hidden: &[Hidden]) {
        let added = hidden.iter().zip(&signature.params[self.params.len()..]);
        self.hidden = added
            .map(|(&hidden, param)| HiddenInfo {
                what: hidden.into(),
                offset: param.offset,
                size: param.ty.size(),
            })
            .collect();
        (self.params_bytes, self.group_size) =
            (signature.params_size, signature.group_size.or(self.group_size));
        self.subgroup_size = signature.subgroup_size.or(self.subgroup_size);
    }
}

fn parameters(module: &Module, id: FuncId, kernel: &Kernel) -> Vec<ParamInfo> {
    let (function, accesses) = (&module[id], parameter_accesses(module, id));
    let runs =
        kernel.arguments().flat_map(|(members, whole)| members.map(move |index| (index, whole)));
    let describe = |(index, whole): (usize, Option<&brilgpu_ir::Aggregate>)| {
        let (param, ty) = (&kernel.params[index], kernel.params[index].ty);
        ParamInfo {
            name: function.vars[function.params[index]].name.clone(),
            r#type: ty.to_string(),
            source_type: param.source_type.clone().filter(|_| whole.is_none()),
            space: ty.space().map(|space| match space {
                Space::Shared => "shared",
                Space::Constant => "constant",
                _ => "global",
            }),
            access: ty.space().map(|_| accesses[index].name()),
            element_size: ty.pointee().map(|element| element.size()),
            offset: param.offset,
            size: ty.size(),
            align: whole.map_or(ty.size(), |whole| whole.align.min(ty.size())),
            restrict: param.restrict,
            pointee_align: param.pointee_align,
            specialized: param.specialized,
            untyped: param.untyped,
        }
    };
    runs.map(describe).collect()
}

impl From<Hidden> for HiddenKind {
    fn from(hidden: Hidden) -> Self {
        use brilgpu_passes::gpu::records::{CAPACITY, header};
        match hidden {
            Hidden::Data => Self::Data,
            Hidden::Records => Self::PrintfBuffer { bytes: header::BYTES + CAPACITY },
            Hidden::Offset(axis) => Self::GlobalOffset { axis },
            Hidden::DynamicShared => Self::DynamicShared,
            Hidden::DynamicSharedBytes => Self::DynamicSharedBytes,
            Hidden::SharedBytes(param) => Self::SharedBytes { param },
        }
    }
}

impl ReportInfo {
    fn new(module: &Module, report: &Report) -> Self {
        Self {
            kind: report.op.info().name,
            text: report.text(module).to_vec(),
            operands: report.operands.iter().map(ToString::to_string).collect(),
            position: report.position.as_ref().map(ToString::to_string),
        }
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
