//! What the launches so far have shown of a kernel's integer arguments.

use brilgpu_ir::{FuncId, Module, Type};
use brilgpu_passes::COUNT_LIMIT;
use std::time::{Duration, Instant};

/// An argument is stable after this many launches with one value, if they have taken several times
/// as long as compiling did, so that compiling again cannot cost much. It is in any case after many.
pub(super) const FEW_LAUNCHES: u64 = 4;
const PATIENCE: u32 = 3;
pub(super) const MANY_LAUNCHES: u64 = 1000;

pub(super) struct Arguments(Vec<History>);

struct History {
    param: usize,
    /// Every value so far has been below [`COUNT_LIMIT`].
    is_count: bool,
    /// It may hold an address, and code for one address would serve no later run.
    untyped: bool,
    stability: Stability,
}

#[derive(Clone, Copy)]
enum Stability {
    Unproved {
        bits: u64,
        launches: u64,
        since: Instant,
    },
    Stable(u64),
    /// It has changed after it was folded in, or may not be folded in at all.
    Distrusted,
}

impl Arguments {
    pub fn new(module: &Module, kernel: FuncId) -> Self {
        // A compiler would fold `fast.exp` of a constant to other bits than the hardware gives.
        let mut used =
            module.reachable_from(kernel).into_iter().filter_map(|id| module[id].defines);
        let stability = match used.any(|op| op.info().family.name == "approximate") {
            true => Stability::Distrusted,
            false => Stability::Unproved { bits: 0, launches: 0, since: Instant::now() },
        };
        let params = module[kernel].kernel().into_iter().flat_map(|kernel| &kernel.params);
        let integers = params.enumerate().filter(|(_, param)| {
            !param.specialized && (param.ty.is_int() || param.ty == Type::BOOL)
        });
        let histories = integers.map(|(index, param)| History {
            param: index,
            is_count: param.ty.bits() >= 32,
            untyped: param.untyped,
            stability,
        });
        Self(histories.collect())
    }

    /// `compiling` is how long the kernel last took to compile.
    pub fn observe(&mut self, args: &[u64], compiling: Duration) {
        let now = Instant::now();
        for History { param, is_count, untyped, stability } in &mut self.0 {
            let given = args[*param];
            *is_count &= given < COUNT_LIMIT;
            *stability = match *stability {
                _ if *untyped && given > u32::MAX.into() => Stability::Distrusted,
                Stability::Unproved { bits, launches, since } if bits == given => {
                    let has_paid = now - since >= PATIENCE * compiling;
                    match launches >= if has_paid { FEW_LAUNCHES } else { MANY_LAUNCHES } {
                        true => Stability::Stable(given),
                        false => Stability::Unproved { bits, launches: launches + 1, since },
                    }
                }
                Stability::Unproved { .. } => {
                    Stability::Unproved { bits: given, launches: 1, since: now }
                }
                Stability::Stable(bits) if bits == given => Stability::Stable(bits),
                _ => Stability::Distrusted,
            };
        }
    }

    pub fn counts(&self) -> Vec<usize> {
        self.0.iter().filter(|history| history.is_count).map(|history| history.param).collect()
    }

    pub fn stable(&self) -> Vec<(usize, u64)> {
        let stable = |history: &History| match history.stability {
            Stability::Stable(bits) => Some((history.param, bits)),
            _ => None,
        };
        self.0.iter().filter_map(stable).collect()
    }
}
