//! `brilgpu explain`.

use super::assumed::{Assumed, Purpose};
use crate::cli::output::{print, table};
use crate::failure::Failure;
use crate::sources::Sources;
use brilgpu_ir::{FuncId, FunctionKind, Module, ast};
use brilgpu_passes::vector::{GroupProgram, Machine, Tile};
use brilgpu_passes::{Known, VECTORISE, compile_for_cpu, findings, kernel_after, stage_names};
use brilgpu_runtime::cpu::Compiler;
use brilgpu_syntax::{Form, Positions};
use clap::builder::PossibleValuesParser;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

/// How much of a source line is shown beside its notes.
const QUOTED_COLUMNS: usize = 60;

#[derive(clap::Args)]
pub struct Explain {
    /// The files to link, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the module as Bril text after this pass; all but the last can be run
    #[arg(long, value_name = "PASS", value_parser = PossibleValuesParser::new(stage_names()))]
    after: Option<String>,
    #[command(flatten)]
    assumed: Assumed,
}

impl Explain {
    pub fn execute(self, sources: &mut Sources) -> Result<(), Failure> {
        let module = sources.module(&self.files)?;
        let vectorises = self.after.as_deref().is_none_or(|stage| stage == VECTORISE);
        let launches = self
            .assumed
            .launches(&module, if vectorises { &Purpose::Cpu } else { &Purpose::Scalar })?;
        // Only LLVM knows the processor. Without it, 256-bit vectors are a fair picture.
        let options = self.assumed.lanes.options(&sources.cache);
        let found = vectorises.then(|| Compiler::new(&options).ok()).flatten();
        let machine = found.map_or(Machine { lanes: 8, width: options.width }, |cpu| cpu.machine());
        if let Some(stage) = &self.after {
            return print(&module_after(stage, &module, &launches, &machine)?);
        }
        let mut reports = Vec::new();
        for (kernel, known) in &launches {
            let program = compile_for_cpu(&module, *kernel, known, &machine)?;
            reports
                .push(summary(&module[*kernel].name, known, &program) + &lines(&program, sources));
        }
        print(&if reports.is_empty() {
            "the module has no kernels\n".to_owned()
        } else {
            reports.join("\n")
        })
    }
}

pub fn module_after(
    stage: &str,
    module: &Module,
    launches: &[(FuncId, Known)],
    machine: &Machine,
) -> Result<String, Failure> {
    let compiled: HashMap<FuncId, &Known> =
        launches.iter().map(|(id, known)| (*id, known)).collect();
    let is_root =
        |id: &FuncId| module[*id].kind != FunctionKind::Library && !compiled.contains_key(id);
    // What only the compiled kernels used of the library has been inlined.
    let needed: HashSet<FuncId> = module
        .functions()
        .keys()
        .filter(is_root)
        .flat_map(|id| module.reachable_from(id))
        .collect();
    let mut program = ast::Program::default();
    program.functions.extend(module.data().keys().map(|id| module.unparse_data(id)));
    for id in module.functions().keys() {
        match compiled.get(&id) {
            Some(known) => {
                program.functions.extend(kernel_after(stage, module, id, known, machine)?)
            }
            None => {
                program.functions.extend(needed.contains(&id).then(|| module.unparse_function(id)))
            }
        }
    }
    Ok(brilgpu_syntax::write(Form::Text, &program, Positions::Stated)?)
}

fn summary(name: &str, known: &Known, program: &GroupProgram) -> String {
    let [x, y, z] = known.group_size.unwrap_or_default();
    let mut text = format!("kernel @{name}, for groups of {x}×{y}×{z}\n");
    for (index, region) in program.regions.iter().enumerate() {
        let Tile { lanes, columns, rows } = region.tile;
        let shape = match (columns, rows) {
            (1, 1) => String::new(),
            (_, 1) => format!(" ({columns} vectors of {lanes})"),
            _ => format!(" ({rows} rows of {})", lanes * columns),
        };
        text += &format!(
            "  region {index}: width {}{shape}, since {}\n",
            region.tile.width(),
            region.reason
        );
    }
    if program.regions.len() > 1 {
        let saved = program.varying_slots.iter().count();
        text += &format!("  values saved for each item across barriers: {saved}\n");
    }
    text + "\n"
}

fn lines(program: &GroupProgram, sources: &Sources) -> String {
    let found = findings(program);
    let mut text = String::new();
    for in_file in found.chunk_by(|a, b| a.position.file == b.position.file) {
        let file = in_file[0].position.file.as_deref().unwrap_or("<unknown file>");
        let whole = sources.text(file);
        let source: Vec<&str> = whole.lines().collect();
        let rows = in_file.iter().map(|finding| {
            let row = finding.position.start.row as usize;
            let line = source.get(row.wrapping_sub(1)).map_or("", |line| line.trim());
            let mut quoted: String = line.chars().take(QUOTED_COLUMNS).collect();
            quoted.extend((quoted.len() < line.len()).then_some('…'));
            [format!("{row:>4}"), quoted, finding.notes.join("; ")]
        });
        text += &format!("  {file}\n{}", table("  ", &rows.collect::<Vec<_>>()));
    }
    text
}
