//! What a kernel's markers declare, and the layout of its parameters.

use crate::Type;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    pub params: Vec<KernelParam>,
    /// Runs of parameters that other languages see as one struct or vector, in order.
    pub aggregates: Vec<Aggregate>,
    /// Bytes that all the parameters take.
    pub params_size: u64,
    pub group_size: Option<[u64; 3]>,
    pub group_limit: Option<u64>,
    pub subgroup_size: Option<u64>,
    pub source_symbol: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelParam {
    pub ty: Type,
    /// Where it lies when the parameters are laid out as a C struct.
    pub offset: u64,
    /// Padding before a member of a struct, besides what aligns it.
    pub gap: u64,
    pub restrict: bool,
    /// The alignment promised for what a pointer points at.
    pub pointee_align: Option<u64>,
    /// The kernel is compiled once for each value of this parameter.
    pub specialized: bool,
    /// Only its size is known, so a launch may pass any number or pointer of that size.
    pub untyped: bool,
    /// What the source calls its type, or that of the aggregate that it starts.
    pub source_type: Option<String>,
}

impl KernelParam {
    /// With nothing declared about it.
    pub fn plain(ty: Type) -> Self {
        Self {
            ty,
            offset: 0,
            gap: 0,
            restrict: false,
            pointee_align: None,
            specialized: false,
            untyped: false,
            source_type: None,
        }
    }

    /// Whether it takes the bits of a `given`, whatever its own type.
    pub fn reinterprets(&self, given: Type) -> bool {
        self.untyped && given.has_the_room_of(self.ty)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateKind {
    Struct,
    Vector,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aggregate {
    pub kind: AggregateKind,
    pub members: Range<usize>,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
}

impl Kernel {
    /// The runs of parameters that another language passes as one argument.
    pub fn arguments(&self) -> impl Iterator<Item = (Range<usize>, Option<&Aggregate>)> {
        let (mut aggregates, mut next) = (self.aggregates.iter().peekable(), 0);
        std::iter::from_fn(move || {
            let aggregate = aggregates.next_if(|whole| whole.members.start == next);
            let members = aggregate.map_or(next..next + 1, |whole| whole.members.clone());
            next = members.end;
            (next <= self.params.len()).then_some((members, aggregate))
        })
    }

    /// Fills in every offset and size, given each aggregate's members and alignment.
    pub fn lay_out_params(&mut self) {
        self.aggregates.sort_by_key(|aggregate| aggregate.members.start);
        let mut aggregates = self.aggregates.iter_mut().peekable();
        let (mut index, mut end) = (0, 0u64);
        while index < self.params.len() {
            let Some(aggregate) = aggregates.next_if(|next| next.members.start == index) else {
                let param = &mut self.params[index];
                param.offset = end.next_multiple_of(param.ty.size());
                (index, end) = (index + 1, param.offset + param.ty.size());
                continue;
            };
            aggregate.offset = end.next_multiple_of(aggregate.align);
            end = aggregate.offset;
            for member in &mut self.params[aggregate.members.clone()] {
                member.offset =
                    (end + member.gap).next_multiple_of(member.ty.size().min(aggregate.align));
                end = member.offset + member.ty.size();
            }
            (index, end) = (aggregate.members.end, end.next_multiple_of(aggregate.align));
            aggregate.size = end - aggregate.offset;
        }
        self.params_size = end;
    }
}
