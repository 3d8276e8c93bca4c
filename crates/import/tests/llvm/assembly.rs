//! Inline PTX.

use crate::{evaluate, kernel, launch, tabulate};

#[test]
fn carries_and_borrows_pass_between_instructions() {
    let words = [0, 1, 0xffff_ffff, 1 << 32, 0x1234_5678_9abc_def0, u64::MAX];
    let rows: Vec<_> = words.iter().flat_map(|&a| words.map(|b| [a.into(), b.into(), 0])).collect();
    let low_product_plus = |a: u64, b: u64| (a as u32 as u64 * (b as u32 as u64)).wrapping_add(b);
    let cases = [
        ("add.cc.u32 r0, a0, b0; addc.u32 r1, a1, b1;", u64::wrapping_add as fn(u64, u64) -> u64),
        ("sub.cc.u32 r0, a0, b0; subc.u32 r1, a1, b1;", u64::wrapping_sub),
        ("mad.lo.cc.u32 r0, a0, b0, b0; madc.hi.u32 r1, a0, b0, b1;", low_product_plus),
    ];
    for (code, expected) in cases {
        let body = format!(
            r#"%r = call i64 asm "{{ .reg .u32 r0, r1, a0, a1, b0, b1; mov.b64 {{a0,a1}}, $1;
               mov.b64 {{b0, b1}}, $2; {code} mov.b64 $0, {{r0,r1}}; }}", "=l,l,l"(i64 %a, i64 %b)"#
        );
        let expected = rows.iter().map(|&[a, b, _]| u128::from(expected(a as u64, b as u64)));
        assert_eq!(tabulate("i64", "i64", &body, &rows), expected.collect::<Vec<_>>(), "{code}");
    }
}

#[test]
fn a_float_instruction_keeps_its_rounding() {
    for (mode, expected) in [("rn", 1.0), ("rz", 1f32.next_down())] {
        let body = format!(
            r#"%r = call float asm "sub.{mode}.f32 $0, $1, $2;", "=f,f,f"(float %a, float %b)"#
        );
        let row = [1.0, 1e-20, 0.0].map(|x: f32| x.to_bits().into());
        assert_eq!(evaluate("float", "float", &body, row), expected.to_bits().into());
    }
}

#[test]
fn what_cannot_be_imported_is_named() {
    for (code, constraints, cause) in [
        ("add.u32 $0, $1, unset;", "=r,r", "`unset`"),
        ("add.u32 $0, $1, $2;", "=r,r", "no operand `2`"),
        ("@p add.u32 $0, $1, $1;", "=r,r", "`p`"),
        ("mul.wide.u32 $0, $1, $1;", "=r,r", "`mul.wide.u32`"),
        ("add.u32 $0, $1 $1;", "=r,r", "expected `,` or `;`"),
        ("mov.u32 $0, %clock;", "=r,r", "`%clock`"),
        ("mov.u32 $0, $1;", "=r,m", "constraint `m`"),
    ] {
        let body = format!(
            r#"%r = call i32 asm "{code}", "{constraints}"(i32 1)
               store i32 %r, ptr %out"#
        );
        let refusal = launch(kernel(&body, ""), ("k", 1), &[], &[], 1).unwrap_err();
        assert!(refusal.contains("inline PTX") && refusal.contains(cause), "{code}: {refusal}");
    }
}
