//! An instruction in the form that the fast loop reads, and the choice of that form.

use brilgpu_ir::eval::{NoValue, eval};
use brilgpu_ir::opcode::{Effect, Rounding};
use brilgpu_ir::{Function, Instr, Op, Opcode, Scalar, Type};

/// The fast loop's special cases. Unless said otherwise, `a`, `b` and `c` are operands' slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// No special case: the engine looks at the instruction itself.
    General,
    Nothing,
    /// `a` and `b` are the low and high halves.
    Const,
    Copy,
    Select,
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    Not,
    Shl,
    Lshr,
    Ashr,
    Eq,
    Ne,
    Lt,
    Le,
    Ult,
    Ule,
    /// Keeps the bits that the result has.
    Wrap,
    /// `detail` is the number of bits that the result lacks.
    Sext,
    Fadd64,
    Fsub64,
    Fmul64,
    Fdiv64,
    Feq64,
    Flt64,
    Fle64,
    Fadd32,
    Fsub32,
    Fmul32,
    Fdiv32,
    Fma32,
    Flt32,
    Fle32,
    Sitofp64,
    Sitofp32,
    /// Any other arithmetic. `detail` is the index of its [`Operation`].
    Eval,
    /// `detail` is the element's size.
    Ptradd,
    /// `detail` is the element's size, and `c` its alignment.
    Load,
    LoadPointer,
    Store,
    /// To step `b`.
    Jump,
    /// To step `b` or `c`.
    Branch,
    /// Notes for `phi` that label `a` was reached, in the two slots from `dest`.
    Label,
    /// Of routine `a`, with the program's arguments from `b` up to `c`.
    Call,
    Return,
    ReturnNothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    /// What it adds to the instruction count.
    pub cost: u8,
    /// How many bits of 64 its integers lack.
    pub unused_bits: u8,
    pub dest: u32,
    pub a: u32,
    pub b: u32,
    pub c: u32,
    pub detail: u32,
}

/// An arithmetic opcode at particular types.
#[derive(Clone, Copy)]
pub struct Operation {
    pub op: Op,
    pub operand: Scalar,
    pub result: Scalar,
}

impl Operation {
    /// Kept out of line, so that the fast loop stays small.
    #[inline(never)]
    pub fn apply(&self, args: [u64; 3]) -> Result<u64, NoValue> {
        eval(self.op, self.operand, self.result, args)
    }
}

/// Whether its operands alone decide its result. Most pure opcodes without any ask about a device.
pub fn is_arithmetic(instr: &Instr) -> bool {
    matches!(instr.op.code, Opcode::Finf | Opcode::Fnan)
        || matches!(instr.op.info().effect, Effect::Pure | Effect::Partial)
            && !instr.args.is_empty()
            && instr.op.code != Opcode::InSpace
}

fn unused_bits(ty: Type) -> u8 {
    (64 - ty.bits()) as u8
}

impl Step {
    pub const fn new(action: Action) -> Self {
        Self { action, cost: 0, unused_bits: 0, dest: 0, a: 0, b: 0, c: 0, detail: 0 }
    }

    /// The step for an instruction, apart from what depends on the layout of the program.
    pub fn select(function: &Function, instr: &Instr) -> Self {
        let slot = |index: usize| instr.args.get(index).or(instr.args.last());
        let [a, b, c] = [0, 1, 2].map(|index| slot(index).map_or(0, |var| var.as_u32()));
        let dest = instr.dest.map_or(0, |var| var.as_u32());
        let unused_bits = unused_bits(instr.ty);
        let step = Self { dest, a, b, c, unused_bits, ..Self::new(Action::General) };
        let mut vars = instr.args.iter().chain(&instr.dest);
        if vars.any(|&var| function.type_of(var).mentions_any()) {
            return step;
        }
        step.specialised(function, instr)
    }

