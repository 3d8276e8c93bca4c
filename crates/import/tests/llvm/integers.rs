//! Integers of every width, against Rust's 128-bit arithmetic.

use crate::{evaluate, kernel, run, tabulate};

const WIDTHS: [u32; 11] = [1, 5, 8, 16, 24, 32, 33, 64, 65, 96, 128];

#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn wrap(self, value: u128) -> u128 {
        value & u128::MAX >> (128 - self.0)
    }

    fn signed(self, value: u128) -> i128 {
        (value << (128 - self.0)) as i128 >> (128 - self.0)
    }

    fn clamp(self, value: i128) -> i128 {
        let most = (self.wrap(u128::MAX) >> 1) as i128;
        value.clamp(-most - 1, most)
    }

    fn samples(self) -> Vec<u128> {
        let (top, mixed) = (1 << (self.0 - 1), 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        let all = [0, 1, 3, top, top - 1, u128::MAX, mixed, !mixed >> 61, (self.0 - 1).into()];
        let mut samples = all.map(|sample| self.wrap(sample)).to_vec();
        samples.sort();
        samples.dedup();
        samples
    }
}

/// Checks `body` at each width, with `T` for the type, wherever `reference` has an answer.
fn compare(result: &str, body: &str, reference: impl Fn(Width, u128, u128) -> Option<u128>) {
    for width in WIDTHS.map(Width) {
        let (samples, ty) = (width.samples(), format!("i{}", width.0));
        let pairs =
            samples.iter().flat_map(|&a| samples.iter().map(move |&b| [a, b, width.wrap(!a)]));
        let rows: Vec<_> = pairs.filter(|&[a, b, _]| reference(width, a, b).is_some()).collect();
        if rows.is_empty() {
            continue;
        }
        let found = tabulate(&ty, &result.replace('T', &ty), &body.replace('T', &ty), &rows);
        for ([a, b, _], found) in rows.into_iter().zip(found) {
            let expected =
                reference(width, a, b).map(|x| if result == "T" { width.wrap(x) } else { x });
            assert_eq!(Some(found), expected, "{body} at {ty}, of {a:#x} and {b:#x}");
        }
    }
}

fn binary(op: &str, reference: impl Fn(Width, u128, u128) -> Option<u128>) {
    compare("T", &format!("%r = {op} T %a, %b"), reference);
}

fn intrinsic(name: &str, args: &str, reference: impl Fn(Width, u128, u128) -> Option<u128>) {
    compare("T", &format!("%r = call T @llvm.{name}.T({args})"), reference);
}

#[test]
fn arithmetic_wraps() {
    binary("add", |_, a, b| Some(a.wrapping_add(b)));
    binary("sub", |_, a, b| Some(a.wrapping_sub(b)));
    binary("mul", |_, a, b| Some(a.wrapping_mul(b)));
    binary("xor", |_, a, b| Some(a ^ b));
    binary("or disjoint", |_, a, b| (a & b == 0).then_some(a | b));
}

#[test]
fn division() {
    binary("udiv", |_, a, b| a.checked_div(b));
    binary("urem", |_, a, b| a.checked_rem(b));
    binary("sdiv", |w, a, b| Some(w.signed(a).checked_div(w.signed(b))? as u128));
    binary("srem", |w, a, b| Some(w.signed(a).checked_rem(w.signed(b))? as u128));
}

#[test]
fn shifts() {
    let within = |w: Width, count: u128| (count < w.0.into()).then_some(count);
    binary("shl", |w, a, b| Some(a << within(w, b)?));
    binary("lshr", |w, a, b| Some(a >> within(w, b)?));
    binary("ashr", |w, a, b| Some((w.signed(a) >> within(w, b)?) as u128));
    for count in [7, 64, 70] {
        compare("T", &format!("%r = shl T %a, {count}"), |w, a, _| Some(a << within(w, count)?));
        let body = format!("%r = ashr T %a, {count}");
        compare("T", &body, |w, a, _| Some((w.signed(a) >> within(w, count)?) as u128));
    }
}

#[test]
fn comparisons() {
    use std::cmp::Ordering;
    let tests: [(_, fn(_) -> _); 4] = [
        ("lt", Ordering::is_lt),
        ("le", Ordering::is_le),
        ("gt", Ordering::is_gt),
        ("ge", Ordering::is_ge),
    ];
    for (name, holds) in tests {
        compare("i1", &format!("%r = icmp u{name} T %a, %b"), |_, a, b| {
            Some(holds(a.cmp(&b)).into())
        });
        let signed = |w: Width, a, b| Some(holds(w.signed(a).cmp(&w.signed(b))).into());
        compare("i1", &format!("%r = icmp s{name} T %a, %b"), signed);
    }
    compare("i1", "%r = icmp eq T %a, %b", |_, a, b| Some((a == b).into()));
    compare("i1", "%r = icmp ne T %a, %b", |_, a, b| Some((a != b).into()));
    let three_way = |w: Width, a, b| Some((w.signed(a).cmp(&w.signed(b)) as u8).into());
    compare("i8", "%r = call i8 @llvm.scmp.i8.T(T %a, T %b)", three_way);
}

