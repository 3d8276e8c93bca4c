//! Records where the toolchain lives, so that its libLLVM can be found without running `rustc`.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    if let Ok(output) = Command::new(rustc).args(["--print", "sysroot"]).output()
        && output.status.success()
        && let Ok(sysroot) = String::from_utf8(output.stdout)
    {
        println!("cargo::rustc-env=BRILGPU_BUILD_SYSROOT={}", sysroot.trim_end());
    }
}
