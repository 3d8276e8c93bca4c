//! The instructions: a table of their names, and a file for each family.
//!
//! Each takes from its [`Form`] the modifiers that it understands. Any that is left over refuses
//! the instruction, so none is ignored by accident.

mod atomic;
mod barrier;
mod bits;
mod call;
mod carry;
mod compare;
mod control;
mod convert;
mod extreme;
mod float;
mod form;
mod integer;
mod matrix;
mod memory;
mod named_barriers;
mod small_float;
mod special;
mod video;
mod warp;

pub use call::is_system_call;
pub use float::Product;
pub use named_barriers::NamedBarriers;
pub use special::special_register;

use super::pointers::{Holds, Step};
use super::syntax::Instruction;
use super::translator::Translator;
use crate::Refusable;
use form::Form;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

type Write = for<'t> fn(&mut Translator<'t, '_>, &mut Form<'t>) -> Refusable<()>;

const INSTRUCTIONS: &[(&str, Write)] = &[
    ("add sub mul mad div abs neg min max", arithmetic),
    ("mul24 mad24", integer::multiply_24),
    ("rem", integer::arithmetic),
    ("sad", integer::sum_of_distance),
    ("dp4a dp2a", integer::dot_product),
    ("addc subc madc", carry::chain),
    ("and or xor not cnot", bits::logic),
    ("lop3", bits::lookup),
    ("shl shr", bits::shift),
    ("shf", bits::funnel_shift),
    ("popc clz brev bfind", bits::count),
    ("fns", bits::find_nth),
    ("bfe szext", bits::extract_field),
    ("bfi bmsk", bits::insert_field),
    ("prmt", bits::permute),
    ("fma rcp sqrt rsqrt sin cos lg2 ex2 tanh copysign", float::arithmetic),
    ("testp", compare::classify),
    ("setp set", compare::set),
    ("selp slct", compare::select),
    ("cvt", convert::convert),
    ("vadd vsub vabsdiff vmin vmax vshl vshr vset", video::scalar),
    ("vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2", video::in_lanes),
    ("vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4", video::in_lanes),
    ("vmad", video::multiply_add),
    ("mov", memory::mov),
    ("ld ldu", memory::load),
    ("st", memory::store),
    ("cvta", memory::change_space),
    ("isspacep", memory::test_space),
    ("cp", memory::copy),
    ("prefetch prefetchu applypriority discard createpolicy", memory::hint),
    ("atom red", atomic::atomic),
    ("membar fence", atomic::fence),
    ("bar barrier", barrier::barrier),
    ("shfl", warp::shuffle),
    ("vote", warp::vote),
    ("match", warp::matching),
    ("redux", warp::reduce),
    ("activemask", warp::active),
    ("elect", warp::elect),
    ("ldmatrix stmatrix", matrix::transfer),
    ("movmatrix", matrix::transpose),
    ("mma", matrix::multiply),
    ("bra", control::jump),
    ("brx", control::jump_by_index),
    ("ret exit trap", control::end),
    ("nanosleep pmevent", control::nothing),
    ("call", call::call),
];

/// Whole families that we lack, by their instructions or modifiers.
const MISSING: &[(&str, &str)] = &[
    ("textures and surfaces", "tex tld4 txq suld sust sured suq istypep"),
    ("tensor and bulk copies", "bulk tensor tensormap"),
    ("clusters", "mapa getctarank clusterlaunchcontrol shared::cluster"),
    ("the matrix instructions other than `mma.sync`", "wgmma wmma tcgen05 sp sp::ordered_metadata"),
    ("barriers in memory", "mbarrier"),
    ("arrays whose size is not a constant", "alloca stacksave stackrestore"),
];

/// The names of the instructions that are supported, without their modifiers.
pub fn mnemonics() -> impl Iterator<Item = &'static str> {
    INSTRUCTIONS.iter().flat_map(|(names, _)| names.split(' '))
}

fn by_word<T: Copy>(rows: impl Iterator<Item = (&'static str, T)>) -> FxHashMap<&'static str, T> {
    rows.flat_map(|(words, meaning)| words.split(' ').map(move |word| (word, meaning))).collect()
}

pub fn write<'t>(t: &mut Translator<'t, '_>, instruction: &'t Instruction<'t>) -> Refusable<()> {
    static WRITERS: LazyLock<FxHashMap<&str, Write>> =
        LazyLock::new(|| by_word(INSTRUCTIONS.iter().copied()));
    static FEATURES: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| by_word(MISSING.iter().map(|&(feature, words)| (words, feature))));

    let mut words = [&instruction.name].into_iter().chain(&instruction.modifiers);
    if let Some(feature) = words.find_map(|word| FEATURES.get(word)) {
        return Err(format!("{feature} are not supported"));
    }
    if t.source.module.maps_f64_to_f32 && instruction.modifiers.contains(&"f64") {
        return Err("`map_f64_to_f32` is not supported".to_owned());
    }
    let write = WRITERS.get(instruction.name).ok_or("the instruction is not supported")?;
    let whole = |t: &mut Translator<'t, '_>| {
        let mut form = Form::new(instruction);
        write(t, &mut form)?;
        t.b.merge_last_assignment();
        form.finish()
    };
    match Step::of(instruction, t.function) {
        Some((dest, step)) if matches!(t.pointers.in_register(dest), Holds::Offset(_)) => {
            t.step(dest, step, whole)
        }
        _ => whole(t),
    }
}

/// The names that several families share.
fn arithmetic<'t>(t: &mut Translator<'t, '_>, form: &mut Form<'t>) -> Refusable<()> {
    if form.has_float_type() {
        float::arithmetic(t, form)
    } else if form.mentions("cc") {
        carry::chain(t, form)
    } else {
        integer::arithmetic(t, form)
    }
}
