//! libFuzzer's entry. `FUZZ_PARSER` names the parser.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_PARSER").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| brilgpu_fuzz::parse(&PARSER, bytes));