    fn specialised(self, function: &Function, instr: &Instr) -> Self {
        use Opcode::*;
        let with = |action| Self { action, ..self };
        let swapped = |action| Self { action, a: self.b, b: self.a, ..self };
        let result = instr.dest.map_or(instr.ty, |dest| function.type_of(dest));
        let size = instr.ty.size() as u32;
        let align = instr.op.align.map_or(size, u32::from).max(size);
        let accessing = |action| Self { action, c: align, detail: size, ..self };
        let nearest = instr.op.rounding == Rounding::NearestEven;
        let (double, single) =
            (nearest && instr.ty == Type::FLOAT, nearest && instr.ty == Type::F32);
        match instr.op.code {
            Const => {
                Self { a: instr.value as u32, b: (instr.value >> 32) as u32, ..with(Action::Const) }
            }
            Id | Set | Get | Specialize => with(Action::Copy),
            Ptrcast if result.space() == instr.ty.space() => with(Action::Copy),
            Select => with(Action::Select),
            Add => with(Action::Add),
            Sub => with(Action::Sub),
            Mul => with(Action::Mul),
            Div => with(Action::Div),
            And => with(Action::And),
            Or => with(Action::Or),
            Xor => with(Action::Xor),
            Not => with(Action::Not),
            Shl => with(Action::Shl),
            Lshr => with(Action::Lshr),
            Ashr => with(Action::Ashr),
            Eq | Ceq => with(Action::Eq),
            Ne => with(Action::Ne),
            Lt => with(Action::Lt),
            Le => with(Action::Le),
            Gt => swapped(Action::Lt),
            Ge => swapped(Action::Le),
            Ult | Clt => with(Action::Ult),
            Ule | Cle => with(Action::Ule),
            Ugt | Cgt => swapped(Action::Ult),
            Uge | Cge => swapped(Action::Ule),
            Trunc | Zext | Bitcast | Ptrtoint | Char2int | Float2bits | Bits2float => {
                Self { unused_bits: unused_bits(result), ..with(Action::Wrap) }
            }
            Sext => Self { detail: unused_bits(result).into(), ..with(Action::Sext) },
            Fadd if double => with(Action::Fadd64),
            Fsub if double => with(Action::Fsub64),
            Fmul if double => with(Action::Fmul64),
            Fdiv if double => with(Action::Fdiv64),
            Feq if double => with(Action::Feq64),
            Flt if double => with(Action::Flt64),
            Fle if double => with(Action::Fle64),
            Fgt if double => swapped(Action::Flt64),
            Fge if double => swapped(Action::Fle64),
            Fadd if single => with(Action::Fadd32),
            Fsub if single => with(Action::Fsub32),
            Fmul if single => with(Action::Fmul32),
            Fdiv if single => with(Action::Fdiv32),
            Fma | Mad if single => with(Action::Fma32),
            Flt if single => with(Action::Flt32),
            Fle if single => with(Action::Fle32),
            Fgt if single => swapped(Action::Flt32),
            Fge if single => swapped(Action::Fle32),
            Sitofp if nearest && result == Type::FLOAT => with(Action::Sitofp64),
            Sitofp if nearest && result == Type::F32 => with(Action::Sitofp32),
            Ptradd => {
                let unused_bits = unused_bits(function.type_of(instr.args[1]));
                Self { unused_bits, detail: size, ..with(Action::Ptradd) }
            }
            Load if instr.ty.is_pointer() => accessing(Action::LoadPointer),
            Load => accessing(Action::Load),
            Store => accessing(Action::Store),
            Jmp => with(Action::Jump),
            Br => with(Action::Branch),
            Call => with(Action::Call),
            Ret if instr.args.is_empty() => with(Action::ReturnNothing),
            Ret => with(Action::Return),
            Fence => self,
            Nop => with(Action::Nothing),
            Ptrcast | Inttoptr | Finf | Fnan => self,
            _ if instr.op.info().effect == Effect::Marker => with(Action::Nothing),
            _ if is_arithmetic(instr) => with(Action::Eval),
            _ => self,
        }
    }
}
