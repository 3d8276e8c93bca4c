//! Our CUDA and HIP headers, which travel inside the binary.

use super::Language;
use std::path::Path;
use std::{fs, io};

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../include/", $name))),)*] };
}

const SHARED: &[(&str, &str)] = embed! {
    "brilgpu/qualifiers.h" "cuda_runtime.h"
};

/// Writes the headers that the language can include into an empty folder.
pub fn write(language: Language, folder: &Path) -> io::Result<()> {
    if language == Language::OpenCl {
        return Ok(());
    }
    fs::create_dir(folder.join("brilgpu"))?;
    SHARED.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
}
