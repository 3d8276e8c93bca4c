//! `--device-lib` with NVIDIA's libdevice and AMD's OCML, against our own maths.

use crate::common::{Brilgpu, Folder};
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// An expression in `x` and `y`, and the ULPs that libdevice, OCML and our own may be off by, at the
/// worse type: as CUDA's programming guide, OpenCL's specification and docs/maths.md have them.
const CASES: &[(&str, [u64; 3])] = &[
    ("(math.exp x)", [2, 3, 2]),
    ("(math.expm1 x)", [1, 3, 2]),
    ("(math.log x)", [1, 3, 2]),
    ("(math.pow x y)", [4, 16, 4]),
    ("(math.cbrt x)", [1, 2, 1]),
    ("(math.hypot x y)", [3, 4, 2]),
    ("(math.sin x)", [2, 4, 2]),
    ("(math.tan x)", [4, 5, 3]),
    ("(math.cospi x)", [2, 4, 2]),
    ("(math.asin x)", [2, 4, 2]),
    ("(math.atan2 x y)", [3, 6, 2]),
    ("(math.tanh x)", [2, 5, 3]),
    ("(math.acosh x)", [4, 4, 3]),
    ("(math.erfc x)", [5, 16, 6]),
    ("(math.fmod x y)", [0, 0, 0]),
    ("(math.fdim x y)", [0, 0, 0]),
];
const TYPES: [(&str, &str); 2] = [("f32", "i32"), ("float", "int")];
const ITEMS: usize = 128;

/// Special values, then a fine spread around zero, then one over every size, at each type.
fn inputs() -> Vec<f64> {
    let special = [0.0, -0.0, 1.0, -1.0, 1e-40, 5e-320, f64::MAX, f64::INFINITY, f64::NAN];
    let near = (-30..30).map(|n| f64::from(n).powi(3) / 1777.0);
    let far = (1..).map(|n: i32| (-1.37f64).powi(n * n * if n % 3 == 0 { -2 } else { 2 } / 3));
    special.into_iter().chain(near).chain(far).take(ITEMS).collect()
}

/// It prints the bits of each result, in order, from one kernel for each case and type.
fn program() -> String {
    let bits: String = inputs().iter().map(|x| format!(" {}", x.to_bits() as i64)).collect();
    let (mut text, mut launches) = (format!("(data inputs (ptr.constant int) (){bits})"), vec![]);
    for ((expression, _), (ty, int)) in CASES.iter().flat_map(|case| TYPES.map(|ty| (case, ty))) {
        let kernel = format!("k{}", launches.len());
        _ = writeln!(
            text,
            "(kernel {kernel} ((out (ptr int)))
               (let ((i (global_id.x))
                     (x ({ty} (bitcast float (at inputs i))))
                     (y ({ty} (bitcast float (at inputs (and (* i 37) {last}))))))
                 (set! (at out i) (int (bitcast {int} {expression})))))",
            last = ITEMS - 1
        );
        launches.push(format!("(launch {kernel} 1 {ITEMS} out) (show out host)"));
    }
    format!(
        "{text}
         (function show ((out (ptr int)) (host (ptr int)))
           (copy host out {ITEMS})
           (for (i 0 {ITEMS}) (print (at host i))))
         (function main ()
           (let ((out (alloc.device int {ITEMS})) (host (alloc int {ITEMS})))
             {} (free out) (free host)))",
        launches.concat()
    )
}

/// Each result's place among the floats of its type, or nothing for NaN.
fn results(command: Brilgpu) -> Vec<Option<i128>> {
    let outcome = command.run().exits(0);
    assert_eq!(outcome.stderr, "", "every builtin is replaced");
    let place = |(index, line): (usize, &str)| {
        let bits: i64 = line.parse().unwrap();
        let (magnitude, infinity) = match index / ITEMS % 2 {
            0 => (bits & i64::from(i32::MAX), f32::INFINITY.to_bits().into()),
            _ => (bits & i64::MAX, f64::INFINITY.to_bits() as i64),
        };
        (magnitude <= infinity).then(|| i128::from(magnitude * bits.signum()))
    };
    outcome.stdout.lines().enumerate().map(place).collect()
}

