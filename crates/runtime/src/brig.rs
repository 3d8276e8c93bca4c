//! BRIG, which the HSA Foundation's assembler makes of HSAIL.

use crate::Fault;
use std::process::{Command, Stdio};
use std::{fs, io};

pub fn assemble_hsail(text: &[u8]) -> Result<Vec<u8>, Fault> {
    let failed = |cause: io::Error| Fault::new(format!("cannot make BRIG: {cause}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let (input, output) = (folder.path().join("in.hsail"), folder.path().join("out.brig"));
    fs::write(&input, text).map_err(failed)?;
    let ran =
        Command::new("HSAILasm").arg(&input).arg("-o").arg(&output).stdin(Stdio::null()).output();
    let ran = ran.map_err(|cause| {
        Fault::new(format!("cannot run `HSAILasm`, which makes BRIG: {cause}"))
            .note("it is in the package `hsail-tools`; `--target hsail` does not need it")
    })?;
    if !ran.status.success() {
        let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
        return Err(Fault::new(format!("`HSAILasm` refused the code: {}", said.trim())));
    }
    fs::read(output).map_err(failed)
}
