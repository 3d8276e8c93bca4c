//! The kinds of file that are read, and those that are not.

use crate::{AMDGCN, NVPTX, SPIR, kernel, launch, run};
use std::io::Write;
use std::process::{Command, Stdio};

fn error(source: impl AsRef<[u8]>) -> String {
    brilgpu_import::llvm::import(source.as_ref(), "test.ll").unwrap_err()[0].to_string()
}

/// The numbers are those of the private, constant and generic address spaces.
fn through_every_space(
    header: &str,
    convention: &str,
    [private, constant, generic]: [u32; 3],
) -> String {
    format!(
        "{header}
         @step = addrspace({constant}) global i64 5
         @tile = internal addrspace(3) global i64 undef
         define {convention} void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
           %own = alloca i64, addrspace({private})
           %n = load i64, ptr addrspace(1) %in
           store volatile i64 %n, ptr addrspace({private}) %own
           %kept = load volatile i64, ptr addrspace({private}) %own
           %step = load i64, ptr addrspace({constant}) @step
           %sum = add i64 %kept, %step
           store i64 %sum, ptr addrspace(3) @tile
           %any = addrspacecast ptr addrspace(3) @tile to ptr addrspace({generic})
           %found = load i64, ptr addrspace({generic}) %any
           store i64 %found, ptr addrspace(1) %out
           ret void
         }}"
    )
}

#[test]
fn each_target_numbers_its_spaces() {
    for (header, convention, spaces) in [
        (SPIR, "spir_kernel", [0, 2, 4]),
        ("target triple = \"spirv64v1.2\"", "spir_kernel", [0, 2, 4]),
        (NVPTX, "ptx_kernel", [5, 4, 0]),
        (AMDGCN, "amdgpu_kernel", [5, 4, 0]),
    ] {
        assert_eq!(run(&through_every_space(header, convention, spaces), &[2], 1), [7], "{header}");
    }
}

#[test]
fn typed_pointers_with_a_byte_order_mark_and_crlf() {
    let source = "\u{feff}target triple = \"spir64\"
        %pair = type { i32, i64 }
        define spir_kernel void @k(%pair addrspace(1)* %in, i8 addrspace(1)* %out) noinline optnone {
          %slot = alloca i64
          %p = getelementptr %pair, %pair addrspace(1)* %in, i32 0, i32 1
          %n = load i64, i64 addrspace(1)* %p
          store i64 %n, i64* %slot
          %m = load i64, i64* %slot
          %q = bitcast i8 addrspace(1)* %out to i64 addrspace(1)*
          store i64 %m, i64 addrspace(1)* %q
          ret void
        }";
    assert_eq!(run(&source.replace('\n', "\r\n"), &[1, 2], 1), [2]);
}

#[test]
fn other_targets_are_refused_by_name() {
    for triple in ["spir-unknown-unknown", "nvptx-nvidia-cuda", "x86_64-pc-linux-gnu"] {
        let message = error(format!("target triple = \"{triple}\""));
        assert!(message.contains(&format!("the target `{triple}` is not supported")), "{message}");
    }
    assert!(error("").contains("no target triple"));
}

#[test]
fn malformed_files_are_errors() {
    assert_eq!(error(kernel("  frobnicate", "")), "test.ll:5:3: expected instruction opcode");
    assert!(error(b"BC\xc0\xde\x35\x14").starts_with("test.ll: LLVM could not parse"));
    let flags = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";
    for rest in ["", flags] {
        let message = error(kernel("%a = add i32 %b, 1\n%b = add i32 %a, 1", rest));
        assert!(message.contains("does not dominate"), "{message}");
    }
}

#[test]
#[ignore = "needs clang-22"]
fn bitcode_from_clang_at_every_level_and_for_every_target() {
    let source = "typedef struct { float3 v; char tag; } Item;
        Item scaled(Item item, float by) { item.v *= by; item.tag++; return item; }
        kernel void k(global long *in, global long *out) {
          Item items[3];
          for (int i = 0; i < 3; i++) items[i] = (Item){(float3)(i, in[0], 2), i};
          Item item = scaled(items[in[1]], 3);
          switch (item.tag) { case 1: out[0] = -1; break; case 3: out[0] = item.v.x + item.v.y; }
          out[1] = sizeof(Item);
        }";
    for target in ["spir64", "spirv64", "nvptx64", "amdgcn-amd-amdhsa"] {
        for level in ["-O0", "-O2"] {
            let mut clang = Command::new("clang-22")
                .args(["-x", "cl", "-c", "-emit-llvm", "-g", "-nogpulib", "-o", "-", "-", level])
                .arg(format!("--target={target}"))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .expect("clang-22 is installed");
            clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
            let bitcode = clang.wait_with_output().unwrap().stdout;
            assert_eq!(
                launch(bitcode, ("k", 1), &[], &[5, 2], 2),
                Ok(vec![21, 32]),
                "{target} {level}"
            );
        }
    }
}
