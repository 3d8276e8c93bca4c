//! The launch that `build` and `explain` compile for, since they have none in hand.

use crate::cli::options::LaneOptions;
use crate::failure::Failure;
use crate::symbols::find_kernel;
use brilgpu_codegen::Architecture;
use brilgpu_ir::{
    Diagnostic, FuncId, FunctionKind, Geometry, Kernel, Limits, Module, Opcode, Space, Type, Vendor,
};
use brilgpu_passes::{Known, Level};
use brilgpu_runtime::{Options, parse_value};

#[derive(clap::Args)]
pub struct Assumed {
    /// Only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The items of a group [default: what the kernel requires, else any for a GPU and 256 for the CPU]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_block)]
    block: Option<[u64; 3]>,
    /// The value of a parameter that the kernel specializes on
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment)]
    specialize: Vec<(String, String)>,
    /// What is promised of every launch
    #[arg(long, value_name = "PROMISE", value_delimiter = ',')]
    assume: Vec<Promise>,
    /// For `--target` ptx and amdgpu, take the global offset as hidden parameters. Otherwise it is 0 there
    #[arg(long)]
    global_offset: bool,
    /// How much to optimise
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 3, overrides_with = "level", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    #[command(flatten)]
    pub lanes: LaneOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Promise {
    /// Each buffer has at most 1920 MiB, and each axis fewer than 2^31 items
    Small,
    /// No buffer overlaps another, or the module's data
    Disjoint,
    /// Each pointer argument is a multiple of 16
    Aligned,
    /// Each integer argument of 32 or 64 bits is from 0 to 2^30 - 1
    Counts,
    /// The global offset is 0
    NoOffset,
}

/// What the kernels are compiled for, which decides what may be left open.
pub enum Purpose<'a> {
    /// To run under the program's own launches.
    Scalar,
    /// To be read, as for a usual launch.
    Cpu,
    Gpu(&'a Architecture),
    /// For another compiler to finish.
    Export,
}

fn parse_block(text: &str) -> Result<[u64; 3], String> {
    let sizes = text.split(',').map(|size| size.trim().parse()).collect::<Result<Vec<u64>, _>>();
    let sizes =
        sizes.ok().filter(|sizes| sizes.len() <= 3).ok_or("it must be one to three numbers")?;
    Ok(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

fn parse_assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("it must be NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Assumed {
    pub fn takes_every_kernel(&self) -> bool {
        self.kernel.is_none()
    }

    /// Each chosen kernel, with what is known of its launch.
    pub fn launches(
        &self,
        module: &Module,
        purpose: &Purpose,
    ) -> Result<Vec<(FuncId, Known)>, Failure> {
        let only = self.kernel.as_ref().map(|name| find_kernel(module, name)).transpose()?;
        let chosen = || module.kernels().filter(|&(id, ..)| only.is_none_or(|only| only == id));
        for (name, _) in &self.specialize {
            if !chosen().any(|(id, ..)| specialized_param(module, id, name).is_some()) {
                return Err(Failure::refusal(format!(
                    "no kernel specializes on a parameter `{name}`"
                )));
            }
        }
        chosen().map(|(id, _, kernel)| Ok((id, self.known(module, id, kernel, purpose)?))).collect()
    }

    fn known(
        &self,
        module: &Module,
        id: FuncId,
        kernel: &Kernel,
        purpose: &Purpose,
    ) -> Result<Known, Diagnostic> {
        let function = &module[id];
        let refuse = |why| {
            Diagnostic::at(
                &function.position,
                format!("cannot compile `@{}`: {why}", function.name),
            )
        };
        let is_cpu = matches!(purpose, Purpose::Cpu);
        let group_size = self
            .block
            .or(kernel.group_size)
            .or_else(|| is_cpu.then(|| usual_block(module, id, kernel)));
        if let Some(items) = group_size {
            Limits::host(1, 1).admit(kernel, &Geometry::new([1; 3], items)).map_err(refuse)?;
        }
        let mut args = Vec::new();
        for (name, word) in &self.specialize {
            let Some(index) = specialized_param(module, id, name) else { continue };
            let bits = parse_value(word, kernel.params[index].ty);
            args.push((
                index,
                bits.map_err(|wanted| refuse(format!("`{name}` takes {wanted}, not `{word}`")))?,
            ));
        }
        let (vendor, usual_subgroup_size) = match purpose {
            Purpose::Gpu(gpu) => (gpu.vendor(), Some(gpu.default_subgroup_size())),
            Purpose::Export => (Vendor::Intel, None),
            _ => (
                Vendor::Cpu,
                (is_cpu || self.block.is_some()).then_some(Options::USUAL_SUBGROUP_SIZE),
            ),
        };
        let subgroup_size =
            kernel.subgroup_size.or(self.lanes.subgroup_size).or(usual_subgroup_size);
        let (promised, params) = (|promise| self.assume.contains(&promise), 0..kernel.params.len());
        let is_buffer = |&index: &usize| {
            kernel.params[index].ty.space().is_some_and(|space| space != Space::Shared)
        };
        let is_wide = |&index: &usize| [Type::I32, Type::INT].contains(&kernel.params[index].ty);
        let has_no_offset =
            matches!(purpose, Purpose::Gpu(Architecture::Nvidia(_) | Architecture::Amd(_)));
        Ok(Known {
            group_size,
            subgroup_size,
            args,
            level: [Level::O0, Level::O1, Level::O2, Level::O3][usize::from(self.level)],
            zero_offset: is_cpu
                || promised(Promise::NoOffset)
                || has_no_offset && !self.global_offset,
            small_grid: is_cpu || promised(Promise::Small),
            small_buffers: is_cpu || promised(Promise::Small),
            aligned: params
                .clone()
                .filter(|_| promised(Promise::Aligned))
                .filter(is_buffer)
                .collect(),
            counts: params.clone().filter(|_| promised(Promise::Counts)).filter(is_wide).collect(),
            allocations: promised(Promise::Disjoint).then(|| params.collect()),
            ..Known::only(vendor)
        })
    }
}

fn specialized_param(module: &Module, id: FuncId, name: &str) -> Option<usize> {
    let function = &module[id];
    let index = function.params.iter().position(|&param| function.vars[param].name == name)?;
    function.kernel()?.params[index].specialized.then_some(index)
}

fn usual_block(module: &Module, id: FuncId, kernel: &Kernel) -> [u64; 3] {
    let users_own = module
        .reachable_from(id)
        .into_iter()
        .filter(|&callee| module[callee].kind != FunctionKind::Library);
    let ops = users_own.flat_map(|callee| module[callee].instrs()).map(|instr| instr.op);
    let last_axis = ops
        .filter(|op| matches!(op.code, Opcode::LocalId | Opcode::GlobalId))
        .map(|op| op.axis())
        .max();
    match kernel.group_limit {
        Some(most) if most < 256 => [most, 1, 1],
        _ => [[256, 1, 1], [16, 16, 1], [8, 8, 4]][last_axis.unwrap_or(0)],
    }
}
