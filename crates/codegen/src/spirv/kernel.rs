//! One kernel's function: its blocks, its phis, and which writer takes each instruction.

use super::Features;
use super::assembler::{Assembler, MAX_OPERANDS, Section, string};
use super::builtins::is_builtin;
use super::data::ModuleData;
use super::types::Value;
use brilgpu_ir::{DataId, Diagnostic, Opcode, Position, Space, Target, Type};
use brilgpu_passes::gpu::ItemProgram;
use brilgpu_passes::ssa::{self, Block, Edge, Exit, Function, Kind};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Capability, ExecutionMode, ExecutionModel, Op, Word};
use std::collections::BTreeMap;
use std::mem::take;

/// As a hint names that type.
const FLOAT4: Word = 4 << 16 | 5;

pub(super) struct KernelWriter<'a, 'm> {
    pub asm: &'a mut Assembler,
    pub data: &'a mut ModuleData<'m>,
    pub features: &'a Features,
    pub program: &'a ItemProgram,
    pub function: &'a Function,
    pub values: SecondaryMap<ssa::Value, Option<Value>>,
    /// The private arrays, which must open the first block.
    pub variables: Section,
    pub builtins: BTreeMap<BuiltIn, Word>,
    addresses: FxHashMap<DataId, Value>,
    labels: SecondaryMap<Block, Word>,
    /// For each block parameter, pairs of a value and the label that it comes from.
    incoming: FxHashMap<ssa::Value, Vec<Word>>,
}

impl<'a, 'm> KernelWriter<'a, 'm> {
    pub fn new(
        asm: &'a mut Assembler,
        data: &'a mut ModuleData<'m>,
        features: &'a Features,
        program: &'a ItemProgram,
    ) -> Self {
        let mut labels = SecondaryMap::new();
        program.cfg.order().iter().for_each(|&block| labels[block] = asm.fresh());
        Self {
            asm,
            data,
            features,
            program,
            function: &program.function,
            values: SecondaryMap::new(),
            variables: Section::default(),
            builtins: BTreeMap::new(),
            addresses: FxHashMap::default(),
            labels,
            incoming: FxHashMap::default(),
        }
    }

    pub fn write(mut self, symbol: &str) -> Result<(), Diagnostic> {
        let position = &self.data.module[self.program.kernel].position;
        if symbol.len() > MAX_OPERANDS || self.function.params.len() > MAX_OPERANDS / 8 {
            return Err(Diagnostic::at(position, "the kernel's heading is too long for SPIR-V"));
        }
        let id = self.receive_parameters();
        self.bring_data()?;
        self.admit("the kernel", position)?;
        self.asm.code.push(Op::Branch, &[self.labels[self.function.entry]]);
        let prologue = take(&mut self.asm.code);

        // Lanes that have parted tend to rejoin at the earliest block that any is at.
        let order = self.program.cfg.order_by_loops();
        let bodies: Vec<Section> =
            order.iter().map(|&block| self.block(block)).collect::<Result<_, _>>()?;
        self.admit("the kernel", position)?;

        let start = self.asm.fresh();
        self.asm.functions.push(Op::Label, &[start]);
        self.asm.functions.append(take(&mut self.variables));
        self.asm.functions.append(prologue);
        for (&block, body) in order.iter().zip(bodies) {
            self.asm.functions.push(Op::Label, &[self.labels[block]]);
            for param in &self.function[block].params {
                let phi = self.values[*param].expect("the block is written");
                let operands = [&[phi.ty.id, phi.id][..], &self.incoming[param]].concat();
                if operands.len() > MAX_OPERANDS {
                    return Err(Diagnostic::at(position, "too many branches meet for SPIR-V"));
                }
                self.asm.functions.push(Op::Phi, &operands);
            }
            self.asm.functions.append(body);
        }
        self.asm.functions.push(Op::FunctionEnd, &[]);
        self.declare_entry_point(id, symbol);
        Ok(())
    }

    /// Each kernel has shared data of its own.
    fn bring_data(&mut self) -> Result<(), Diagnostic> {
        let module = self.data.module;
        let is_shared = |&id: &DataId| module[id].ty.space() == Some(Space::Shared);
        let (shared, global): (Vec<_>, Vec<_>) =
            self.program.data.iter().copied().partition(is_shared);
        for id in shared {
            let array = self.array(module[id].ty, (module[id].size, module[id].align));
            self.addresses.insert(id, array);
        }
        for (id, mut address) in self.data.bring(self.asm, &global)? {
            if module[id].ty.space() == Some(Space::Global) {
                address = self.variable_address(address);
            }
            self.addresses.insert(id, address);
        }
        Ok(())
    }

    fn declare_entry_point(&mut self, id: Word, symbol: &str) {
        let inputs = self.builtins.values().copied().collect();
        let entry = [vec![ExecutionModel::Kernel as Word, id], string(symbol), inputs];
        self.asm.entry_points.push(Op::EntryPoint, &entry.concat());
        let mut modes = vec![vec![id, ExecutionMode::ContractionOff as Word]];
        if let Some([x, y, z]) = self.program.signature.group_size {
            let sizes = [x, y, z].map(|size| Word::try_from(size).unwrap_or(Word::MAX));
            modes.push([&[id, ExecutionMode::LocalSize as Word][..], &sizes].concat());
        }
        if let Some(size) = self.wave() {
            self.asm.require(Capability::SubgroupDispatch);
            modes.push(vec![id, ExecutionMode::SubgroupSize as Word, size as Word]);
        } else if self.features.is_cpu {
            // This turns off the vectoriser of Intel's runtime, which can lose a value that is
            // chosen by nested branches. Subgroups cannot do without it.
            modes.push(vec![id, ExecutionMode::VecTypeHint as Word, FLOAT4]);
        }
        modes.iter().for_each(|mode| self.asm.modes.push(Op::ExecutionMode, mode));
    }

