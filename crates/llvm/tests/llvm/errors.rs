//! LLVM's failures come back as errors, and misuse of the builder stops at once.

use brilgpu_llvm::*;

use crate::{host_machine, llvm};

const VALID: &str = "define i32 @f() {\n  ret i32 1\n}";

fn compile(text: &str) -> Result<Vec<u8>, Error> {
    host_machine().object(text, &CompileOptions::default())
}

macro_rules! assert_fails {
    ($result:expr, $variant:path, $piece:expr) => {
        match $result.err() {
            Some($variant(message)) => assert!(message.contains($piece), "{message}"),
            other => panic!("expected {}, found {other:?}", stringify!($variant)),
        }
    };
}

#[test]
fn bad_syntax_is_reported_with_its_line() {
    assert_fails!(compile("define void @f() {\n  nonsense\n}"), Error::Parse, "module:2:3");
}

#[test]
fn an_invalid_module() {
    let text = "define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}";
    assert_fails!(compile(text), Error::Verify, "%x");
    assert_fails!(llvm().verify(text), Error::Verify, "%x");
    assert_eq!(llvm().verify(VALID), Ok(()));
}

#[test]
fn an_unknown_pass() {
    let options = CompileOptions { passes: "no-such-pass", ..CompileOptions::default() };
    assert_fails!(host_machine().object(VALID, &options), Error::Passes, "no-such-pass");
}

#[test]
fn an_error_during_emission_fails_that_call_only() {
    let machine = host_machine();
    let text = "define void @f() {\n  call void asm sideeffect \"bogus\", \"\"()\n  ret void\n}";
    assert_fails!(machine.object(text, &CompileOptions::default()), Error::Codegen, "bogus");
    assert_eq!(machine.object(VALID, &CompileOptions::default()), compile(VALID));
}

#[test]
fn an_unknown_architecture() {
    let result = llvm().target_machine(&Target::new("abacus-unknown-none", "", ""), OptLevel::None);
    assert!(matches!(result, Err(Error::Target { triple, .. }) if triple.starts_with("abacus")));
}

#[test]
fn something_that_is_not_an_object() {
    assert!(matches!(llvm().load_object(b"plain text"), Err(Error::Load(_))));
    assert!(matches!(llvm().load_object(b""), Err(Error::Load(_))));
}

#[test]
fn an_undefined_symbol_is_named() {
    let text = "declare void @absent()\ndefine void @f() {\n  call void @absent()\n  ret void\n}";
    let code = llvm().load_object(&compile(text).unwrap()).unwrap();
    for _ in 0..2 {
        assert_fails!(code.symbol("f"), Error::Load, "absent");
    }
}

#[test]
fn a_name_that_the_object_lacks() {
    let code = llvm().load_object(&compile(VALID).unwrap()).unwrap();
    assert_fails!(code.symbol("missing"), Error::Load, "missing");
    assert_fails!(code.symbol("f\0g"), Error::Nul, "f\0g");
    assert!(code.symbol("f").is_ok());
}

fn misuse(body: impl FnOnce(&mut FunctionBuilder)) {
    let mut module = Module::new();
    let mut b = FunctionBuilder::new(&mut module, Function::new("f", Type::Void, [Type::I32]));
    body(&mut b);
    b.finish();
}

#[test]
#[should_panic(expected = "expected i32, found i64 1")]
fn operands_of_two_types() {
    misuse(|b| drop(b.binary(BinaryOp::Add, &b.parameter(0), &Value::i64(1))));
}

#[test]
#[should_panic(expected = "ret follows the end of %b0")]
fn an_instruction_after_the_terminator() {
    misuse(|b| {
        b.unreachable();
        b.ret_void();
    });
}

#[test]
#[should_panic(expected = "has no terminator")]
fn a_block_left_open() {
    misuse(|_| {});
}
