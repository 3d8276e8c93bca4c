//! What a module asks of a device, and what is refused.

use crate::common::Folder;
use brilgpu_cache::Cache;
use brilgpu_codegen::Architecture;
use brilgpu_codegen::spirv::Features;
use brilgpu_passes::Known;
use brilgpu_syntax::Form;
use std::process::Command;

/// A device with nothing that OpenCL leaves optional.
pub fn bare() -> Features {
    Features {
        keeps_builtins: false,
        float64: false,
        atomics64: false,
        generic_pointers: false,
        memory_orders: false,
        subgroup_sizes: Vec::new(),
        ..Features::intel()
    }
}

pub fn write(source: &str, features: &Features) -> Result<Vec<u8>, String> {
    let program = brilgpu_syntax::read(Form::Sexp, source, None).unwrap();
    let module = brilgpu_builtins::link(brilgpu_ir::check(&program).unwrap());
    let architecture = Architecture::Spirv(features.clone());
    let (id, _, kernel) = module.kernels().next().unwrap();
    let subgroup_size = kernel.subgroup_size.or(Some(features.default_subgroup_size()));
    let known = Known { subgroup_size, ..Known::only(architecture.vendor()) };
    let code = brilgpu_runtime::gpu::build(&module, &[(id, known)], &architecture, &Cache::off());
    code.map(|built| built.code).map_err(|fault| fault.to_string())
}

fn kernel(body: &str) -> String {
    format!("(kernel k ((p (ptr i32)) (q (ptr int)) (s (ptr (ptr i8))))\n{body})")
}

#[test]
fn what_a_device_lacks_is_refused_at_its_line() {
    for (body, why) in [
        ("(set! (at q) (int (* 1.5 (float (at q)))))", "needs 64-bit floats"),
        ("(atomic.add q 1)", "`atomic.add` needs 64-bit atomics"),
        ("(atomic.store.release p 1)", "needs the memory orders and scopes"),
        ("(set! (at (at s)) 1)", "needs pointers whose space is not known"),
    ] {
        let refusal = write(&kernel(body), &bare()).unwrap_err();
        assert!(refusal.contains(why) && refusal.starts_with("2:"), "{refusal}");
        write(&kernel(body), &Features::intel()).unwrap();
    }
    let refusal = write(&kernel("(subgroup.require 64)"), &Features::intel()).unwrap_err();
    assert!(refusal.contains("subgroups of 64, and the device's have at most 32"), "{refusal}");
    let refusal = write(&kernel(r#"(printf "%s" (at s))"#), &Features::intel()).unwrap_err();
    assert!(refusal.contains("only constant strings"), "{refusal}");
}

#[test]
fn the_version_is_the_lowest_that_will_do() {
    for (body, minor) in [
        ("(barrier) (atomic.add.seq_cst q 1)", 0),
        ("(subgroup.barrier)", 3),
        ("(set! (at q) (subgroup.ballot true))", 3),
    ] {
        assert_eq!(write(&kernel(body), &Features::intel()).unwrap()[4..8], [0, minor, 1, 0]);
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn data_may_be_longer_than_an_instruction() {
    let (text, addresses) = ("x".repeat(70_000), " text".repeat(17_000));
    let source = format!(
        r#"(data text (ptr.constant i8) () "{text}")
           (data table (ptr.global (ptr.constant i8)) (){addresses})
           (kernel k ((i int)) (printf "%d %s" (at (at table i) i) text))"#
    );
    let folder = Folder::with(&[]);
    folder.write("k.spv", write(&source, &Features::intel()).unwrap());
    let output = Command::new("spirv-val").arg(folder.path("k.spv")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
