//! Comparisons, tests and selection.

use super::float::Finish;
use super::form::Form;
use super::integer::by_sign;
use crate::Refusable;
use crate::ptx::operands::pack;
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_builtins::nvidia::float::flush;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

const COMPARED: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f32 f64 bf16 f16x2 bf16x2";
const SELECTED: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";

pub fn compare_integers(
    b: &mut Builder,
    ty: Ty,
    relation: &str,
    operands: [&Operand; 2],
) -> Operand {
    use Opcode::*;
    let code = match relation {
        "eq" => Eq,
        "ne" => Ne,
        "lt" => by_sign(ty, Lt, Ult),
        "le" => by_sign(ty, Le, Ule),
        "gt" => by_sign(ty, Gt, Ugt),
        "ge" => by_sign(ty, Ge, Uge),
        "lo" => Ult,
        "ls" => Ule,
        "hi" => Ugt,
        _ => Uge,
    };
    b.op(code, operands)
}

/// A final `u` makes a relation true on NaN, so it is the complement of its opposite.
fn compare_floats(b: &mut Builder, relation: &str, operands: [&Operand; 2]) -> Operand {
    use Opcode::*;
    let opposite = match relation {
        "eq" => return b.op(Feq, operands),
        "neu" => return b.op(Fne, operands),
        "lt" => return b.op(Flt, operands),
        "le" => return b.op(Fle, operands),
        "gt" => return b.op(Fgt, operands),
        "ge" => return b.op(Fge, operands),
        "ne" | "nan" => {
            let either = match relation {
                "ne" => [Flt, Fgt].map(|code| b.op(code, operands)),
                _ => operands.map(|x| b.op(Fne, [x, x])),
            };
            return b.op(Or, &either);
        }
        "equ" => "ne",
        "ltu" => "ge",
        "leu" => "gt",
        "gtu" => "le",
        "geu" => "lt",
        _ => "nan",
    };
    let opposite = compare_floats(b, opposite, operands);
    b.op(Not, [&opposite])
}

/// `setp`, which gives predicates, and `set`, which gives numbers.
pub fn set(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let result = match form.name {
        "set" => Some(form.ty("u16 s16 u32 s32 f16 bf16 f32 f16x2 bf16x2")?),
        _ => None,
    };
    let ty = form.ty(COMPARED)?;
    let relation = form.require(match ty.is_float() {
        true => "eq ne lt le gt ge equ neu ltu leu gtu geu num nan",
        false => "eq ne lt le gt ge lo ls hi hs",
    })?;
    let mut finish = Finish::default();
    if ty.is_float() {
        finish.flushes = Finish::flushes(t, form, ty.lane() == Type::F32);
    }
    let combine = form.take(|word| match word {
        "and" => Some(Opcode::And),
        "or" => Some(Opcode::Or),
        "xor" => Some(Opcode::Xor),
        _ => None,
    });
    let other = form.last_if(combine.is_some()).map(|arg| t.read(arg, Type::BOOL)).transpose()?;
    let [dest, x, y] = form.operands()?;
    let (x, y, b) = (t.read_lanes(x, ty)?, t.read_lanes(y, ty)?, &mut *t.b);
    let compare = |(x, y): (&Operand, &Operand)| {
        let [x, y] = [x, y].map(|number| finish.operand(b, number));
        if ty.is_float() {
            compare_floats(b, relation, [&x, &y])
        } else {
            compare_integers(b, ty, relation, [&x, &y])
        }
    };
    let mut truths: Vec<Operand> = x.iter().zip(&y).map(compare).collect();
    // The second of `p|q` is the other lane's answer, or else the complement.
    if let (Arg::Pair(_), [only]) = (dest, &truths[..]) {
        truths.push(b.op(Opcode::Not, [only]));
    }
    if let Some((code, other)) = combine.zip(other) {
        truths.iter_mut().for_each(|truth| *truth = b.op(code, [&*truth, &other]));
    }
    let Some(result) = result else {
        return t.write_pair(dest, &[truths[0].clone(), truths[truths.len() - 1].clone()]);
    };
    let fits =
        if result.is_float() { result.lanes == ty.lanes } else { result.bits >= 16 * ty.lanes };
    if !fits {
        return Err("its result does not have a place for each lane".to_owned());
    }
    let number = |truth: &Operand| match result.is_float() {
        true => {
            let [one, zero] = [1.0, 0.0].map(|value| b.float(result.lane(), value));
            b.op(Opcode::Select, [truth, &one, &zero])
        }
        false => b.resize(truth, Type::holding(result.bits / ty.lanes), true),
    };
    let lanes: Vec<Operand> = truths[..ty.lanes as usize].iter().map(number).collect();
    let whole = pack(b, &lanes);
    t.write(dest, &whole)
}

/// `selp` chooses by a predicate, and `slct` by whether a number is at least 0.
pub fn select(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (ty, [dest, x, y, chooser]) = (form.ty(SELECTED)?, form.operands()?);
    let condition = if form.name == "selp" {
        t.read(chooser, Type::BOOL)?
    } else {
        let tested = form.ty("s32 f32")?;
        let (mut number, zero) = (t.read(chooser, tested.lane())?, t.b.constant(tested.lane(), 0));
        if tested.is_float() && Finish::flushes(t, form, true) {
            number = flush(t.b, &number);
        }
        t.b.op(if tested.is_float() { Opcode::Fge } else { Opcode::Ge }, [&number, &zero])
    };
    let [x, y] = t.read_all([x, y], ty.lane())?;
    let chosen = t.b.op(Opcode::Select, [&condition, &x, &y]);
    t.write(dest, &chosen)
}

/// `testp`, for which a zero is normal.
pub fn classify(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let class = form.require("finite infinite number notanumber normal subnormal")?;
    t.lanewise(form.ty("f32 f64")?, form.with_sources(1)?, |b, operands| {
        let x = &operands[0];
        match class {
            "finite" => b.op(Opcode::Isfinite, [x]),
            "infinite" => b.op(Opcode::Isinf, [x]),
            "number" => b.op(Opcode::Feq, [x, x]),
            "notanumber" => b.op(Opcode::Fne, [x, x]),
            _ => {
                let (flushed, is_finite) = (flush(b, x), b.op(Opcode::Isfinite, [x]));
                let fits =
                    b.op(if class == "normal" { Opcode::Feq } else { Opcode::Fne }, [&flushed, x]);
                b.op(Opcode::And, [&is_finite, &fits])
            }
        }
    })
}