fn library(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable} to the bitcode")).into()
}

fn agrees_with_ours(library: &Path, column: usize) {
    let one = "(kernel k ((x (ptr float))) (set! (at x 0) (math.sin (at x 0))))";
    let folder = Folder::with(&[("maths.sexp", &program()), ("one.sexp", one)]);
    let run = |device| folder.brilgpu("run maths.sexp --device").arg(device);
    let ours = results(run("interp"));
    assert_eq!(ours.len(), CASES.len() * TYPES.len() * ITEMS);
    for device in ["interp", "cpu"] {
        let theirs = results(run(device).arg("--device-lib").arg(library));
        assert_eq!(theirs.len(), ours.len());
        let mut differences = 0;
        for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
            let (expression, errors) = CASES[index / ITEMS / 2];
            let allowed = errors[column] + errors[2];
            let is_close = |(ours, theirs): (i128, i128)| ours.abs_diff(theirs) <= allowed.into();
            assert!(
                *ours == theirs || ours.zip(theirs).is_some_and(is_close),
                "{expression} on {device} at {} for x = {:e}: {theirs:x?}, where ours is {ours:x?}",
                TYPES[index / ITEMS % 2].0,
                inputs()[index % ITEMS],
            );
            differences += usize::from(*ours != theirs);
        }
        assert!(differences > 20, "only {differences} results differ, so these may be our own");
    }
    for target in ["ptx", "amdgpu --arch gfx90a"] {
        let build = || folder.brilgpu("build one.sexp -o out --target").words(target);
        build().succeeds();
        let plain = folder.read("out");
        assert_eq!(build().arg("--device-lib").arg(library).run().exits(0).stderr, "");
        assert!(folder.read("out") != plain, "the library changes nothing for {target}");
    }
}

#[test]
fn a_replacement_that_cannot_run_leaves_ours_and_spoils_no_other() {
    let library = r#"
        target triple = "amdgcn-amd-amdhsa"
        @__oclc_daz_opt = external addrspace(4) constant i8
        declare float @elsewhere(float)
        define float @__ocml_exp_f32(float %x) {
          %y = call float asm "v_exp_f32 $0, $1", "=v,v"(float %x)
          ret float %y
        }
        define float @__ocml_cos_f32(float %x) {
          %y = call float @elsewhere(float %x)
          ret float %y
        }
        define float @__ocml_sin_f32(float %x) {
          %flushes = load i8, ptr addrspace(4) @__oclc_daz_opt
          %huge = fdiv float 1.0, %x
          %most = fptosi float %huge to i8
          %sum = add i8 %most, %flushes
          %y = sitofp i8 %sum to float
          ret float %y
        }"#;
    let program = r#"
        (kernel k ((x f32)) (printf "%g %g %g\n" (math.exp x) (math.cos x) (math.sin x)))
        (function main () (launch k 1 1 0))"#;
    let folder = Folder::with(&[("k.sexp", program), ("lib.ll", library)]);
    let outcome = folder
        .brilgpu("run k.sexp --device interp --device-lib lib.ll")
        .fails(0, "`__ocml_exp_f32` does not replace `math.exp`: inline assembly other than PTX");
    assert!(outcome.stderr.contains("`math.cos`: `elsewhere` is not defined"), "{outcome}");
    assert_eq!(outcome.stdout, "1 1 127\n");
}

#[test]
#[ignore = "needs NVIDIA's libdevice.10.bc in LIBDEVICE"]
fn libdevice() {
    agrees_with_ours(&library("LIBDEVICE"), 0);
}

#[test]
#[ignore = "needs ROCm's ocml.bc in OCML"]
fn ocml() {
    agrees_with_ours(&library("OCML"), 1);
}
