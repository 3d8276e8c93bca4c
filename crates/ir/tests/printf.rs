//! `Printf` against C's. The tables are what glibc's `snprintf` writes for each value in turn.

use brilgpu_ir::format::Printf;
use brilgpu_ir::{Space, Type};

const TEXT: Type = Type::I8.pointer(Space::Constant);

/// Every `%s` reads "hello".
fn render(format: &str, values: &[(Type, u64)]) -> String {
    let read = |_, most: usize| Ok::<_, ()>(b"hello"[..most.min(5)].to_vec());
    let bytes = Printf::parse(format.as_bytes()).unwrap().render(values, read).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[track_caller]
fn check<const N: usize>(ty: Type, values: [u64; N], table: &[(&str, &str)]) {
    for (format, wanted) in table {
        assert_eq!(values.map(|bits| render(format, &[(ty, bits)])).join("|"), *wanted, "{format}");
    }
}

#[test]
fn integers() {
    let table = [
        ("%d", "0|7|-42|100000|-2147483648"),
        ("%i", "0|7|-42|100000|-2147483648"),
        ("%u", "0|7|4294967254|100000|2147483648"),
        ("%o", "0|7|37777777726|303240|20000000000"),
        ("%x", "0|7|ffffffd6|186a0|80000000"),
        ("%X", "0|7|FFFFFFD6|186A0|80000000"),
        ("%5d", "    0|    7|  -42|100000|-2147483648"),
        ("%-5d", "0    |7    |-42  |100000|-2147483648"),
        ("%05d", "00000|00007|-0042|100000|-2147483648"),
        ("%-05d", "0    |7    |-42  |100000|-2147483648"),
        ("%+d", "+0|+7|-42|+100000|-2147483648"),
        ("% d", " 0| 7|-42| 100000|-2147483648"),
        ("%+ d", "+0|+7|-42|+100000|-2147483648"),
        ("%+u", "0|7|4294967254|100000|2147483648"),
        ("%.3d", "000|007|-042|100000|-2147483648"),
        ("%.0d", "|7|-42|100000|-2147483648"),
        ("%.d", "|7|-42|100000|-2147483648"),
        ("%+.0d", "+|+7|-42|+100000|-2147483648"),
        ("%06.3d", "   000|   007|  -042|100000|-2147483648"),
        ("%+06d", "+00000|+00007|-00042|+100000|-2147483648"),
        ("%#o", "0|07|037777777726|0303240|020000000000"),
        ("%#.0o", "0|07|037777777726|0303240|020000000000"),
        ("%#.4o", "0000|0007|037777777726|0303240|020000000000"),
        ("%#x", "0|0x7|0xffffffd6|0x186a0|0x80000000"),
        ("%#X", "0|0X7|0XFFFFFFD6|0X186A0|0X80000000"),
        ("%#06x", "000000|0x0007|0xffffffd6|0x186a0|0x80000000"),
        ("%#.0x", "|0x7|0xffffffd6|0x186a0|0x80000000"),
        ("%hd", "0|7|-42|-31072|0"),
        ("%hu", "0|7|65494|34464|0"),
        ("%hhd", "0|7|-42|-96|0"),
        ("%hhx", "0|7|d6|a0|0"),
    ];
    check(Type::I32, [0, 7, -42, 100_000, i32::MIN].map(|x| u64::from(x as u32)), &table);
}

#[test]
fn long_integers() {
    let table = [
        ("%ld", "-1|-9223372036854775808|4294967296"),
        ("%llu", "18446744073709551615|9223372036854775808|4294967296"),
        ("%zx", "ffffffffffffffff|8000000000000000|100000000"),
        ("%jo", "1777777777777777777777|1000000000000000000000|40000000000"),
    ];
    check(Type::INT, [u64::MAX, 1 << 63, 1 << 32], &table);
}

#[test]
fn floats() {
    let table = [
        ("%f", "-0.000000|0.100000|2.500000|-999.960000|0.000012"),
        ("%.0f", "-0|0|2|-1000|0"),
        ("%#.0f", "-0.|0.|2.|-1000.|0."),
        ("%.1f", "-0.0|0.1|2.5|-1000.0|0.0"),
        (
            "%.20f",
            "-0.00000000000000000000|0.10000000000000000555|2.50000000000000000000|-999.96000000000003637979|0.00001234000000000000",
        ),
        ("%9.2f", "    -0.00|     0.10|     2.50|  -999.96|     0.00"),
        ("%-9.2f", "-0.00    |0.10     |2.50     |-999.96  |0.00     "),
        ("%09.2f", "-00000.00|000000.10|000002.50|-00999.96|000000.00"),
        ("%+.2f", "-0.00|+0.10|+2.50|-999.96|+0.00"),
        ("% .2f", "-0.00| 0.10| 2.50|-999.96| 0.00"),
        ("%e", "-0.000000e+00|1.000000e-01|2.500000e+00|-9.999600e+02|1.234000e-05"),
        ("%.0e", "-0e+00|1e-01|2e+00|-1e+03|1e-05"),
        ("%#.0e", "-0.e+00|1.e-01|2.e+00|-1.e+03|1.e-05"),
        ("%.2E", "-0.00E+00|1.00E-01|2.50E+00|-1.00E+03|1.23E-05"),
        ("%012.2e", "-0000.00e+00|00001.00e-01|00002.50e+00|-0001.00e+03|00001.23e-05"),
        ("%g", "-0|0.1|2.5|-999.96|1.234e-05"),
        ("%.0g", "-0|0.1|2|-1e+03|1e-05"),
        ("%.2g", "-0|0.1|2.5|-1e+03|1.2e-05"),
        ("%#g", "-0.00000|0.100000|2.50000|-999.960|1.23400e-05"),
        ("%.17g", "-0|0.10000000000000001|2.5|-999.96000000000004|1.234e-05"),
        ("%G", "-0|0.1|2.5|-999.96|1.234E-05"),
        ("%a", "-0x0p+0|0x1.999999999999ap-4|0x1.4p+1|-0x1.f3fae147ae148p+9|0x1.9e0fcaf9380fcp-17"),
        ("%.0a", "-0x0p+0|0x2p-4|0x1p+1|-0x2p+9|0x2p-17"),
        ("%.1a", "-0x0.0p+0|0x1.ap-4|0x1.4p+1|-0x1.fp+9|0x1.ap-17"),
        ("%#.0a", "-0x0.p+0|0x2.p-4|0x1.p+1|-0x2.p+9|0x2.p-17"),
        ("%A", "-0X0P+0|0X1.999999999999AP-4|0X1.4P+1|-0X1.F3FAE147AE148P+9|0X1.9E0FCAF9380FCP-17"),
        ("%012.2a", "-0x000.00p+0|0x0001.9ap-4|0x0001.40p+1|-0x001.f4p+9|0x001.9ep-17"),
    ];
    check(Type::FLOAT, [-0.0, 0.1, 2.5, -999.96, 0.00001234].map(f64::to_bits), &table);
}

#[test]
fn floats_at_the_edges_of_a_notation() {
    let table = [
        ("%g", "4.94066e-324|1.79769e+308|1e+06|0.0001|100000"),
        ("%.2e", "4.94e-324|1.80e+308|1.00e+06|1.00e-04|1.00e+05"),
        ("%.3a", "0x0.000p-1022|0x2.000p+1023|0x1.e84p+19|0x1.a37p-14|0x1.86ap+16"),
        ("%.16g", "4.940656458412465e-324|1.797693134862316e+308|999999.5|0.0001|100000"),
    ];
    check(Type::FLOAT, [5e-324, f64::MAX, 999_999.5, 0.0001, 100_000.0].map(f64::to_bits), &table);
}

#[test]
fn infinities_and_nan() {
    let table = [
        ("%f", "inf|-inf|nan"),
        ("%F", "INF|-INF|NAN"),
        ("%+e", "+inf|-inf|+nan"),
        ("%06g", "   inf|  -inf|   nan"),
        ("%-6a", "inf   |-inf  |nan   "),
        ("% .0G", " INF|-INF| NAN"),
    ];
    check(Type::FLOAT, [f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(f64::to_bits), &table);
}

#[test]
fn text_characters_and_pointers() {
    let text = (TEXT, 0x1f00);
    assert_eq!(render("%s|%7s|%-7s|%.2s|%4.0s|", &[text; 5]), "hello|  hello|hello  |he|    |");
    assert_eq!(render("%c|%3c|%-3c|", &[(Type::I32, 0x141); 3]), "A|  A|A  |");
    assert_eq!(render("%p|%8p|100%%", &[text; 2]), "0x1f00|  0x1f00|100%");
}

#[test]
fn a_value_keeps_its_own_type_where_c_would_promote_it() {
    assert_eq!(render("%d %u %x", &[(Type::I8, 0xff); 3]), "-1 255 ff");
    assert_eq!(render("%d", &[(Type::INT, 1 << 40)]), "1099511627776");
    assert_eq!(render("%d %c", &[(Type::BOOL, 1), (Type::CHAR, 0xe9)]), "1 é");
    let narrow = [(Type::F16, 0x3e00), (Type::BF16, 0xc020), (Type::F32, 0x3dcc_cccd)];
    assert_eq!(render("%g %g %.9f", &narrow), "1.5 -2.5 0.100000001");
}

#[test]
fn a_conversion_accepts_only_what_it_can_print() {
    let format = Printf::parse(b"%d %f %s %p %c").unwrap();
    let accepting = |ty| {
        let fitting = format.conversions().filter(|conversion| conversion.accepts(ty));
        fitting.map(|conversion| conversion.letter).collect::<String>()
    };
    let types =
        [Type::I16, Type::BOOL, Type::CHAR, Type::F16, TEXT, Type::INT.pointer(Space::Global)];
    assert_eq!(types.map(accepting), ["dc", "d", "c", "f", "sp", "p"]);
}

#[test]
fn bad_formats_are_refused() {
    for (format, part) in [
        ("%", "ends inside"),
        ("%5.2l", "ends inside"),
        ("%n", "`n`"),
        ("%*d", "`*`"),
        ("%4097d", "at most 4096"),
        ("%.99999999999999999999f", "at most 4096"),
    ] {
        let message = Printf::parse(format.as_bytes()).unwrap_err();
        assert!(message.contains(part), "{format}: {message}");
    }
}
