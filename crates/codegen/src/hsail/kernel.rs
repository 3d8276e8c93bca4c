//! One kernel: its heading, its blocks, and which writer takes each instruction.

use super::code::{Class, Code, Operand, Register, Run};
use super::data::ModuleData;
use super::registers::Allocation;
use super::{admit_align, quoted};
use crate::info::KernelInfo;
use brilgpu_ir::{Diagnostic, Op, Opcode, Space, Target, Type};
use brilgpu_passes::analysis::Object;
use brilgpu_passes::gpu::ItemProgram;
use brilgpu_passes::ssa::{Block, Edge, Exit, Function, Kind, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// A block is followed by a run for each edge, where the edge's arguments are passed.
const RUNS_PER_BLOCK: usize = 3;

pub(super) struct KernelWriter<'a> {
    pub code: Code,
    pub data: &'a ModuleData<'a>,
    pub program: &'a ItemProgram,
    pub function: &'a Function,
    pub values: SecondaryMap<Value, Option<Operand>>,
    from_entry: FxHashMap<(String, Option<u64>), Operand>,
    last_line: Option<u32>,
}

/// Also completes `info` with the segments' sizes.
pub(super) fn write(
    text: &mut String,
    data: &ModuleData,
    program: &ItemProgram,
    info: &mut KernelInfo,
) -> Result<(), Diagnostic> {
    let (function, position) = (&program.function, &data.module[program.kernel].position);
    let mut code = Code::default();
    code.runs.resize_with(RUNS_PER_BLOCK * program.cfg.order().len() + 1, Run::default);
    let mut writer = KernelWriter {
        code,
        data,
        program,
        function,
        values: SecondaryMap::new(),
        from_entry: FxHashMap::default(),
        last_line: None,
    };
    let params = writer.receive_parameters()?;
    data.link(&mut writer.code, &program.data)?;
    writer.blocks();
    let allocation = Allocation::new(&writer.code);

    let whole =
        |bytes: u64, align: u64| Ok((bytes.next_multiple_of(align), admit_align(align, position)?));
    let (shared, private) = (
        whole(program.shared_bytes, program.shared_align)?,
        whole(program.private_bytes, program.private_align)?,
    );
    (info.shared_bytes, info.private_bytes) =
        (Some(shared.0), Some(private.0 + allocation.spill_bytes));

    _ = writeln!(text, "\nprog kernel &{}({})\n{{", info.symbol, params.join(","));
    let json = serde_json::to_string(info).expect("it has only strings and numbers");
    _ = writeln!(text, "  pragma \"brilgpu.kernel\", {};", quoted(&json));
    match (program.signature.group_size, program.signature.group_limit) {
        (Some([x, y, z]), _) => _ = writeln!(text, "  requiredworkgroupsize {x}, {y}, {z};"),
        (_, Some(most)) => _ = writeln!(text, "  maxflatworkgroupsize {most};"),
        _ => {}
    }
    *text += "  requirenopartialworkgroups;\n";
    let segments = [
        ("group_u8 %group", shared),
        ("private_u8 %private", private),
        ("spill_u8 %spills", (allocation.spill_bytes, 8)),
    ];
    for (variable, (bytes, align)) in segments.into_iter().filter(|(_, (bytes, _))| *bytes > 0) {
        _ = writeln!(text, "  align({align}) {variable}[{bytes}];");
    }
    allocation.write(text);
    *text += "};\n";
    Ok(())
}

