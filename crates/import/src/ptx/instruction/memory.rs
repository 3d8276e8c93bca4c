//! Moves, loads, stores and copies, and what concerns state spaces.

use super::atomic::ordering;
use super::form::{Form, SCALARS, parts};
use crate::ptx::address::space_of;
use crate::ptx::operands::{extract, pack};
use crate::ptx::syntax::{Arg, StateSpace};
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use crate::storage::aligned;
use crate::{Refusable, unsupported};
use brilgpu_builtins::nvidia::warp::{self, Members};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::opcode::{Order, Variant};
use brilgpu_ir::{Op, Opcode, Space, Type};

/// The type of an operand's parts, and how many it has.
pub fn element(form: &mut Form) -> Refusable<(Ty, usize)> {
    let count = form.one_of("v2 v4 v8").map_or(1, |word| usize::from(word.as_bytes()[1] - b'0'));
    Ok(if form.has("b128") { (Ty::untyped(64), 2 * count) } else { (form.ty(SCALARS)?, count) })
}

pub fn mov(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let (ty, count) = if form.has("pred") { (Ty::PREDICATE, 1) } else { element(form)? };
    let [dest, source] = form.operands()?;
    let components;
    let sources = match source {
        Arg::Vector(sources) => &sources[..],
        Arg::Name(_) if count == 4 => {
            components =
                ["x", "y", "z", "w"].map(|axis| Arg::Component(source.clone().into(), axis));
            &components
        }
        _ => std::slice::from_ref(source),
    };
    let dests = if let Arg::Vector(dests) = dest { &dests[..] } else { std::slice::from_ref(dest) };
    // A side with more parts than the type has is being packed or unpacked.
    let part_type = |parts: &[Arg]| match parts.len() as u32 / count as u32 {
        1 if parts.len() == count => Ok(ty.whole()),
        pieces @ (2 | 4)
            if parts.len().is_multiple_of(count) && ty.whole().bits() >= 8 * pieces =>
        {
            Ok(Type::holding(ty.whole().bits() / pieces))
        }
        _ => Err("its operands do not have the parts that its type has".to_owned()),
    };
    let (from, to) = (part_type(sources)?, part_type(dests)?);
    let values = sources.iter().map(|arg| t.read(arg, from)).collect::<Refusable<Vec<_>>>()?;
    let mut results = Vec::new();
    for pieces in values.chunks(sources.len() / count) {
        let whole = pack(t.b, pieces);
        results.extend(
            (0..(dests.len() / count) as u32)
                .map(|piece| extract(t.b, &whole, piece * to.bits(), to)),
        );
    }
    t.write_all(dests, &results, ty.is_signed())
}

/// Drops what only advises the caches.
pub fn drop_cache_hints(form: &mut Form) {
    let has_policy = form.has("L2::cache_hint");
    form.last_if(has_policy);
    let is_hint = |word: &str| {
        word.starts_with("L1::")
            || word.starts_with("L2::")
            || matches!(word, "ca" | "cg" | "cs" | "lu" | "wb" | "nc")
    };
    while form.take(|word| is_hint(word).then_some(())).is_some() {}
}

/// A load or a store of `count` neighbours.
struct Access {
    op: Op,
    ty: Ty,
    count: usize,
    /// How many of them go in one operation.
    joined: usize,
    space: Space,
}

impl Access {
    fn of(form: &mut Form, plain: Opcode, atomic: Opcode) -> Refusable<Self> {
        drop_cache_hints(form);
        let space = space_of(form.space());
        let ((ty, count), is_ordered) = (
            element(form)?,
            ["relaxed", "acquire", "release"].iter().any(|word| form.mentions(word)),
        );
        form.one_of("weak mmio");
        let op = match is_ordered {
            true => ordering(form, atomic.into()),
            // `.cv` and `.wt` go past the caches, to see or to show each write.
            false => Op { volatile: form.one_of("volatile cv wt").is_some(), ..plain.into() },
        };
        if op.order == if plain == Opcode::Load { Order::Release } else { Order::Acquire } {
            return Err(format!("`.{}` is not supported here", op.order.word()));
        }
        // PTX does not promise that a vector is read or written at once, but cards do it, and
        // scans pass a flag and a value between groups that way.
        let bits = ty.whole().bits() * count as u32;
        if is_ordered && bits > 64 {
            return Err(unsupported("an atomic access of more than 64 bits"));
        }
        let joined = if (is_ordered || op.volatile) && bits <= 64 { count } else { 1 };
        Ok(Self { op, ty, count, joined, space })
    }

    /// What one operation reads or writes.
    fn unit(&self) -> Type {
        let ty = self.ty.whole();
        if self.joined == 1 { ty } else { Type::holding(ty.bits() * self.joined as u32) }
    }

    /// The operation and the address for one unit. The first states the alignment of the whole.
    fn part(&self, b: &mut Builder, start: &Operand, index: usize) -> (Op, Operand) {
        let (ty, offset) = (self.unit(), b.int(Type::INT, index as i64));
        let bytes = ty.size() << (index | (self.count / self.joined)).trailing_zeros();
        let is_plain = matches!(self.op.code, Opcode::Load | Opcode::Store);
        let align = aligned(self.op.code, ty, bytes).align.filter(|_| is_plain);
        (Op { align, ..self.op }, b.element(start, ty, &offset))
    }

