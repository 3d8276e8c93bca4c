//! Turns a private array into SSA values when every access to it is at a constant place.
//!
//! ```text
//! a: ptr<f32> = alloc.private c2;  p: ptr<f32> = ptradd a c1;  store p x;  y: f32 = load p;
//! =>  (y is x)
//! ```

use crate::analysis::Cfg;
use crate::ssa::{Function, Inst, Kind, Value, promote};
use brilgpu_ir::{Opcode, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// An array, and a byte offset into it.
type Place = (Value, i64);

pub(crate) fn promote_private_arrays(function: &mut Function) {
    // A pointer that is kept in one array is free to be followed once that array has gone.
    const MAX_ROUNDS: usize = 4;
    for _ in 0..MAX_ROUNDS {
        if !promote_once(function) {
            break;
        }
        super::simplify(function);
    }
}

fn promote_once(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let survey = Survey::new(function, &cfg);
    let mut variables = FxHashMap::default();
    for &block in cfg.order() {
        function.retain(block, |function, value| {
            let Inst { args, ty, .. } = function[value].clone();
            let is_access = function[value].is(Opcode::Load) || function[value].is(Opcode::Store);
            let place = args.first().and_then(|pointer| survey.places.get(pointer));
            let Some(place) = place.filter(|place| is_access && !survey.escaped.contains(&place.0))
            else {
                return true;
            };
            let variable = *variables.entry(*place).or_insert_with(|| function.add_variable());
            let (held, accessed) = (survey.cells[place], function.accessed_type(args[0]));
            // An access at another type of the same size sees the same bits.
            let cast = if held.is_pointer() { Opcode::Ptrcast } else { Opcode::Bitcast };
            if ty.is_some() {
                let read = function.read(block, variable, held);
                function[value] = Inst::compute(cast, accessed, &[read]);
            } else {
                let stored = function.compute(block, cast, held, &[args[1]]);
                function[value] = Inst::new(Kind::Write(variable), None, &[stored]);
            }
            true
        });
    }
    if !variables.is_empty() {
        promote(function);
    }
    !variables.is_empty()
}

impl Function {
    fn accessed_type(&self, pointer: Value) -> Type {
        self.ty(pointer).pointee().expect("an address is a pointer")
    }
}

#[derive(Default)]
struct Survey {
    /// The pointers that are a constant distance into a private array.
    places: FxHashMap<Value, Place>,
    /// The type first accessed at each place.
    cells: BTreeMap<Place, Type>,
    /// The arrays that must stay in memory.
    escaped: FxHashSet<Value>,
}

impl Survey {
    fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut survey = Self::default();
        for &block in cfg.order() {
            for &value in &function[block].insts {
                let followed = survey.follow(function, value).is_some();
                function[value].uses().skip(followed.into()).for_each(|used| survey.escape(used));
            }
            function[block].exit.uses().for_each(|used| survey.escape(used));
        }
        for ((&(array, offset), ty), &next) in survey.cells.iter().zip(survey.cells.keys().skip(1))
        {
            if next < (array, offset.saturating_add(ty.size() as i64)) {
                survey.escaped.insert(array);
            }
        }
        survey
    }

    fn escape(&mut self, pointer: Value) {
        self.escaped.extend(self.places.get(&pointer).map(|place| place.0));
    }

    /// Notes what an instruction does with its first operand, if that is something we can follow.
    fn follow(&mut self, function: &Function, value: Value) -> Option<()> {
        let (op, args) = (function[value].op()?, &function[value].args);
        let from = args.first().and_then(|pointer| self.places.get(pointer)).copied();
        let place = match op.code {
            Opcode::AllocPrivate => (value, 0),
            Opcode::Ptrcast => from?,
            Opcode::Ptradd => {
                let bytes = function
                    .signed(args[1])?
                    .checked_mul(function.accessed_type(value).size() as i64)?;
                (from?.0, from?.1.checked_add(bytes)?)
            }
            Opcode::Load | Opcode::Store if !op.volatile => {
                let accessed = function.accessed_type(args[0]);
                let held = *self.cells.entry(from?).or_insert(accessed);
                let is_number = |ty: Type| ty.is_int() || ty.is_float();
                let same_bits =
                    is_number(held) && is_number(accessed) && held.size() == accessed.size();
                let same_pointer = held.is_pointer() && held.space() == accessed.space();
                return (held == accessed || same_bits || same_pointer).then_some(());
            }
            _ => return None,
        };
        self.places.insert(value, place);
        Some(())
    }
}
