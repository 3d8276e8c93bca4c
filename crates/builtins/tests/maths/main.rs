//! Runs the library's maths on the interpreter, against OpenCL C's bounds and special values, and
//! on the CPU against the interpreter.
//!
//! `BRILGPU_MATHS_SAMPLES` sets how many random operands each function gets at each type, and
//! `--nocapture` shows the worst errors.

mod accuracy;
mod cases;
mod compiled;
mod coverage;
mod reference;
mod samples;

use brilgpu_ir::{Geometry, Module, Scalar};
use brilgpu_runtime::{Buffer, Device, Launch, Options, Program};
use brilgpu_syntax::Form;
use std::sync::Arc;

const FLOATS: [Scalar; 4] = [Scalar::F16, Scalar::Bf16, Scalar::F32, Scalar::Float];

fn linked(source: &str) -> Module {
    let checked =
        brilgpu_syntax::read(Form::Sexp, source, None).and_then(|p| brilgpu_ir::check(&p));
    brilgpu_builtins::link(checked.unwrap_or_else(|errors| panic!("{}\n{source}", errors[0])))
}

/// An expression on a device. It knows its first operand as `x` and the second as `y`, or as the
/// integer `n`. It may store to `place`, which is of the type, and to `i32-place`.
struct Evaluator {
    device: Arc<dyn Device>,
    program: Box<dyn Program>,
    module: Arc<Module>,
    expression: String,
}

impl Evaluator {
    fn new(device: &str, ty: Scalar, expression: &str) -> Self {
        let t = ty.name();
        let module = Arc::new(linked(&format!(
            "(kernel table ((rows (ptr float)) (count int))
               (let ((rows (view rows count 2))
                     (row (global_id.x))
                     (place (alloc.private {t} 1))
                     (i32-place (alloc.private i32 1)))
                 (when (< row count)
                   (let ((x ({t} (at rows row 0)))
                         (y ({t} (at rows row 1)))
                         (n (fptosi.sat i32 (at rows row 1))))
                     (set! (at rows row 0) (float {expression}))))))"
        )));
        // A fixed width, so that `cpu` cannot decide to stay scalar.
        let options = Options { threads: 1.try_into().ok(), width: Some(8), ..Options::default() };
        let device = brilgpu_runtime::open(Some(&device.parse().unwrap()), &options).unwrap();
        let program = device.clone().load(module.clone()).unwrap();
        Self { device, program, module, expression: expression.to_owned() }
    }

    fn run(&self, operands: &[[f64; 2]]) -> Vec<f64> {
        let (count, expression) = (operands.len() as u64, &self.expression);
        let mut bytes: Vec<u8> = operands.iter().flatten().flat_map(|x| x.to_le_bytes()).collect();
        let rows = Buffer::with_contents(&self.device, &bytes).unwrap();
        let launch = Launch {
            borrowed: &[],
            kernel: self.module.find("table").unwrap(),
            geometry: Geometry::new([count.div_ceil(64), 1, 1], [64, 1, 1]),
            args: &[rows.address(), count],
        };
        self.program
            .prepare(&launch)
            .and_then(|ready| ready(&mut std::io::sink()))
            .unwrap_or_else(|fault| panic!("{expression}: {fault}"));
        let unspecified = self.device.read(rows.address(), &mut bytes).unwrap();
        assert!(unspecified.is_none(), "{expression} gives an unspecified value");
        bytes.as_chunks().0.iter().step_by(2).map(|&word| f64::from_le_bytes(word)).collect()
    }
}

/// An expression's value for each pair of operands, on the interpreter.
fn evaluate(ty: Scalar, expression: &str, operands: &[[f64; 2]]) -> Vec<f64> {
    Evaluator::new("interp", ty, expression).run(operands)
}