    /// Before sm_70 a warp ran in step, and programs relied on that with volatile shared memory.
    fn keep_in_step(&self, t: &mut Translator) {
        let is_old = t.source.module.architecture.is_some_and(|sm| sm < 70);
        if is_old && self.op.volatile && matches!(self.space, Space::Shared | Space::Generic) {
            let active = warp::active(t.b);
            Members::new(t.b, Some(&active)).wait(t.b);
        }
    }
}

pub fn load(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let access = Access::of(form, Opcode::Load, Opcode::AtomicLoad)?;
    let [dest, address] = form.operands()?;
    let (dests, start) = (parts(dest, access.count)?, t.pointer(address, access.space)?);
    access.keep_in_step(t);
    let (ty, mut values) = (access.ty.whole(), Vec::new());
    for (index, dests) in dests.chunks(access.joined).enumerate() {
        let unit = if let [Arg::Sink] = dests {
            t.b.constant(ty, 0)
        } else {
            let (op, place) = access.part(t.b, &start, index);
            t.b.op(op, [&place])
        };
        values.extend((0..dests.len() as u32).map(|n| extract(t.b, &unit, n * ty.bits(), ty)));
    }
    t.write_all(dests, &values, access.ty.is_signed())
}

pub fn store(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let access = Access::of(form, Opcode::Store, Opcode::AtomicStore)?;
    if access.space == Space::Constant {
        return Err("constant memory cannot be written".to_owned());
    }
    let [address, source] = form.operands()?;
    let (sources, start) = (parts(source, access.count)?, t.pointer(address, access.space)?);
    access.keep_in_step(t);
    for (index, sources) in sources.chunks(access.joined).enumerate() {
        if let [Arg::Sink] = sources {
            continue;
        }
        let read = |source| t.read(source, access.ty.whole());
        let values = sources.iter().map(read).collect::<Refusable<Vec<_>>>()?;
        let (value, (op, place)) = (pack(t.b, &values), access.part(t.b, &start, index));
        t.b.effect(op, [&place, &value]);
    }
    access.keep_in_step(t);
    Ok(())
}

/// `cvta`. An address is the same number in every space.
pub fn change_space(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    form.has("to");
    form.space().ok_or("it needs a state space")?;
    t.lanewise(form.ty("u32 u64")?, form.with_sources(1)?, |_, operands| operands[0].clone())
}

pub fn test_space(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    let Some(space @ (StateSpace::Global | StateSpace::Shared | StateSpace::Local)) = form.space()
    else {
        return Err(unsupported("telling constant memory or parameters from other memory"));
    };
    let [dest, address] = form.operands()?;
    let pointer = t.pointer(&Arg::Memory(address.clone().into()), Space::Generic)?;
    let op = Op::new(Opcode::InSpace, Variant::Space(space_of(Some(space))));
    let is_inside = t.b.op_as(op, Type::BOOL, [&pointer]);
    t.write(dest, &is_inside)
}

/// `cp.async`. The copy is done at once, so there is never anything to wait for.
pub fn copy(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    form.require("async")?;
    if form.one_of("commit_group wait_group wait_all").is_some() {
        return Ok(());
    }
    drop_cache_hints(form);
    form.require("shared shared::cta")?;
    form.require("global")?;
    let limit = form.last_if(form.args.len() == 4);
    let [to, from, &Arg::Int(size @ (4 | 8 | 16))] = form.operands()? else {
        return Err("it must copy 4, 8 or 16 bytes".to_owned());
    };
    let (whole, words) = (t.b.constant(Type::I32, size), t.b.constant(Type::I32, size / 4));
    let (zero, ignores) =
        (t.b.int(Type::I32, 0), limit.and_then(|arg| t.read(arg, Type::BOOL).ok()));
    let copied = match (limit, ignores) {
        (None, _) => whole.clone(),
        (Some(Arg::Register(_) | Arg::Not(_)), Some(ignores)) => {
            t.b.op(Opcode::Select, [&ignores, &zero, &whole])
        }
        (Some(bytes), _) => t.read(bytes, Type::I32)?,
    };
    // The source need not be an address if none of it is read.
    let (to, from, b) =
        (t.pointer(to, Space::Shared)?, t.pointer(from, Space::Generic)?, &mut *t.b);
    let copy = |b: &mut Builder, ty: Type, align: u64, count: &Operand| {
        let (to, from) = (b.point_to(&to, ty), b.reinterpret(&from, ty.pointer(Space::Global)));
        b.effect(aligned(Opcode::MemCopy, ty, align), [&to, &from, count]);
    };
    let is_whole = b.op(Opcode::Uge, [&copied, &whole]);
    b.when(&is_whole, |b| copy(b, Type::I32, size, &words));
    let is_short = b.op(Opcode::Not, [&is_whole]);
    b.when(&is_short, |b| {
        let (place, is_some) = (b.point_to(&to, Type::I32), b.with(Opcode::Ne, &copied, 0));
        b.effect(aligned(Opcode::MemFill, Type::I32, size), [&place, &zero, &words]);
        b.when(&is_some, |b| copy(b, Type::I8, 1, &copied));
    });
    Ok(())
}

/// Advice about the caches, which changes no result.
pub fn hint(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    while form.take(Some).is_some() {}
    match (form.name, form.args.first()) {
        ("createpolicy", Some(dest)) => {
            let policy = t.b.int(Type::INT, 0);
            t.write(dest, &policy)
        }
        _ => Ok(()),
    }
}
