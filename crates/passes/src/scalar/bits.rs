//! Turns what a compiler wrote with bits back into the sums that they stand for, so that an index
//! still shows its stride.
//!
//! ```text
//! even: i32 = shl i c1;  odd: i32 = or even c1;   =>   odd: i32 = add even c1;
//! ```

use crate::analysis::{Cfg, PossibleBits};
use crate::ssa::{Function, Kind, Rewrite, expand};
use brilgpu_ir::{Opcode, Target};

pub(crate) fn recover_sums(function: &mut Function) {
    let bits = PossibleBits::new(function, &Cfg::new(function));
    expand(function, |cursor, op, value| {
        let function = &*cursor.function;
        let Some(ty) = function[value].ty.filter(|ty| ty.is_int()) else { return Rewrite::Keep };
        match (op.code, &function[value].args[..]) {
            // Such as the sign of a position, which a signed division starts by taking.
            _ if bits.of(function, value) == 0 => Rewrite::With(cursor.constant(ty, 0)),
            // Half of a rotation is no index.
            (Opcode::Or, &[x, y])
                if function[x].is(Opcode::Lshr) || function[y].is(Opcode::Lshr) =>
            {
                Rewrite::Keep
            }
            (Opcode::Or, &[x, y]) if bits.of(function, x) & bits.of(function, y) == 0 => {
                cursor.function[value].kind = Kind::Op(Opcode::Add.into(), Target::None);
                Rewrite::Keep
            }
            _ => Rewrite::Keep,
        }
    });
}
