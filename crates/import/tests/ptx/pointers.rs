//! Which parameters become pointers, and which accesses stay tied to them.

use crate::{function, import, kernel, param_types, refusal, try_import};

const TWO: &str = ".param .u64 a, .param .u64 b";
const LOADED: &str = "ld.param.u64 %rd1, [a]; ld.param.u64 %rd2, [b]; mov.u32 %r1, %tid.x;";

/// The parameters' types, and whether every address was followed from its base.
fn recovered(body: &str) -> (String, bool) {
    let program = import(&kernel(TWO, &format!("{LOADED} {body}")));
    assert_eq!(refusal(&program), None, "{body}");
    let is_followed = function(&program, "k").instrs().all(|instr| instr.op != "inttoptr");
    (param_types(&program, "k"), is_followed)
}

#[test]
fn a_base_is_told_from_what_is_added_to_it() {
    for body in [
        "cvta.to.global.u64 %rd3, %rd1; add.s64 %rd4, %rd2, %rd3; st.global.u32 [%rd4], 1;",
        "shl.b64 %rd3, %rd2, 2; add.s64 %rd4, %rd3, %rd1; st.u32 [%rd4+8], 1;",
        "mad.wide.u32 %rd1, %r1, 4, %rd1; L: st.u32 [%rd1], 1; add.u64 %rd1, %rd1, 4; bra L;",
    ] {
        assert_eq!(recovered(body), ("ptr<i8> int".to_owned(), true), "{body}");
    }
}

#[test]
fn a_choice_between_buffers_is_followed() {
    let body = "cvta.to.global.u64 %rd3, %rd1; cvta.to.global.u64 %rd4, %rd2;
        setp.eq.u32 %p1, %r1, 0; selp.b64 %rd5, %rd3, %rd4, %p1; st.global.u32 [%rd5], 1;";
    assert_eq!(recovered(body), ("ptr<i8> ptr<i8>".to_owned(), true));
}

#[test]
fn the_distance_between_buffers_is_no_offset() {
    let body = "cvta.to.global.u64 %rd3, %rd1; cvta.to.global.u64 %rd4, %rd2;
        sub.s64 %rd5, %rd4, %rd3; add.s64 %rd6, %rd3, %rd5; st.global.u32 [%rd6], 1;";
    assert_eq!(recovered(body), ("ptr<i8> ptr<i8>".to_owned(), false));
}

#[test]
fn a_parameter_stays_a_number_when_in_doubt() {
    for body in [
        "add.s64 %rd3, %rd1, %rd2; st.global.u32 [%rd3], 1;",
        "cvt.u32.u64 %r2, %rd1; ld.param.u64 %rd1, [b]; st.global.u32 [%rd1], %r2;",
    ] {
        assert_eq!(recovered(body), ("int int".to_owned(), false), "{body}");
    }
}

#[test]
fn an_address_of_32_bits_must_be_followed() {
    let old = |body: &str| {
        let definition = kernel(".param .u32 a", &format!("ld.param.u32 %r1, [a]; {body}"));
        try_import(&format!(".version 1.4 .target sm_13 {definition}")).unwrap()
    };
    let direct = old("st.global.u32 [%r1+4], 1;");
    assert_eq!((&*param_types(&direct, "k"), refusal(&direct)), ("ptr<i8>", None));
    let through_memory = refusal(&old("ld.global.u32 %r2, [%r1]; st.global.u32 [%r2], 1;"));
    assert!(through_memory.unwrap().message.contains("a 32-bit address"));
}
