//! SPIR-V in, LLVM IR out, and the builtins on the way. Whole programs make the trips in `kernels`.

#[path = "../common/mod.rs"]
mod common;

mod builtins;
mod linking;
mod spirv;
mod uses;

use common::Folder;
use std::process::Command;

impl Folder {
    /// Runs an outside tool here, and gives what it prints.
    #[track_caller]
    fn tool(&self, words: &str) -> String {
        let (name, args) = words.split_once(' ').unwrap();
        let output =
            Command::new(name).args(args.split_whitespace()).current_dir(self.path("")).output();
        let output = output.unwrap_or_else(|cause| panic!("cannot run {name}: {cause}"));
        let errors: String = String::from_utf8_lossy(&output.stderr).chars().take(3000).collect();
        assert!(output.status.success(), "`{words}` failed: {errors}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }
}
