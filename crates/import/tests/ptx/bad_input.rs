//! Text that is not PTX is an error, and PTX that makes no sense refuses its function.

use crate::{HEADER, import, kernel, refusal, try_import};

#[test]
fn a_syntax_error_has_its_line_and_cause() {
    let deep = |open: &str| kernel("", &format!("mov.u32 %r1, {}", open.repeat(100_000)));
    for (text, line, cause) in [
        (kernel("", "add.u32 %r1, %r2 %r3;"), 5, "expected `,` or `;`, and found `%r3`"),
        (kernel("", "mov.u32 %r1, 1 / 0;"), 5, "`/` cannot be worked out"),
        (kernel("", "mov.u64 %rd1, 0x10000000000000000;"), 5, "expected an operand"),
        (kernel("", "L: ret;\nL: ret;"), 6, "the label `L` is placed twice"),
        (kernel("", "/* ret;"), 5, "a comment that never ends"),
        (kernel("", &"{".repeat(100_000)), 5, "nested more than 128 deep"),
        (deep("("), 5, "nested more than 128 deep"),
        (deep("-"), 5, "nested more than 128 deep"),
        (deep("["), 5, "nested more than 128 deep"),
        (".entry k() {".to_owned(), 4, "found the end"),
        (".entry k() {}\n.entry k() {}".to_owned(), 5, "`k` is defined twice"),
        (".global .u8 x[2] = {1, 2, 3};".to_owned(), 4, "too many values"),
        (".global .align 3 .u8 x;".to_owned(), 4, "a power of two"),
        ("#define N 4".to_owned(), 4, "C preprocessor"),
    ] {
        let error = try_import(&format!("{HEADER}{text}")).unwrap_err();
        assert!(error.message.contains(cause), "{cause}: {error}");
        assert_eq!(error.position.unwrap().start.row, line, "{cause}");
    }
}

#[test]
fn nonsense_is_refused_at_its_line() {
    for (body, cause) in [
        ("frobnicate.u32 %r1;", "`frobnicate.u32` cannot be imported"),
        ("add.u32.wild %r1, %r1, 1;", "`.wild` is not supported"),
        ("add.u32 %r1, %r1;", "2 operands where 3 are expected"),
        ("add.u32 %r1, %r9, 1;", "`%r9` is neither declared"),
        ("add.u64 %rd1, %r1, 1;", "`i32` is read as `int`"),
        ("@%r1 ret;", "`i32` is read as `bool`"),
        ("{ L: ret; } bra L;", "there is no label `L`"),
        ("ld.u32 %r1, %rd1;", "in brackets"),
        (".shared .b8 huge[1 << 40]; ld.shared.u8 %r1, [huge];", "1099511627776 bytes"),
        (".global .b8 far[2][1 << 28] = {{1}, {2}}; ld.u8 %r1, [far];", "16777216 elements"),
    ] {
        let found = refusal(&import(&kernel("", body))).expect(body);
        assert!(found.message.contains(cause), "{body}: {found}");
        assert_eq!(found.position.unwrap().start.row, 5, "{body}");
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let clean = format!("// A kernel.\n{HEADER}{}\n", kernel("", "trap; // é"));
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    assert_eq!(try_import(&saved).unwrap(), try_import(&clean).unwrap());
    // NVRTC's buffer ends in a zero byte.
    assert_eq!(try_import(&format!("{clean}\0")).unwrap(), try_import(&clean).unwrap());
}
