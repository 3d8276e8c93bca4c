//! The meaning of every primitive arithmetic opcode, shared by the interpreter and constant
//! folding. Values are bits, zero-extended to 64.

mod exact;
mod float;

pub use float::{from_f64, to_f64};

use crate::{Op, Opcode, Scalar};

/// Why an operation has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    DivisionByZero,
    NotACharacter,
    /// No error, but the language leaves the result open.
    Unspecified,
    /// The opcode is not primitive arithmetic: its operands alone do not decide it.
    NotArithmetic,
}

/// Applies `op` to operands of type `operand` (its signature's `T`), giving a `result`.
/// Operands that the opcode does not take are ignored.
#[inline]
pub fn eval(op: Op, operand: Scalar, result: Scalar, args: [u64; 3]) -> Result<u64, NoValue> {
    use Opcode::*;
    let [a, b, c] = args;
    let (signed_a, signed_b) = (operand.signed(a), operand.signed(b));
    let width = operand.bits();
    let shift = b as u32 & (width - 1);
    let value = match op.code {
        Div | Rem | Udiv | Urem if b == 0 => return Err(NoValue::DivisionByZero),
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div => signed_a.wrapping_div(signed_b) as u64,
        Rem => signed_a.wrapping_rem(signed_b) as u64,
        Udiv => a / b,
        Urem => a % b,
        SmulHi => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        UmulHi => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Not => !a,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << shift,
        Lshr => a >> shift,
        Ashr => (signed_a >> shift) as u64,
        Smin => signed_a.min(signed_b) as u64,
        Smax => signed_a.max(signed_b) as u64,
        Umin => a.min(b),
        Umax => a.max(b),
        Abs => signed_a.unsigned_abs(),
        Popcount => a.count_ones().into(),
        Clz => (a.leading_zeros() - (64 - width)).into(),
        Ctz => a.trailing_zeros().min(width).into(),
        Bitreverse => a.reverse_bits() >> (64 - width),
        Bswap => a.swap_bytes() >> (64 - width),
        Eq | Ceq => (a == b).into(),
        Ne => (a != b).into(),
        Lt => (signed_a < signed_b).into(),
        Le => (signed_a <= signed_b).into(),
        Gt => (signed_a > signed_b).into(),
        Ge => (signed_a >= signed_b).into(),
        Ult | Clt => (a < b).into(),
        Ule | Cle => (a <= b).into(),
        Ugt | Cgt => (a > b).into(),
        Uge | Cge => (a >= b).into(),
        Select if a != 0 => b,
        Select => c,
        Sext => signed_a as u64,
        Id | Trunc | Zext | Bitcast | Ptrcast | Ptrtoint | Inttoptr | Char2int | Float2bits
        | Bits2float => a,
        Int2char => {
            u32::try_from(a).ok().and_then(char::from_u32).ok_or(NoValue::NotACharacter)?.into()
        }
        _ => return float::eval(op, operand, result, args),
    };
    Ok(result.wrap(value))
}
