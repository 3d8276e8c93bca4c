//! Runs the library's maths on the interpreter, against OpenCL C's bounds and special values.
//!
//! `BRILGPU_MATHS_SAMPLES` sets how many random operands each function gets at each type, and
//! `--nocapture` shows the worst errors.

mod accuracy;
mod cases;
mod coverage;
mod reference;
mod samples;

use brilgpu_interp::{Device, ReferenceDevice};
use brilgpu_ir::{Geometry, Limits, Module, Scalar};
use brilgpu_syntax::Form;

const FLOATS: [Scalar; 4] = [Scalar::F16, Scalar::Bf16, Scalar::F32, Scalar::Float];

fn linked(source: &str) -> Module {
    let checked =
        brilgpu_syntax::read(Form::Sexp, source, None).and_then(|p| brilgpu_ir::check(&p));
    brilgpu_builtins::link(checked.unwrap_or_else(|errors| panic!("{}\n{source}", errors[0])))
}

/// An expression's value for each pair of operands. It knows the first as `x` and the second as
/// `y`, or as the integer `n`. It may store to `place`, which is of the type, and to `i32-place`.
fn evaluate(ty: Scalar, expression: &str, operands: &[[f64; 2]]) -> Vec<f64> {
    let (t, count) = (ty.name(), operands.len());
    let module = linked(&format!(
        "(kernel table ((rows (ptr float)))
           (let ((rows (view rows {count} 2))
                 (place (alloc.private {t} 1))
                 (i32-place (alloc.private i32 1)))
             (for (row 0 {count})
               (let ((x ({t} (at rows row 0)))
                     (y ({t} (at rows row 1)))
                     (n (fptosi.sat i32 (at rows row 1))))
                 (set! (at rows row 0) (float {expression}))))))"
    ));
    let kernel = module.find("table").unwrap();
    let mut device = ReferenceDevice::new(module.into(), Limits::host(1, 1)).unwrap();
    let mut bytes: Vec<u8> = operands.iter().flatten().flat_map(|x| x.to_le_bytes()).collect();
    let rows = device.allocate(bytes.len() as u64).unwrap();
    device.write(rows, &bytes, None).unwrap();
    device
        .launch(kernel, &Geometry::new([1; 3], [1; 3]), &[rows], &mut std::io::sink())
        .unwrap_or_else(|fault| panic!("{expression}: {fault}"));
    let unspecified = device.read(rows, &mut bytes).unwrap();
    assert!(unspecified.is_none(), "{expression} gives an unspecified value");
    bytes.as_chunks().0.iter().step_by(2).map(|&word| f64::from_le_bytes(word)).collect()
}
