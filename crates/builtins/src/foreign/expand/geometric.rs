//! Products and lengths of vectors. Those of 16-bit floats are computed in `f32`.

use super::fold;
use crate::foreign::Builtin;
use crate::foreign::callee::{Callee, Lanes, require};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Opcode, Type};

/// The vectors that a function must be right for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Range {
    Whole,
    /// Those whose squares neither overflow nor vanish.
    Moderate,
}

/// A function of `arity` vectors of floats that gives another, or else one float.
fn over_vectors(
    callee: &Callee,
    arity: usize,
    gives_vector: bool,
    write: impl Fn(&mut Builder, &[Vec<Operand>]) -> Vec<Operand> + 'static,
) -> Option<Builtin> {
    let vector = *callee.params.first().filter(|vector| vector.ty.is_float())?;
    require(callee.params == vec![vector; arity] && (vector.count <= 4 || callee.is_spirv()))?;
    require(callee.result? == if gives_vector { vector } else { Lanes::one(vector.ty) })?;
    let is_narrow = vector.ty.bits() < 32;
    let cast = move |b: &mut Builder, code, ty, lanes: &[Operand]| -> Vec<Operand> {
        lanes.iter().map(|x| if is_narrow { b.op_as(code, ty, [x]) } else { x.clone() }).collect()
    };
    Some(Builtin::new(move |b, args| {
        let wide: Vec<_> =
            args.iter().map(|arg| cast(b, Opcode::Fpext, Type::F32, &arg.parts)).collect();
        let result = write(b, &wide);
        Ok(cast(b, Opcode::Fptrunc, vector.ty, &result))
    }))
}

pub fn dot(callee: &Callee) -> Option<Builtin> {
    over_vectors(callee, 2, false, |b, args| vec![sum_of_products(b, &args[0], &args[1])])
}

pub fn cross(callee: &Callee) -> Option<Builtin> {
    require(matches!(callee.result?.count, 3 | 4))?;
    over_vectors(callee, 2, true, |b, args| {
        let (p, q) = (&args[0], &args[1]);
        let lane = |lane: usize| {
            if lane == 3 {
                return b.float(p[0].ty, 0.0);
            }
            // Fusing would round one product and not the other, and `cross(p, p)` would not be 0.
            let (i, j) = ((lane + 1) % 3, (lane + 2) % 3);
            let products = [(i, j), (j, i)].map(|(i, j)| b.op(Opcode::Fmul, [&p[i], &q[j]]));
            b.op(Opcode::Fsub, &products)
        };
        (0..p.len()).map(lane).collect()
    })
}

pub fn length(callee: &Callee, range: Range) -> Option<Builtin> {
    over_vectors(callee, 1, false, move |b, args| vec![length_of(b, &args[0], range)])
}

pub fn distance(callee: &Callee, range: Range) -> Option<Builtin> {
    over_vectors(callee, 2, false, move |b, args| {
        let pairs = args[0].iter().zip(&args[1]);
        let difference: Vec<_> = pairs.map(|(p, q)| b.op(Opcode::Fsub, [p, q])).collect();
        vec![length_of(b, &difference, range)]
    })
}

pub fn normalize(callee: &Callee, range: Range) -> Option<Builtin> {
    over_vectors(callee, 1, true, move |b, args| {
        let one = b.float(args[0][0].ty, 1.0);
        if range == Range::Moderate {
            let length = plain_length(b, &args[0]);
            let divisor = one_if_zero(b, &length);
            let inverse = b.op(Opcode::Fdiv, [&one, &divisor]);
            return times(b, &args[0], &inverse);
        }
        let vector = infinities_as_ones(b, &args[0]);
        let Scaled { factor, length, .. } = scaled(b, &vector);
        let divisor = one_if_zero(b, &length);
        // Growing comes before the division and shrinking after it, so no lane loses digits.
        let [grow, shrink] = [Opcode::Fmax, Opcode::Fmin].map(|code| b.op(code, [&factor, &one]));
        let grown = times(b, &vector, &grow);
        let divided: Vec<_> = grown.iter().map(|x| b.op(Opcode::Fdiv, [x, &divisor])).collect();
        times(b, &divided, &shrink)
    })
}