    /// Refuses what has just been written, if it took a capability that the device lacks.
    fn admit(&self, what: &str, position: &Option<Position>) -> Result<(), Diagnostic> {
        let missing = self.asm.capabilities.iter().find_map(|&used| self.features.missing(used));
        missing.map_or(Ok(()), |feature| Err(refusal(what, feature, position)))
    }

    pub fn value(&mut self, value: ssa::Value) -> Value {
        let ty = self.function.ty(value);
        match self.function[value].kind {
            Kind::Undef | Kind::Const(0) if ty.is_pointer() => {
                let ty = self.asm.ty(ty);
                self.asm.null(ty)
            }
            Kind::Const(bits) if ty.is_pointer() => {
                let address = self.asm.constant(Type::INT, bits);
                self.asm.pointer_at(address, ty)
            }
            Kind::Undef => self.asm.constant(ty, 0),
            Kind::Const(bits) => self.asm.constant(ty, bits),
            _ => self.values[value].expect("a value is written before its uses"),
        }
    }

    /// The block, without its label and phis.
    fn block(&mut self, block: Block) -> Result<Section, Diagnostic> {
        let function = self.function;
        for &param in &function[block].params {
            let ty = self.asm.ty(function.ty(param));
            self.values[param] = Some(Value { id: self.asm.fresh(), ty });
        }
        for &value in &function[block].insts {
            self.values[value] = self.instruction(value)?;
            if let Some(op) = function[value].op() {
                self.admit(&format!("`{op}`"), &function[value].position)?;
            }
        }
        self.exit(block);
        Ok(take(&mut self.asm.code))
    }

    fn instruction(&mut self, value: ssa::Value) -> Result<Option<Value>, Diagnostic> {
        use Opcode::*;
        let inst = &self.function[value];
        let (op, target) = match inst.kind {
            Kind::Array(..) => {
                let (ty, layout) = (self.function.ty(value), self.function.array_layout(value));
                return Ok(Some(self.array(ty, layout)));
            }
            Kind::Text(text) => {
                return Ok(Some(self.data.text(self.asm, &self.program.texts[text])));
            }
            Kind::Op(op, target) => (op, target),
            other => unreachable!("an item's program has no {other:?}"),
        };
        if op.code == Printf {
            return self.printf(inst).map(|()| None);
        }
        let args: Vec<Value> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        Ok(match (op.code, target) {
            (Address, Target::Data(id)) => Some(self.addresses[&id]),
            (Load | Store, _) => self.access(op, inst, &args),
            (Atomic | AtomicCas | AtomicLoad | AtomicStore | Fence, _) => {
                self.admit_order(op, &inst.position)?;
                self.atomic(op, inst, &args)
            }
            (Barrier | SubgroupBarrier, _) => {
                self.barrier(op.code);
                None
            }
            (SubgroupActive | SubgroupBallot | SubgroupShuffle, _) => {
                Some(self.across_lanes(op.code, &args))
            }
            (LocalId | GroupId | LocalSize | NumGroups | GlobalOffset | NumAxes, _) => {
                Some(self.position(op, self.function.ty(value)))
            }
            // OpenCL cannot stop a launch.
            (Trap, _) => None,
            _ if self.features.keeps_builtins && inst.ty.is_some_and(|ty| is_builtin(op, ty)) => {
                Some(self.builtin(op.code, inst, &args))
            }
            _ => Some(self.arithmetic(op.code, inst, &args)),
        })
    }

    fn exit(&mut self, block: Block) {
        let here = self.labels[block];
        match &self.function[block].exit {
            Exit::Return(_) => self.asm.code.push(Op::Return, &[]),
            Exit::Jump(edge) => {
                let to = self.follow(here, edge);
                self.asm.code.push(Op::Branch, &[to]);
            }
            // A phi tells edges apart by their blocks, so the second gets one of its own.
            Exit::Branch(condition, [yes, no]) if yes.to == no.to => {
                let (condition, detour) = (self.value(*condition), self.asm.fresh());
                let to = self.follow(here, yes);
                self.asm.code.push(Op::BranchConditional, &[condition.id, to, detour]);
                self.asm.code.push(Op::Label, &[detour]);
                self.follow(detour, no);
                self.asm.code.push(Op::Branch, &[to]);
            }
            Exit::Branch(condition, edges) => {
                let condition = self.value(*condition);
                let [yes, no] = edges.each_ref().map(|edge| self.follow(here, edge));
                self.asm.code.push(Op::BranchConditional, &[condition.id, yes, no]);
            }
        }
    }

    /// Passes an edge's arguments, and gives the label that it leads to.
    fn follow(&mut self, from: Word, edge: &Edge) -> Word {
        for (&param, &arg) in self.function[edge.to].params.iter().zip(&edge.args) {
            let arg = self.value(arg);
            let arg = self.asm.fit(arg, self.function.ty(param));
            self.incoming.entry(param).or_default().extend([arg.id, from]);
        }
        self.labels[edge.to]
    }
}

pub(super) fn refusal(what: &str, feature: &str, position: &Option<Position>) -> Diagnostic {
    Diagnostic::at(position, format!("{what} needs {feature}, which the device does not have"))
}