impl KernelWriter<'_> {
    fn blocks(&mut self) {
        let (function, order) = (self.function, self.program.cfg.order());
        self.code.branch(None, self.run_of(function.entry));
        for &param in order.iter().flat_map(|&block| &function[block].params) {
            self.values[param] =
                Some(Operand::Register(self.code.classes.push(Class::of(function.ty(param)))));
        }
        for &block in order {
            self.code.current = self.run_of(block);
            function[block]
                .insts
                .iter()
                .for_each(|&value| self.values[value] = self.instruction(value));
            self.exit(block);
        }
    }

    fn run_of(&self, block: Block) -> usize {
        1 + RUNS_PER_BLOCK * self.program.cfg.rank(block)
    }

    pub fn value(&self, value: Value) -> Operand {
        let bits = match self.function[value].kind {
            Kind::Undef => 0,
            Kind::Const(bits) => bits,
            _ => return self.values[value].clone().expect("a value is written before its uses"),
        };
        super::arithmetic::constant(self.function.ty(value), bits)
    }

    fn instruction(&mut self, value: Value) -> Option<Operand> {
        use Opcode::*;
        let inst = &self.function[value];
        if let Some(at) = inst.position.as_ref().filter(|at| at.start.row > 0)
            && self.last_line.replace(at.start.row) != Some(at.start.row)
        {
            let file = quoted(at.file.as_deref().unwrap_or_default());
            self.code.effect(format!("loc {} {} {file}", at.start.row, at.start.col.max(1)), &[]);
        }
        let args: Vec<Operand> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        let (op, target) = match inst.kind {
            Kind::Array(_, array) => {
                return Some(self.own_memory(Object::Array(array), self.function.ty(value)));
            }
            Kind::Op(op, target) => (op, target),
            other => unreachable!("an item's program has no {other:?}"),
        };
        Some(match (op.code, target) {
            (Address, Target::Data(id)) => match self.function.ty(value) {
                ty if ty.space() == Some(Space::Shared) => self.own_memory(Object::Data(id), ty),
                _ => self.data.address(&mut self.code, id, 0),
            },
            (Load | Store, _) => return self.access(op, inst, &args),
            (Atomic | AtomicCas | AtomicLoad | AtomicStore, _) => {
                return self.atomic(op, inst, &args);
            }
            (Fence | Barrier | SubgroupBarrier, _) => {
                self.synchronise(op);
                return None;
            }
            (SubgroupActive | SubgroupBallot | SubgroupShuffle, _) => self.across_lanes(&args),
            (LocalId | GroupId | LocalSize | NumGroups | NumAxes, _) => {
                self.position(op, self.function.ty(value))
            }
            _ => self.arithmetic(op.code, inst, &args),
        })
    }

    /// What an instruction gives, which is done once before the first block.
    pub fn at_entry(&mut self, op: String, class: Class, operand: Option<u64>) -> Operand {
        let found = self.from_entry.entry((op, operand)).or_insert_with_key(|(op, _)| {
            let here = std::mem::take(&mut self.code.current);
            let result = self.code.compute(op, class, operand.map(Operand::from).as_slice());
            self.code.current = here;
            result
        });
        found.clone()
    }

    fn position(&mut self, op: Op, ty: Type) -> Operand {
        let name = match op.code {
            Opcode::LocalId => "workitemid_u32",
            Opcode::GroupId => "workgroupid_u32",
            Opcode::LocalSize => "workgroupsize_u32",
            Opcode::NumGroups => "gridgroups_u32",
            _ => "dim_u32",
        };
        let axis = (op.code != Opcode::NumAxes).then(|| op.axis() as u64);
        // Within a block, GCC takes a register that has held an id to hold it still.
        let word = self.at_entry(name.to_owned(), Class::Single, axis);
        self.resize(word, Type::I32, ty)
    }

    fn across_lanes(&mut self, args: &[Operand]) -> Operand {
        if let [value, lane] = args {
            let lane = self.code.compute(
                "and_b32",
                Class::Single,
                &[lane.clone(), (self.program.signature.subgroup_size.unwrap_or(1) - 1).into()],
            );
            return self.code.compute(
                "activelanepermute_b32",
                Class::Single,
                &[value.clone(), lane, 0.into(), 0.into()],
            );
        }
        let words: [Register; 4] = std::array::from_fn(|_| self.code.classes.push(Class::Double));
        self.code.push(
            "activelanemask_v4_b64_b1",
            &words,
            &[args.first().cloned().unwrap_or(1.into())],
        );
        Operand::Register(words[0])
    }

    fn exit(&mut self, block: Block) {
        let here = self.code.current;
        match &self.function[block].exit {
            Exit::Return(_) => self.code.effect("ret", &[]),
            Exit::Jump(edge) => self.follow(edge),
            Exit::Branch(condition, [yes, no]) => {
                let condition = self.value(*condition);
                let condition = Operand::Register(self.code.in_register(condition, Class::Control));
                let detour = (!yes.args.is_empty()).then_some(here + 2);
                self.code.branch(Some(condition), detour.unwrap_or(self.run_of(yes.to)));
                self.code.branch(None, here + 1);
                for (run, edge) in [(here + 1, no)].into_iter().chain(detour.map(|run| (run, yes)))
                {
                    self.code.current = run;
                    self.follow(edge);
                }
            }
        }
    }

    /// The arguments are all read before any parameter is written.
    fn follow(&mut self, edge: &Edge) {
        let params = &self.function[edge.to].params;
        let is_param =
            |arg: &Value| self.function[*arg].kind == Kind::BlockParam && params.contains(arg);
        let mut moves = Vec::new();
        for (&param, arg) in params.iter().zip(&edge.args).filter(|(param, arg)| param != arg) {
            let (to, mut from) =
                (self.value(param).register().expect("it has one"), self.value(*arg));
            if is_param(arg) {
                let class = self.code.classes[to];
                from = self.code.compute(format!("mov_b{}", class.bits()), class, &[from]);
            }
            moves.push((to, from));
        }
        moves.into_iter().for_each(|(to, from)| self.code.copy(to, from));
        self.code.branch(None, self.run_of(edge.to));
    }
}
