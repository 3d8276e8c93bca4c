//! A modifier is either honoured or refused by name.

use crate::common::Folder;
use libtest_mimic::Failed;

/// Each instruction, and part of why it is refused.
const REFUSED: &[(&str, &str)] = &[
    // These are PTX that we lack.
    ("cvt.rs.f16x2.f32 a, a, a, a", "4 operands where 3 are expected"),
    ("cvt.rn.pzo.f16.f32 h, a", "`.pzo` is not supported"),
    ("fma.rn.oob.f16 h, h, h, h", "`.oob` is not supported"),
    ("clmad.lo.u64 w, w, w, w", "the instruction is not supported"),
    // And these are not PTX.
    ("add.relu.s32 a, a, a", "`.relu` is not supported"),
    ("mul.lo.sat.s32 a, a, a", "`.sat` is not supported"),
    ("div.s16x2 a, a, a", "only forms with .u16"),
    ("sin.rz.f32 a, a", "`.rz` is not supported"),
    ("sqrt.full.f32 a, a", "`.full` is not supported"),
    ("min.xorsign.f32 a, a, a", "`.xorsign` is not supported"),
    ("set.lt.u16.f16x2 h, a, a", "a place for each lane"),
    ("cvt.s32.f32 a, a", "it needs one of .rni"),
    ("cvt.rzi.rn.s32.f32 a, a", "`.rn` is not supported"),
    ("cvt.rzi.relu.s32.f32 a, a", "`.relu` is not supported"),
    ("cvt.rzi.ftz.s32.f64 a, w", "`.ftz` is not supported"),
    ("cvt.rn.e4m3x2.f32 h, a, a", "only forms with .satfinite"),
    ("vadd.u32.u32.u32 a, a.h2, a", "a selector that does not fit"),
    ("vadd.u32.u32.u32.add a.b0, a, a, a", "`.add` is not supported"),
    ("vadd2.u32.u32.u32 a, a.h0, a, a", "a selector that does not fit"),
    ("vadd4.u32.u32.u32 a.b4, a, a, a", "a selector that does not fit"),
    ("vadd4.u32.u32.u32.sat.add a, a, a, a", "`.add` is not supported"),
    ("vmad.s32.s32.s32 a, -a, a, -a", "it may only negate"),
];

pub fn other_forms_are_refused() -> Result<(), Failed> {
    let launch = r#"{"source": "k.ptx", "kernel": "k", "grid": [1], "block": [1], "args": []}"#;
    let folder = Folder::with(&[("launch.json", launch)]);
    for (instruction, why) in REFUSED {
        let text = format!(
            ".version 9.0
            .target sm_100a
            .address_size 64
            .entry k() {{
                .reg .b16 h; .reg .b32 a; .reg .b64 w;
                {instruction};
            }}"
        );
        folder.write("k.ptx", text);
        let outcome = folder.brilgpu("launch launch.json --device interp").fails(1, why);
        assert!(outcome.stderr.contains("k.ptx:6:"), "{outcome}");
    }
    Ok(())
}
