//! Literals and constant expressions, as the values of data.

use crate::{check, import};

fn bytes(declaration: &str) -> Vec<u8> {
    let module = check(&import(declaration));
    let data = module.data().values().find(|data| data.name == "x").unwrap();
    let mut bytes = data.bytes.clone();
    bytes.resize(data.size as usize, 0);
    bytes
}

#[test]
fn integers_follow_the_rules_of_c() {
    for (expression, expected) in [
        ("010 + 0x10 + 0b10 + 10U", 36),
        ("2 + 3 * 4 - 6 / 2", 11),
        ("1 << 2 + 1 | 1 ^ 3 & 2", 11),
        ("-7 / 2", -3),
        ("-8 >> 1", -4),
        ("(.u64) -8 >> 60", 15),
        ("~0 >> 63", 1),
        ("-1 < 0", 1),
        ("-1 < 0U", 0),
        ("!5 || 2 && 3", 1),
        ("1.5 > 1.0 ? WARP_SZ : 7", 32),
        ("0xff00(0x1234)", 0x12),
    ] {
        let found = bytes(&format!(".global .s64 x = {expression};"));
        assert_eq!(found, i64::to_le_bytes(expected), "{expression}");
    }
}

#[test]
fn floats_are_rounded_to_their_type() {
    let found = bytes(".const .f32 x[] = {0.1, -0f3F800000, 0d4000000000000000, 1e-2 * 3.0};");
    assert_eq!(found, [0.1, -1.0, 2.0, 0.03].map(f32::to_le_bytes).concat());
}

#[test]
fn short_rows_are_filled_with_zeros() {
    assert_eq!(bytes(".global .u8 x[][3] = {{1}, {2, 3}};"), [1, 0, 0, 2, 3, 0]);
    assert_eq!(bytes(".global .v2 .u8 x[3] = {{1, 2}, {3}};"), [1, 2, 3, 0, 0, 0]);
}
