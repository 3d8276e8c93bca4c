//! The header, and C programs that use it.

use std::path::Path;
use std::process::Command;

const RULES: &str = "/* The C API of brilgpu, generated from crates/capi. Link with -lbrilgpu_c.
 *
 * - A function that can fail returns a BrilgpuError to free, or null if all went well.
 * - What comes back through a pointer to a pointer is yours to free, in any order: a handle keeps alive
 *   what it needs. It is null after a failure, and freeing null does nothing.
 * - Strings are UTF-8. A list of strings ends in null, and null is an empty list.
 * - Any thread may use a handle, but none once it is freed.
 * - Only \"interp\" checks a kernel. Elsewhere one that leaves its arrays can damage the process.
 */";

#[test]
fn the_header_is_as_the_code_has_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::default();
    (config.language, config.cpp_compat, config.usize_is_size_t) =
        (cbindgen::Language::C, true, true);
    (config.header, config.include_guard) = (Some(RULES.to_owned()), Some("BRILGPU_H".to_owned()));
    (config.style, config.documentation_style) =
        (cbindgen::Style::Both, cbindgen::DocumentationStyle::C99);
    let types = "Arg Buffer Bytes Device Error Grid Kernel Module Program".split(' ');
    config.export.rename = types.map(|name| (name.to_owned(), format!("Brilgpu{name}"))).collect();
    let (mut made, path) = (Vec::new(), folder.join("include/brilgpu.h"));
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut made);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &made).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == made, "run this test with UPDATE_DOCS=1");
}

fn compile_and_run(source: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let run = |command: &mut Command| {
        let output = command.current_dir(&root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    // With the examples, it has the features that the tests were built with.
    run(Command::new(env!("CARGO")).args(["build", "--quiet", "--locked", "--lib", "--examples"]));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (libraries, program) =
        (scratch.with_file_name("debug"), scratch.join(source.replace(['/', '.'], "-")));
    let flags = "-std=c99 -Wall -Werror -Icrates/capi/include -lbrilgpu_c -L".split(' ');
    run(Command::new("cc").arg(source).args(flags).arg(&libraries).arg("-o").arg(&program));
    run(Command::new(program).env("LD_LIBRARY_PATH", libraries).env("BRILGPU_DEVICE", "cpu"))
}

#[test]
#[ignore = "needs a C compiler and Linux, and runs Cargo"]
fn c_programs_run() {
    assert_eq!(compile_and_run("examples/sdk/saxpy.c"), "12 24 36 48\n");
    assert_eq!(compile_and_run("crates/capi/tests/edges.c"), "ok");
}
