//! Dot products of four bytes, given as a vector or packed in a word.

use super::fold;
use crate::foreign::Builtin;
use crate::foreign::callee::{Callee, Lanes, Sign, require};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

const BYTES: Lanes = Lanes { ty: Type::I8, count: 4 };

/// A third operand is added with saturation. SPIR-V ends a packed call with the format.
pub fn dot(callee: &Callee, signs: [Sign; 2]) -> Option<Builtin> {
    let (stem, &factor) = (&callee.name.stem, callee.params.first()?);
    let (accumulates, is_packed) =
        (stem.contains("acc_sat") || stem.contains("AccSat"), factor != BYTES);
    let words = usize::from(accumulates) + usize::from(is_packed && callee.is_spirv());
    require(callee.params == [vec![factor; 2], vec![Lanes::I32; words]].concat())?;
    require(callee.result? == Lanes::I32 && (!is_packed || factor == Lanes::I32))?;
    if !callee.is_spirv() {
        require(is_packed == stem.contains("packed"))?;
        match [callee.sign(0), callee.sign(1)] {
            _ if is_packed => {}
            [Some(first), Some(second)] => require([first, second] == signs)?,
            _ => return Some(callee.refuse_for_unknown_sign()),
        }
    }
    let add = if signs == [Sign::Unsigned; 2] { Opcode::UaddSat } else { Opcode::SaddSat };
    Some(Builtin::new(move |b, args| {
        let product = |lane| {
            let factors = [0, 1].map(|side| byte(b, &args[side].parts, lane, signs[side]));
            b.op(Opcode::Mul, &factors)
        };
        let products: Vec<_> = (0..4).map(product).collect();
        let sum = fold(b, Opcode::Add, &products);
        Ok(vec![if accumulates { b.op(add, [&sum, &args[2].parts[0]]) } else { sum }])
    }))
}

fn byte(b: &mut Builder, parts: &[Operand], lane: usize, sign: Sign) -> Operand {
    let low = match parts {
        [word] => b.with(Opcode::Lshr, word, 8 * lane as i64),
        _ => parts[lane].clone(),
    };
    let byte = b.resize(&low, Type::I8, false);
    b.resize(&byte, Type::I32, sign == Sign::Signed)
}