fn times(b: &mut Builder, vector: &[Operand], factor: &Operand) -> Vec<Operand> {
    vector.iter().map(|x| b.op(Opcode::Fmul, [x, factor])).collect()
}

/// A divisor that leaves a vector of zeros as it is.
fn one_if_zero(b: &mut Builder, length: &Operand) -> Operand {
    let [zero, one] = [0.0, 1.0].map(|value| b.float(length.ty, value));
    let is_zero = b.op(Opcode::Feq, [length, &zero]);
    b.op(Opcode::Select, [&is_zero, &one, length])
}

/// If any lane is infinite, those become 1 and the others 0, with their signs. NaN stays.
fn infinities_as_ones(b: &mut Builder, vector: &[Operand]) -> Vec<Operand> {
    let [zero, one] = [0.0, 1.0].map(|value| b.float(vector[0].ty, value));
    let infinite: Vec<_> = vector.iter().map(|x| b.op(Opcode::Isinf, [x])).collect();
    let any_infinite = fold(b, Opcode::Or, &infinite);
    let factor = b.op(Opcode::Select, [&any_infinite, &zero, &one]);
    let lane = |(x, is_infinite): (&Operand, &Operand)| {
        let (unit, other) = (b.op(Opcode::Copysign, [&one, x]), b.op(Opcode::Fmul, [x, &factor]));
        b.op(Opcode::Select, [is_infinite, &unit, &other])
    };
    vector.iter().zip(&infinite).map(lane).collect()
}

fn sum_of_products(b: &mut Builder, p: &[Operand], q: &[Operand]) -> Operand {
    let first = b.op(Opcode::Fmul, [&p[0], &q[0]]);
    p.iter().zip(q).skip(1).fold(first, |sum, (x, y)| b.op(Opcode::Fma, [x, y, &sum]))
}

fn plain_length(b: &mut Builder, vector: &[Operand]) -> Operand {
    let squared = sum_of_products(b, vector, vector);
    b.op(Opcode::Sqrt, [&squared])
}

fn length_of(b: &mut Builder, vector: &[Operand], range: Range) -> Operand {
    match (vector, range) {
        ([x], _) => b.op(Opcode::Fabs, [x]),
        (_, Range::Moderate) => plain_length(b, vector),
        (_, Range::Whole) => {
            let Scaled { length, inverse, .. } = scaled(b, vector);
            b.op(Opcode::Fmul, [&length, &inverse])
        }
    }
}

/// The length of a vector times a power of two that keeps its squares in range.
struct Scaled {
    length: Operand,
    factor: Operand,
    inverse: Operand,
}

fn scaled(b: &mut Builder, vector: &[Operand]) -> Scaled {
    let ty = vector[0].ty;
    let (limit, shift) = if ty == Type::FLOAT { (480, 600) } else { (50, 100) };
    let [high, low, up, down, one] =
        [limit, -limit, shift, -shift, 0].map(|exponent| b.float(ty, 2f64.powi(exponent)));
    let magnitudes: Vec<_> = vector.iter().map(|x| b.op(Opcode::Fabs, [x])).collect();
    let largest = fold(b, Opcode::Fmax, &magnitudes);
    let is_huge = b.op(Opcode::Fgt, [&largest, &high]);
    let is_tiny = b.op(Opcode::Flt, [&largest, &low]);
    let [factor, inverse] = [(&down, &up), (&up, &down)].map(|(if_huge, if_tiny)| {
        let otherwise = b.op(Opcode::Select, [&is_tiny, if_tiny, &one]);
        b.op(Opcode::Select, [&is_huge, if_huge, &otherwise])
    });
    let vector = times(b, vector, &factor);
    Scaled { length: plain_length(b, &vector), factor, inverse }
}
