//! Pointer recovery: which registers hold one pointer plus plain numbers.
//!
//! ```text
//! cvta.to.global.u64 %rd2, %rd1;  add.s64 %rd4, %rd2, %rd3;  ld.global.f32 %f1, [%rd4];
//! =>  rd4: int = add rd2 rd3;  p: ptr<i8> = ptradd x rd4;  f1: f32 = load p;
//! ```
//!
//! Such a register keeps only the offset, in its own width, and an access adds that to the base. So
//! its value is exact wherever it wraps, while the compiler and the interpreter see which buffer
//! each access is in. Any other register is an integer, and is made a pointer where it is used.

use super::syntax::{Arg, Function, Instruction, Module, Reg, StateSpace, Var};
use super::types::Ty;
use super::uses::Uses;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Variable(Var),
    /// The pointer that a register is given at the start.
    Input(Reg),
    /// It varies, so the register has a pointer variable beside it.
    Own {
        is_shared: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Holds {
    /// Nothing that has been seen yet.
    #[default]
    Nothing,
    Number,
    Offset(Base),
    /// An integer made from addresses. Added to a pointer, it may lead to another buffer.
    Mixed,
}

/// An instruction that can carry an address into its destination.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Copy(&'a Arg<'a>),
    Add(&'a Arg<'a>, &'a Arg<'a>),
    Subtract(&'a Arg<'a>, &'a Arg<'a>),
    MultiplyAdd([&'a Arg<'a>; 2], &'a Arg<'a>),
    Select([&'a Arg<'a>; 2], &'a Arg<'a>),
    ChangeSpace(&'a Arg<'a>, StateSpace),
    /// Between 32 and 64 bits, which only a shared address survives.
    Resize(&'a Arg<'a>),
}

impl<'a> Step<'a> {
    /// With its destination.
    pub fn of(instruction: &'a Instruction<'a>, function: &Function) -> Option<(Reg, Self)> {
        let width =
            |word| Ty::named(word).filter(|ty| !ty.is_float() && ty.lanes == 1).map(|ty| ty.bits);
        let (&Arg::Register(dest), sources) = instruction.args.split_first()? else { return None };
        let (&last, others) = instruction.modifiers.split_last()?;
        let bits = width(last).filter(|&bits| bits >= 32)?;
        let (step, result) = match (instruction.name, others, sources) {
            ("mov", [], [x]) => (Self::Copy(x), bits),
            ("add", [], [x, y]) => (Self::Add(x, y), bits),
            ("sub", [], [x, y]) => (Self::Subtract(x, y), bits),
            ("mad", ["lo"], [x, y, z]) => (Self::MultiplyAdd([x, y], z), bits),
            ("mad", ["wide"], [x, y, z]) => (Self::MultiplyAdd([x, y], z), 2 * bits),
            ("selp", [], [x, y, condition]) => (Self::Select([x, y], condition), bits),
            ("cvta", ["to", space] | [space], [x]) => {
                (Self::ChangeSpace(x, StateSpace::named(space)?), bits)
            }
            ("cvt", [to], [x]) if width(to)? == bits => (Self::Copy(x), bits),
            ("cvt", [to @ ("u32" | "u64" | "s32" | "s64")], [x]) => (Self::Resize(x), width(to)?),
            _ => return None,
        };
        let ty = function.registers[dest].ty;
        (!ty.is_float() && ty.bits == result).then_some((dest, step))
    }
}

pub struct Pointers<'a> {
    module: &'a Module<'a>,
    function: &'a Function<'a>,
    holds: SecondaryMap<Reg, Holds>,
}

