use super::arguments::{FEW_LAUNCHES, MANY_LAUNCHES};
use super::*;
use brilgpu_ir::{Geometry, Vendor};
use std::cell::Cell;

/// Each variant's code is what it was compiled for.
struct Bench {
    module: Module,
    variants: Variants<Known>,
    compiles: Cell<usize>,
    refuses_arguments: bool,
}

impl Bench {
    fn new(body: &str) -> Self {
        let source = format!("(kernel k ((n i32) (m int) (x f32) (p (ptr f32))) {body})");
        let program = brilgpu_syntax::read(brilgpu_syntax::Form::Sexp, &source, None).unwrap();
        let module = brilgpu_builtins::link(brilgpu_ir::check(&program).unwrap());
        Self {
            module,
            variants: Variants::default(),
            compiles: Cell::new(0),
            refuses_arguments: false,
        }
    }

    fn launch_aligned(&self, n: u64, m: u64, aligned: Vec<usize>) -> Known {
        let (kernel, geometry) = (self.module.find("k").unwrap(), Geometry::new([1; 3], [1; 3]));
        let launch = Launch { kernel, geometry, args: &[n, m, 0, 0], borrowed: &[] };
        let known = Known { aligned, ..Known::only(Vendor::Cpu) };
        let code = self.variants.get(&self.module, &launch, known, |known| {
            self.compiles.set(self.compiles.get() + 1);
            match self.refuses_arguments && !known.args.is_empty() {
                true => Err(Fault::new("too large")),
                false => Ok(known.clone()),
            }
        });
        Known::clone(&code.unwrap())
    }

    fn launch(&self, n: u64, m: u64) -> Known {
        self.launch_aligned(n, m, Vec::new())
    }

    /// The last of enough launches to prove `n`, while `m` keeps changing.
    fn settle(&self, n: u64) -> Known {
        (0..=MANY_LAUNCHES).map(|m| self.launch(n, m + 1)).fold(None, |_, last| Some(last)).unwrap()
    }
}

const STORE: &str = "(set! (at p n) x)";

#[test]
fn only_a_steady_integer_is_folded_in_and_only_until_it_changes() {
    let bench = Bench::new(STORE);
    (0..FEW_LAUNCHES).for_each(|_| assert_eq!(bench.launch(7, 0).args, []));
    bench.launch(6, 1);
    assert_eq!(bench.settle(7).args, [(0, 7)]);
    assert_eq!(bench.launch(8, 0).args, []);
    assert_eq!(bench.settle(8).args, []);
    assert_eq!(bench.compiles.get(), 2);
}

#[test]
fn an_argument_is_a_count_until_it_is_large_or_negative() {
    let bench = Bench::new(STORE);
    assert_eq!(bench.launch(1, (1 << 30) - 1).counts, [0, 1]);
    assert_eq!(bench.launch(2, 1 << 30).counts, [0]);
    assert!(bench.launch(u32::MAX.into(), 3).counts.is_empty());
    assert!(bench.launch(4, 4).counts.is_empty());
}

#[test]
fn a_kernel_that_approximates_has_no_argument_folded_in() {
    assert_eq!(Bench::new("(set! (at p) (fast.exp (f32 n)))").settle(7).args, []);
}

#[test]
fn past_the_bound_launches_get_the_general_code() {
    let bench = Bench::new(STORE);
    for round in 0..20 {
        let code = bench.launch_aligned(round as u64 + 1, round as u64 + 1, vec![round]);
        assert_eq!(code.aligned, if round < MAX_TUNED { vec![round] } else { vec![] });
    }
    assert_eq!(bench.compiles.get(), MAX_TUNED + 1);
    assert_eq!(bench.launch_aligned(0, 0, vec![1]).aligned, [1]);
}

#[test]
fn a_variant_that_cannot_be_compiled_is_tried_once_and_does_not_show() {
    let bench = Bench { refuses_arguments: true, ..Bench::new(STORE) };
    assert_eq!(bench.settle(7).args, []);
    assert_eq!(bench.settle(7).args, []);
    assert_eq!(bench.compiles.get(), 2);
}
