//! Vector loads and stores, and the copies that a group or subgroup makes together.

use super::collective::Team;
use super::convert::between_floats;
use super::ordering::wait;
use super::position::{group_items, local_index, subgroup_members};
use crate::foreign::callee::{Callee, Lanes, require};
use crate::foreign::{Argument, Builtin};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Rounding, Scope, Variant};
use brilgpu_ir::{Op, Opcode, Space, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Plain,
    /// Floats are kept as `f16`.
    Halves,
    /// The same, and three take the room of four.
    AlignedHalves,
}

/// Vectors in memory, one after another.
#[derive(Clone, Copy)]
struct Array {
    stored: Lanes,
    /// Lanes from the start of one to the start of the next.
    pitch: usize,
}

impl Array {
    /// The array that the parameters from `first` on, an offset and a pointer, name a place in.
    fn of(callee: &Callee, first: usize, value: Lanes, layout: Layout) -> Option<Self> {
        let is_wide_float = value.ty.is_float() && value.ty.bits() > 16;
        let stored = match layout {
            Layout::Plain if value.is_number() && value.count > 1 => value,
            Layout::Halves | Layout::AlignedHalves if is_wide_float => value.with(Type::F16),
            _ => return None,
        };
        require(callee.params.get(first)?.is_size())?;
        require(callee.points_to(first + 1, Lanes::one(stored.ty)))?;
        require(callee.is_spirv() || callee.name.count.unwrap_or(1) == value.count)?;
        let pitch = if layout == Layout::AlignedHalves { value.room() } else { value.count };
        Some(Self { stored, pitch })
    }

    fn lanes_at(self, b: &mut Builder, pointer: &Operand, index: &Operand) -> Vec<Operand> {
        let index = b.resize(index, Type::INT, false);
        let before = b.with(Opcode::Mul, &index, self.pitch as i64);
        let first = b.element(pointer, self.stored.ty, &before);
        let lane = |lane: usize| {
            let lane = b.int(Type::INT, lane as i64);
            b.element(&first, self.stored.ty, &lane)
        };
        (0..self.stored.count).map(lane).collect()
    }

    fn read(self, b: &mut Builder, pointer: &Operand, index: &Operand) -> Vec<Operand> {
        self.lanes_at(b, pointer, index).iter().map(|lane| b.op(Opcode::Load, [lane])).collect()
    }

    fn write(self, b: &mut Builder, pointer: &Operand, index: &Operand, values: &[Operand]) {
        for (lane, value) in self.lanes_at(b, pointer, index).iter().zip(values) {
            b.effect(Opcode::Store, [lane, value]);
        }
    }
}

pub fn load(callee: &Callee, layout: Layout) -> Option<Builtin> {
    let result = callee.result?;
    let array = Array::of(callee, 0, result, layout)?;
    // SPIR-V may repeat the vector's length.
    require(callee.params.len() == 2 || callee.is_spirv() && callee.params[2..] == [Lanes::I32])?;
    Some(Builtin::new(move |b, args| {
        let stored = array.read(b, &args[1].parts[0], &args[0].parts[0]);
        Ok(stored.iter().map(|x| between_floats(b, x, result.ty, None)).collect())
    }))
}

pub fn store(callee: &Callee, layout: Layout) -> Option<Builtin> {
    let array = Array::of(callee, 1, *callee.params.first()?, layout)?;
    let named = callee.name.rounding;
    let mode: &[Lanes] = if callee.name.stem.ends_with("_r") { &[Lanes::I32] } else { &[] };
    require(
        callee.result.is_none() && callee.params[2].is_writable() && callee.params[3..] == *mode,
    )?;
    require(layout != Layout::Plain || named.is_none())?;
    Some(Builtin::new(move |b, args| {
        let rounding = args.get(3).map(spirv_rounding).transpose()?.or(named);
        let narrow = |x| between_floats(b, x, array.stored.ty, rounding);
        let values: Vec<_> = args[0].parts.iter().map(narrow).collect();
        array.write(b, &args[2].parts[0], &args[1].parts[0], &values);
        Ok(Vec::new())
    }))
}

fn spirv_rounding(mode: &Argument) -> Result<Rounding, String> {
    match mode.parts[0].bits {
        Some(0) => Ok(Rounding::NearestEven),
        Some(1) => Ok(Rounding::TowardZero),
        Some(2) => Ok(Rounding::Up),
        Some(3) => Ok(Rounding::Down),
        _ => Err("a rounding mode must be a constant from 0 to 3".to_owned()),
    }
}

