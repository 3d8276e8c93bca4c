//! What the programs of `tests/foreign/ptx` cannot state, and that `ptxas` accepts their PTX.

use crate::common::{Brilgpu, Folder, files_in, repository};
use std::fs;
use std::process::Command;

const FAULTS: &str = include_str!("../../../../tests/foreign/ptx/faults.ptx");

/// Runs a kernel that has no parameters, in one group of this size.
struct Launcher(Folder);

impl Launcher {
    fn of(ptx: &str) -> Self {
        Self(Folder::with(&[("k.ptx", ptx)]))
    }

    fn launch(&self, kernel: &str, [x, y]: [u32; 2], device: &str) -> Brilgpu {
        let import = format!("(import \"k.ptx\" ({kernel} as k ()))");
        let main = format!("(function main () (launch.2d k 1 1 {x} {y}) (sync))");
        self.0.write("main.sexp", import + &main);
        self.0.brilgpu("run main.sexp --device").arg(device)
    }
}

/// The place of the line whose comment is the kernel's name.
fn place_of(kernel: &str) -> String {
    let index = FAULTS.lines().position(|line| line.ends_with(&format!("// {kernel}")));
    format!("k.ptx:{}:", index.unwrap() + 1)
}

#[test]
fn a_refusal_names_the_instruction_and_its_line_and_spares_other_kernels() {
    let faults = Launcher::of(FAULTS);
    for (kernel, name) in [
        ("texture", "tex"),
        ("surface", "sust"),
        ("cluster", "barrier.cluster"),
        ("other_group", "ld.shared::cluster"),
        ("warpgroup", "wgmma"),
        ("tensor", "cp.async.bulk.tensor"),
        ("split_barrier", "mbarrier"),
        ("timed", "%clock64"),
        ("wide_atomic", "ld.relaxed"),
        ("heap", "malloc"),
        ("indirect", "call"),
    ] {
        let outcome = faults.launch(kernel, [1, 1], "interp").run();
        let errors: Vec<_> = outcome.stderr.lines().filter(|line| line.contains("error")).collect();
        assert!(matches!(errors[..], [error] if error.contains(name)), "{outcome}");
        assert!(outcome.stderr.contains(&place_of(kernel)), "{outcome}");
        assert!(!outcome.status.success(), "{outcome}");
    }
    faults.launch("plain", [1, 1], "cpu").succeeds();
}

#[test]
fn a_fault_is_at_its_line_of_ptx_or_of_the_source() {
    let faults = Launcher::of(FAULTS);
    faults.launch("traps", [1, 1], "interp").fails(2, &place_of("traps"));
    faults.launch("traps", [1, 1], "cpu").fails(2, "trap");
    faults.launch("strays", [1, 1], "interp").fails(2, "user.cu:42:9");
}

#[test]
fn a_launch_keeps_to_the_kernels_bounds() {
    let faults = Launcher::of(FAULTS);
    let runs = |kernel, size| faults.launch(kernel, size, "interp").run().status.success();
    // `.maxntid` limits only the product.
    assert!(runs("at_most", [8, 1]) && !runs("at_most", [3, 3]));
    assert!(runs("exactly", [4, 2]) && !runs("exactly", [2, 4]));
}

#[test]
fn an_unknown_version_is_tried() {
    let future = FAULTS.replace(".version 8.0", ".version 99.1").replace("sm_90a", "sm_990z");
    Launcher::of(&future).launch("plain", [1, 1], "interp").succeeds();
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_file() {
    let folder = Folder::with(&[]);
    for path in files_in(&repository().join("tests/foreign/ptx"), &["ptx"]) {
        let text = fs::read_to_string(&path).unwrap();
        let target = text.split_once(".target sm_").unwrap().1.split([',', '\n']).next().unwrap();
        let is_retired = target.parse().is_ok_and(|number: u32| number < 75);
        let output = Command::new("ptxas")
            .arg(format!("--gpu-name=sm_{}", if is_retired { "75" } else { target }))
            .args([&path, &"-o".into(), &folder.path("out")])
            .output()
            .expect("ptxas is on the path");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
