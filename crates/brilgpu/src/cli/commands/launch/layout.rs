//! Where a launch file's arguments lie among the bytes of a kernel's parameters.
//!
//! Usually each is one parameter. But an untyped struct has only the pieces that its kernel reads,
//! so the file may give the members that the source had, and the pieces are cut from those.

use super::file::WrittenArgument;
use brilgpu_ir::opcode::Effect;
use brilgpu_ir::{Aggregate, AggregateKind, Function, Kernel, Var};
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

pub struct Layout {
    /// One for each argument.
    pub places: Vec<Place>,
    params: Vec<Place>,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The parameter, or the first of a struct that is given as its source had it.
    pub param: usize,
    offset: u64,
    pub size: u64,
}

impl Place {
    fn bytes(self) -> Range<usize> {
        self.offset as usize..(self.offset + self.size) as usize
    }
}

/// The places of the first so many arguments, or nothing if they can be placed in several ways.
type Readings = BTreeMap<usize, Option<Vec<Place>>>;

impl Layout {
    pub fn new(
        args: &[WrittenArgument],
        function: &Function,
        kernel: &Kernel,
    ) -> Result<Self, String> {
        let own = kernel.params.iter().enumerate();
        let params =
            own.map(|(param, own)| Place { param, offset: own.offset, size: own.ty.size() });
        let params: Vec<Place> = params.collect();
        let is_open = |whole: &&Aggregate| {
            let members = &kernel.params[whole.members.clone()];
            whole.kind == AggregateKind::Struct && members.iter().all(|member| member.untyped)
        };
        let structs: Vec<&Aggregate> = kernel.aggregates.iter().filter(is_open).collect();
        let (name, given, wanted) = (&function.name, args.len(), params.len());
        let as_in_source =
            (!structs.is_empty()).then(|| readings(args, function, &params, &structs));
        match as_in_source.and_then(|mut readings| readings.remove(&given)) {
            Some(Some(places)) => Ok(Self { places, params }),
            Some(None) => Err(format!(
                "the arguments fit the structs of `@{name}` in several ways: give their padding too"
            )),
            None if given == wanted => Ok(Self { places: params.clone(), params }),
            None if structs.is_empty() => {
                Err(format!("the launch file has {given} arguments, and `@{name}` takes {wanted}"))
            }
            None => Err(format!(
                "the launch file's {given} arguments do not fill the parameters of `@{name}`: \
                 `brilgpu info` gives their sizes"
            )),
        }
    }

    /// The bits of each parameter, from those of each argument.
    pub fn parameters(&self, given: &[u64]) -> Vec<u64> {
        let end = self.places.iter().chain(&self.params).map(|place| place.bytes().end).max();
        let mut bytes = vec![0; end.unwrap_or(0)];
        for (place, bits) in self.places.iter().zip(given) {
            bytes[place.bytes()].copy_from_slice(&bits.to_le_bytes()[..place.size as usize]);
        }
        let read = |place: &Place| {
            bytes[place.bytes()].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
        };
        self.params.iter().map(read).collect()
    }
}

/// A struct's last padding may have room for the next argument, so every choice is followed.
fn readings(
    args: &[WrittenArgument],
    function: &Function,
    params: &[Place],
    structs: &[&Aggregate],
) -> Readings {
    let code = function.instrs().filter(|instr| instr.op.info().effect != Effect::Marker);
    let used: HashSet<Var> = code.flat_map(|instr| instr.args.iter().copied()).collect();
    let (mut readings, mut index) = (Readings::from([(0, Some(Vec::new()))]), 0);
    while let Some(&param) = params.get(index) {
        let whole = structs.iter().find(|whole| whole.members.start == index);
        let members = &params[whole.map_or(index..index + 1, |whole| whole.members.clone())];
        let is_read = |member: &&Place| used.contains(&function.params[member.param]);
        let read: Vec<Place> = members.iter().filter(is_read).copied().collect();
        for (taken, earlier) in std::mem::take(&mut readings) {
            let choices = match (whole, args.get(taken).map(WrittenArgument::ty)) {
                (Some(whole), _) => fillings(whole, &read, &args[taken..]),
                (None, Some(ty)) if ty.is_none_or(|ty| ty.size() == param.size) => {
                    vec![vec![param]]
                }
                (None, _) => Vec::new(),
            };
            for more in choices {
                let places = earlier.as_ref().map(|earlier| [&earlier[..], &more].concat());
                readings.entry(taken + more.len()).and_modify(|one| *one = None).or_insert(places);
            }
        }
        index += members.len();
    }
    readings
}

/// The runs of the first arguments of which C would make this struct, with a member at each place
/// that is `read`.
fn fillings(whole: &Aggregate, read: &[Place], args: &[WrittenArgument]) -> Vec<Vec<Place>> {
    let (mut fillings, mut places) = (Vec::new(), Vec::new());
    let (mut end, mut align) = (0u64, 1);
    for size in args.iter().map_while(|arg| Some(arg.ty()?.size())) {
        let start = end.next_multiple_of(size.min(whole.align));
        (end, align) = (start + size, align.max(size.min(whole.align)));
        if end > whole.size {
            break;
        }
        places.push(Place { param: whole.members.start, offset: whole.offset + start, size });
        let is_given = |piece: &Place| {
            let overlaps = |place: &Place| {
                place.offset < piece.offset + piece.size && piece.offset < place.offset + place.size
            };
            places.iter().any(overlaps)
        };
        if end.next_multiple_of(align) == whole.size && read.iter().all(is_given) {
            fillings.push(places.clone());
        }
    }
    fillings
}