#[test]
fn extension_and_truncation() {
    for to in [3, 8, 40, 64, 72, 128] {
        let cast = |op| format!("%r = {op} T %a to i{to}");
        let (result, wrap) = (format!("i{to}"), |x| Width(to).wrap(x));
        compare(&result, &cast("sext"), |w, a, _| (w.0 < to).then(|| wrap(w.signed(a) as u128)));
        compare(&result, &cast("zext"), |w, a, _| (w.0 < to).then_some(a));
        compare(&result, &cast("trunc"), |w, a, _| (w.0 > to).then(|| wrap(a)));
    }
}

#[test]
fn conversion_with_floats() {
    compare("float", "%r = uitofp T %a to float", |_, a, _| Some((a as f32).to_bits().into()));
    compare("double", "%r = sitofp T %a to double", |w, a, _| {
        Some((w.signed(a) as f64).to_bits().into())
    });
    for value in [-0.5, 3.9, -7e18, 1.5e30, -1e38] {
        let found = evaluate(
            "double",
            "i128",
            "%r = fptosi double %a to i128",
            [f64::to_bits(value).into(); 3],
        );
        assert_eq!(found as i128, value as i128);
    }
    for (value, expected) in [(1e9, 0x7f_ffff), (-1e9, 0x80_0000), (-2.5, 0xff_fffe), (f32::NAN, 0)]
    {
        let body = "%r = call i24 @llvm.fptosi.sat.i24.f32(float %a)";
        assert_eq!(evaluate("float", "i24", body, [value.to_bits().into(); 3]), expected);
    }
}

#[test]
fn bit_intrinsics() {
    intrinsic("ctpop", "T %a", |_, a, _| Some(a.count_ones().into()));
    intrinsic("ctlz", "T %a, i1 false", |w, a, _| Some((a.leading_zeros() - (128 - w.0)).into()));
    intrinsic("cttz", "T %a, i1 false", |w, a, _| Some(a.trailing_zeros().min(w.0).into()));
    intrinsic("bitreverse", "T %a", |w, a, _| Some(a.reverse_bits() >> (128 - w.0)));
    intrinsic("bswap", "T %a", |w, a, _| (w.0 % 16 == 0).then(|| a.swap_bytes() >> (128 - w.0)));
}

#[test]
fn funnel_shifts() {
    let left = |w: Width, high: u128, low: u128, count: u32| {
        Some(high.unbounded_shl(count) | w.wrap(low).unbounded_shr(w.0 - count))
    };
    let count = |w: Width, b: u128| (b % u128::from(w.0)) as u32;
    intrinsic("fshl", "T %a, T %c, T %b", |w, a, b| left(w, a, !a, count(w, b)));
    intrinsic("fshl", "T %a, T %a, T %b", |w, a, b| left(w, a, a, count(w, b)));
    intrinsic("fshr", "T %a, T %c, T %b", |w, a, b| left(w, a, !a, w.0 - count(w, b)));
    intrinsic("fshr", "T %a, T %a, T %b", |w, a, b| left(w, a, a, w.0 - count(w, b)));
}

#[test]
fn extremes_and_saturation() {
    let both = "T %a, T %b";
    intrinsic("abs", "T %a, i1 false", |w, a, _| Some(w.signed(a).unsigned_abs()));
    intrinsic("umin", both, |_, a, b| Some(a.min(b)));
    intrinsic("smax", both, |w, a, b| Some(w.signed(a).max(w.signed(b)) as u128));
    intrinsic("uadd.sat", both, |w, a, b| Some(a.saturating_add(b).min(w.wrap(u128::MAX))));
    intrinsic("usub.sat", both, |_, a, b| Some(a.saturating_sub(b)));
    intrinsic("sadd.sat", both, |w, a, b| {
        Some(w.clamp(w.signed(a).saturating_add(w.signed(b))) as u128)
    });
    intrinsic("ssub.sat", both, |w, a, b| {
        Some(w.clamp(w.signed(a).saturating_sub(w.signed(b))) as u128)
    });
    intrinsic("sshl.sat", both, |w, a, b| {
        (b < w.0.min(127).into()).then(|| w.clamp(w.signed(a).saturating_mul(1 << b)) as u128)
    });
}

#[test]
fn overflow() {
    type Checked<T> = fn(T, T) -> Option<T>;
    let operations: [(_, Checked<u128>, Checked<i128>); 3] = [
        ("add", u128::checked_add, i128::checked_add),
        ("sub", u128::checked_sub, i128::checked_sub),
        ("mul", u128::checked_mul, i128::checked_mul),
    ];
    for (name, unsigned, signed) in operations {
        let body = |sign| {
            format!(
                "%both = call {{T, i1}} @llvm.{sign}{name}.with.overflow.T(T %a, T %b)
                 %r = extractvalue {{T, i1}} %both, 1"
            )
        };
        compare("i1", &body('u'), |w, a, b| {
            Some(unsigned(a, b).is_none_or(|x| w.wrap(x) != x).into())
        });
        compare("i1", &body('s'), |w, a, b| {
            Some(signed(w.signed(a), w.signed(b)).is_none_or(|x| w.clamp(x) != x).into())
        });
    }
}

#[test]
fn a_carry_crosses_every_limb_of_a_wide_constant() {
    let body = "%a = load i256, ptr %in, align 8
                %r = add i256 %a, -18446744073709551615
                store i256 %r, ptr %out, align 8";
    assert_eq!(run(&kernel(body, ""), &[0, 0, 0, 7], 4), [1, u64::MAX, u64::MAX, 6]);
}
