//! HSAIL, assembled and disassembled, and run by GCC.

use crate::common::{Folder, Outcome, brilgpu, example};
use std::path::Path;
use std::process::Command;

/// The host reads its kernel's data, of which the launcher has a copy.
const NOT_RUN: &str = "data-with-relocations";
/// `build` refuses one of its kernels, which is never launched.
const NOT_BUILT: &str = "launch-target-is";

pub fn run(file: &Path, source: &str) -> Vec<(String, Outcome)> {
    if file.file_stem().unwrap() == NOT_BUILT {
        brilgpu("build --target hsail").arg(file).fails(1, "no linked file defines it");
        return Vec::new();
    }
    assemble_both_ways(file);
    let launcher =
        |level: &str| example("hsail_launcher", "run").env("HSAIL_LEVEL", level).arg(file).run();
    let reference = || brilgpu("run --device interp").arg(file);
    if source.contains("subgroup.require") || file.file_stem().unwrap() == NOT_RUN {
        return Vec::new();
    }
    let (narrow, usual) = (reference().words("--subgroup-size 1").run(), reference().run());
    if narrow.stdout == usual.stdout && narrow.status == usual.status {
        return ["3", "0"].map(|level| (format!("at -O{level}, "), launcher(level))).into();
    }
    // GCC's wavefronts have one lane, so the program's stated output does not hold.
    if narrow.status.success() {
        assert_eq!(launcher("3").exits(0).stdout, narrow.stdout);
    }
    Vec::new()
}

fn assemble_both_ways(file: &Path) {
    let folder = Folder::with(&[]);
    let built = folder.brilgpu("build --target brig -o k.brig").arg(file).run();
    if built.stderr.contains("is not known from the arguments given") {
        return;
    }
    built.exits(0);
    for words in ["-disassemble k.brig -o again.hsail", "again.hsail -o again.brig"] {
        let ran = Command::new("HSAILasm")
            .args(words.split(' '))
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stdout));
    }
}
