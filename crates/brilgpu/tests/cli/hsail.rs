//! What is particular to HSAIL and BRIG. The kernel tests run the rest.

use crate::common::{Folder, example};
use std::fmt::Write;

/// Loads that many values of each class of register, and only then uses them.
fn many_live_values(count: usize) -> String {
    let (mut loads, mut uses) = (String::new(), String::new());
    for n in 0..count {
        let (word, wide) = (n % 61, n % 59);
        _ = writeln!(
            loads,
            "(s{n} (+ (at words {word}) {n})) (d{n} (* (at wide {wide}) {n})) (c{n} (< (at words {wide}) {word}))"
        );
        _ = writeln!(uses, "(set! sum (+ (* sum 3) (select c{n} (int s{n}) d{n})))");
    }
    format!(
        "(kernel k ((words (ptr i32)) (wide (ptr int)))
          (let ({loads} (sum 0))
           (set! (at words 0) 5)
           (for (round 0 (at words 0)) {uses})
           (set! (at wide 0) sum)))
         (function main ()
          (let ((words (alloc i32 64)) (wide (alloc int 64))
                (on_device (alloc.device i32 64)) (wide_on_device (alloc.device int 64)))
           (for (i 0 64) (set! (at words i) (i32 (rem (* i 37) 64))) (set! (at wide i) (* i 0x123456789)))
           (copy on_device words 64) (copy wide_on_device wide 64)
           (launch k 1 1 on_device wide_on_device)
           (copy wide wide_on_device 1) (print (at wide 0))
           (free words) (free wide) (free on_device) (free wide_on_device)))"
    )
}

#[test]
#[ignore = "needs HSAILasm and gccbrig-11"]
fn more_live_values_than_registers_are_spilled() {
    let folder = Folder::with(&[("k.sexp", &many_live_values(700))]);
    let text = folder.brilgpu("build k.sexp --target hsail -O1").succeeds();
    for spill in ["ld_spill_align(4)_u32", "ld_spill_align(8)_u64", "cvt_b1_u32"] {
        assert!(text.contains(spill), "{spill}");
    }
    let launcher =
        example("hsail_launcher", "run k.sexp").env("HSAIL_LEVEL", "1").within(&folder.path(""));
    assert_eq!(launcher.succeeds(), folder.brilgpu("run k.sexp --device interp").succeeds());
}

#[test]
#[ignore = "needs Clang"]
fn every_segment_is_used() {
    let source = "constant int table[] = {1, 2, 3};
        kernel void k(global int *out, local int *scratch) {
            int own[40];
            for (int i = 0; i < out[0]; i++) own[i] = table[i];
            scratch[0] = own[out[1]];
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(out, scratch[1]);
        }";
    let text = Folder::with(&[("k.cl", source)]).brilgpu("build k.cl --target hsail").succeeds();
    for word in [
        "ld_kernarg",
        "ld_readonly",
        "ld_global",
        "st_private",
        "st_group",
        "barrier;",
        "atomic_add_global_rlx_agent_u32",
    ] {
        assert!(text.contains(word), "{word} is not in {text}");
    }
}

#[test]
#[ignore = "needs Clang"]
fn what_hsail_cannot_say_is_refused() {
    let wide =
        "(kernel k ((p (ptr int)))\n(subgroup.require 32) (set! (at p) (subgroup.ballot true)))";
    let aligned = "\nconstant int __attribute__((aligned(512))) t[] = {1, 2};\nkernel void k(global int *p) { *p = t[*p]; }";
    let folder = Folder::with(&[("wide.sexp", wide), ("aligned.cl", aligned)]);
    folder
        .brilgpu("build wide.sexp --target hsail --arch wave16")
        .fails(1, "subgroups of 32 lanes, and a wavefront has 16");
    folder.brilgpu("build aligned.cl --target hsail").fails(1, "HSAIL cannot align to 512 bytes");
    folder.brilgpu("build wide.sexp --target hsail --arch gfx900").fails(1, "wave64");
    folder
        .brilgpu("build wide.sexp --target brig -o k.brig")
        .env("PATH", "")
        .fails(1, "`hsail-tools`");
    assert!(!folder.path("k.brig").exists());
}

#[test]
#[ignore = "needs HSAILasm"]
fn names_stay_text() {
    let source = r#"{"functions": [{"name": "a\"; ret; \\ é", "args": [{"name": "*/ %x", "type": "int"}],
        "instrs": [{"op": "kernel"}, {"op": "print", "args": ["*/ %x"]}]}]}"#;
    Folder::with(&[("k é.json", source)])
        .brilgpu("build --target brig -o k.brig")
        .arg("k é.json")
        .succeeds();
}