impl<'a> Pointers<'a> {
    /// `inputs` gives what some registers hold at the start.
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        uses: &Uses<'a>,
        inputs: &[(Reg, Holds)],
    ) -> Self {
        let mut pointers = Self { module, function, holds: SecondaryMap::new() };
        inputs.iter().for_each(|&(register, holds)| pointers.holds[register] = holds);
        pointers.settle(uses);
        // What is never given a value is zero.
        for register in function.registers.keys() {
            if pointers.holds[register] == Holds::Nothing {
                pointers.holds[register] = Holds::Number;
            }
        }
        pointers.settle(uses);
        pointers
    }

    fn settle(&mut self, uses: &Uses<'a>) {
        let mut pending: Vec<&Instruction> = self.function.instructions().collect();
        pending.reverse();
        while let Some(instruction) = pending.pop() {
            let (Some(dest), sources) = instruction.dest_and_sources() else { continue };
            let result = match Step::of(instruction, self.function) {
                Some((_, step)) => self.after(step),
                None if matches!(instruction.name, "ld" | "ldu" | "atom" | "set" | "setp") => {
                    Holds::Number
                }
                None => self.computed_from(sources),
            };
            dest.each_register(|register| {
                let joined = self.join(self.holds[register], result);
                if std::mem::replace(&mut self.holds[register], joined) != joined {
                    pending.extend(&uses.readers[register]);
                }
            });
        }
    }

    pub fn in_register(&self, register: Reg) -> Holds {
        self.holds[register]
    }

    pub fn has_own_base(&self, register: Reg) -> bool {
        matches!(self.holds[register], Holds::Offset(Base::Own { .. }))
    }

    pub fn held_by(&self, arg: &Arg) -> Holds {
        match arg {
            Arg::Register(register) => self.holds[*register],
            Arg::Variable(variable) => Holds::Offset(Base::Variable(*variable)),
            Arg::Plus(base, _) | Arg::Memory(base) => self.held_by(base),
            _ => self.computed_from([arg]),
        }
    }

    fn computed_from<'i>(&self, sources: impl IntoIterator<Item = &'i Arg<'i>>) -> Holds {
        let mut holds = Holds::Number;
        for source in sources {
            source.each_leaf(&mut |leaf| match *leaf {
                Arg::Register(own) | Arg::Field(own, _)
                    if matches!(self.holds[own], Holds::Nothing | Holds::Number) => {}
                Arg::Register(_) | Arg::Field(..) | Arg::Variable(_) => holds = Holds::Mixed,
                _ => {}
            });
        }
        holds
    }

    fn after(&self, step: Step) -> Holds {
        use Holds::*;
        let add = |x, y| match (x, y) {
            (Nothing, _) | (_, Nothing) => Nothing,
            (Number, other) | (other, Number) => other,
            _ => Mixed,
        };
        match step {
            Step::Copy(x) => self.held_by(x),
            Step::Add(x, y) => add(self.held_by(x), self.held_by(y)),
            Step::Subtract(x, y) => add(self.held_by(x), self.computed_from([y])),
            Step::MultiplyAdd(factors, z) => add(self.computed_from(factors), self.held_by(z)),
            Step::Select([x, y], _) => self.join(self.held_by(x), self.held_by(y)),
            Step::ChangeSpace(x, space) => match self.held_by(x) {
                Number | Mixed => Offset(Base::Own { is_shared: space == StateSpace::Shared }),
                holds => holds,
            },
            Step::Resize(x) => match self.held_by(x) {
                Offset(base) if !self.is_shared(base) => Mixed,
                holds => holds,
            },
        }
    }

    fn join(&self, x: Holds, y: Holds) -> Holds {
        match (x, y) {
            (Holds::Nothing, other) | (other, Holds::Nothing) => other,
            _ if x == y => x,
            (Holds::Offset(x), Holds::Offset(y)) => {
                Holds::Offset(Base::Own { is_shared: self.is_shared(x) && self.is_shared(y) })
            }
            _ => Holds::Mixed,
        }
    }

    fn is_shared(&self, base: Base) -> bool {
        match base {
            Base::Variable(id) => self.module.variables[id].space == StateSpace::Shared,
            Base::Input(_) => false,
            Base::Own { is_shared } => is_shared,
        }
    }
}

/// The registers that evidently hold an address in device memory, found by going back from the
/// accesses. A kernel's parameter that is among them becomes a pointer.
pub fn evident_addresses(function: &Function, uses: &Uses) -> FxHashSet<Reg> {
    let is_in_device_memory = |instruction: &&Instruction| {
        let mut spaces = instruction.modifiers.iter().filter_map(|word| StateSpace::named(word));
        spaces.all(|space| matches!(space, StateSpace::Global | StateSpace::Const))
    };
    let mut pending = Vec::new();
    for instruction in function.instructions().filter(is_in_device_memory) {
        let addresses = instruction.dest_and_sources().1.iter();
        for address in
            addresses.filter(|arg| instruction.name == "cvta" || matches!(arg, Arg::Memory(_)))
        {
            address.each_register(|register| pending.push(register));
        }
    }
    let mut found = FxHashSet::default();
    while let Some(register) = pending.pop() {
        if !found.insert(register) {
            continue;
        }
        let source = |writer: &&Instruction| base_of(Step::of(writer, function)?.1, uses);
        let mut sources =
            uses.writers[register].iter().map(source).filter(|&own| own != Some(register));
        // With several, the register may be serving for different things in turn.
        if let Some(first) = sources.next().filter(|first| sources.all(|other| other == *first)) {
            pending.extend(first);
        }
    }
    found
}

/// The operand that must be an address if the result is one in device memory.
fn base_of(step: Step, uses: &Uses) -> Option<Reg> {
    const DEPTH: u32 = 4;
    let base = match step {
        Step::Copy(x)
        | Step::MultiplyAdd(_, x)
        | Step::ChangeSpace(x, StateSpace::Global | StateSpace::Const) => x,
        Step::Add(x, y) | Step::Subtract(x, y) if is_evident_offset(y, uses, DEPTH) => x,
        Step::Add(x, y) if is_evident_offset(x, uses, DEPTH) => y,
        _ => return None,
    };
    if let Arg::Register(register) = *base { Some(register) } else { None }
}

fn is_evident_offset(arg: &Arg, uses: &Uses, depth: u32) -> bool {
    let Arg::Register(register) = *arg else {
        return matches!(arg, Arg::Int(_) | Arg::Component(..));
    };
    let gives_offset = |writer: &&Instruction| match (writer.name, writer.dest_and_sources().1) {
        ("mul" | "mul24" | "shl" | "cvt", _) => true,
        ("mad", [_, _, sources @ ..]) | ("mov" | "add" | "sub", sources) if sources.len() <= 2 => {
            sources.iter().all(|source| is_evident_offset(source, uses, depth - 1))
        }
        _ => false,
    };
    let writers = &uses.writers[register];
    depth > 0 && (1..=2).contains(&writers.len()) && writers.iter().all(gives_offset)
}