/// Each item copies its share at once, so waiting for the copy is a barrier.
pub fn group_copy(callee: &Callee) -> Option<Builtin> {
    let (team, &[to, from, ref sizes @ .., event]) = Team::of(callee)? else { return None };
    let is_strided = callee.name.stem != "async_work_group_copy";
    require(sizes.len() == 1 + usize::from(is_strided) && sizes.iter().all(|size| size.is_size()))?;
    require(
        to.is_writable() && from.is_pointer() && event.is_pointer() && callee.result? == event,
    )?;
    let gathers = to.ty.space() == Some(Space::Shared);
    require(gathers != (from.ty.space() == Some(Space::Shared)))?;
    let known = callee.pointee(team.operands()).or(callee.name.types.first().copied());
    let Some(element) = known.filter(|element| (1..=16).contains(&element.count)) else {
        let name = callee.name.written;
        return Some(Builtin::refused(format!(
            "the symbol of `{name}` does not say what it copies"
        )));
    };
    // OpenCL C copies three lanes as it does four.
    let array = Array { stored: Lanes { count: element.room(), ..element }, pitch: element.room() };
    Some(Builtin::new(move |b, args| {
        let (scope, args) = team.split(args)?;
        let (first, step) = match scope {
            Scope::Group => (local_index(b, Type::INT), group_items(b, Type::INT)),
            _ => (b.op_as(Opcode::SubgroupLane, Type::INT, []), subgroup_members(b, Type::INT)),
        };
        let count = b.resize(&args[2].parts[0], Type::INT, false);
        let stride = is_strided.then(|| b.resize(&args[3].parts[0], Type::INT, false));
        b.count([&first, &count, &step], |b, index| {
            let spread = stride.map_or(index.clone(), |stride| b.op(Opcode::Mul, [index, &stride]));
            let (to, from) = if gathers { (index, &spread) } else { (&spread, index) };
            let values = array.read(b, &args[1].parts[0], from);
            array.write(b, &args[0].parts[0], to, &values);
        });
        Ok(args[args.len() - 1].parts.clone())
    }))
}

pub fn wait_for_copies(callee: &Callee) -> Option<Builtin> {
    let (team, &[Lanes::I32, events]) = Team::of(callee)? else { return None };
    require(events.is_pointer() && callee.result.is_none())?;
    Some(Builtin::new(move |b, args| {
        wait(b, team.split(args)?.0);
        Ok(Vec::new())
    }))
}

pub fn prefetch(callee: &Callee) -> Option<Builtin> {
    let [pointer, count] = callee.params[..] else { return None };
    require(pointer.is_pointer() && count.is_size() && callee.result.is_none())?;
    Some(Builtin::new(|_, _| Ok(Vec::new())))
}

/// A cast that promises the space, and so need not test it. A second operand repeats the space.
pub fn change_space(callee: &Callee) -> Option<Builtin> {
    let result = callee.result.filter(|result| result.is_pointer())?;
    require(matches!(callee.params[..], [from] | [from, Lanes::I32] if from.is_pointer()))?;
    Some(Builtin::new(move |b, args| Ok(vec![b.reinterpret(&args[0].parts[0], result.ty)])))
}

/// A cast that gives null for a pointer into other memory. Only private memory has no name of its
/// own in some front ends.
pub fn try_space(callee: &Callee) -> Option<Builtin> {
    let result = callee.result?.ty;
    require(matches!(callee.params[..], [from] | [from, Lanes::I32] if from.is_pointer()))?;
    let space = match result.space()? {
        Space::Generic => Space::Private,
        Space::Constant => return None,
        named => named,
    };
    Some(Builtin::new(move |b, args| {
        let (pointer, zero) = (&args[0].parts[0], b.int(Type::INT, 0));
        let belongs = b.op(Op::new(Opcode::InSpace, Variant::Space(space)), [pointer]);
        let null = b.reinterpret(&zero, pointer.ty);
        let chosen = b.op(Opcode::Select, [&belongs, pointer, &null]);
        // Constant data counts as global, but no `ptr.global` may point to it.
        Ok(vec![if space == Space::Global { chosen } else { b.reinterpret(&chosen, result) }])
    }))
}

/// The caller's elements of a block: the one at its lane, and then one in each subgroup's worth.
fn block_places(b: &mut Builder, block: &Operand, value: Lanes) -> Vec<Operand> {
    let [lane, size] =
        [Opcode::SubgroupLane, Opcode::SubgroupSize].map(|op| b.op_as(op, Type::INT, []));
    let mut places = vec![b.element(block, value.ty, &lane)];
    for previous in 0..value.count - 1 {
        places.push(b.element(&places[previous], value.ty, &size));
    }
    places
}

pub fn block_read(callee: &Callee) -> Option<Builtin> {
    let result = callee.result.filter(|result| result.is_number())?;
    require(callee.params.len() == 1 && callee.points_to(0, Lanes::one(result.ty)))?;
    Some(Builtin::new(move |b, args| {
        let places = block_places(b, &args[0].parts[0], result);
        Ok(places.iter().map(|place| b.op(Opcode::Load, [place])).collect())
    }))
}

pub fn block_write(callee: &Callee) -> Option<Builtin> {
    let [block, value] = callee.params[..] else { return None };
    require(block.is_writable() && callee.points_to(0, Lanes::one(value.ty)))?;
    require(value.is_number() && callee.result.is_none())?;
    Some(Builtin::new(move |b, args| {
        for (place, part) in block_places(b, &args[0].parts[0], value).iter().zip(&args[1].parts) {
            b.effect(Opcode::Store, [place, part]);
        }
        Ok(Vec::new())
    }))
}
