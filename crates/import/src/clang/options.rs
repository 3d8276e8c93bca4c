//! A user's build options, checked and turned into Clang's.
//!
//! Options come from launch files as well as the command line, so only those that describe the
//! source get through: none can make Clang load a plugin or write a file.

use super::Language;
use brilgpu_ir::Diagnostic;
use std::path::{Path, PathBuf};

const OPENCL_STANDARDS: &[&str] = &["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"];
const CXX_STANDARDS: &[&str] = &["c++11", "c++14", "c++17", "c++20", "c++23"];

/// OpenCL's build options that change what the source means.
const OPENCL_PASSED: &[&str] = &[
    "-cl-single-precision-constant",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
];

/// OpenCL's build options that ask for what we always do, or allow what we never do.
const OPENCL_SATISFIED: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
];

/// For options that may never reach Clang: some language must take them.
pub fn check_options(options: &[String]) -> Result<(), Diagnostic> {
    translate(options, Language::OpenCl).or_else(|_| translate(options, Language::Cuda)).map(drop)
}

/// Gives one argument of Clang's for each option.
pub fn translate(options: &[String], language: Language) -> Result<Vec<String>, Diagnostic> {
    let opencl = language == Language::OpenCl;
    let (standard_flag, standards) =
        if opencl { ("-cl-std=", OPENCL_STANDARDS) } else { ("-std=", CXX_STANDARDS) };
    let mut flags = Vec::new();
    let mut words = options.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if let Some((flag @ ("-D" | "-U" | "-I"), joined)) = word.split_at_checked(2) {
            let value = if joined.is_empty() { words.next().unwrap_or("") } else { joined };
            flags.push(with_value(flag, value)?);
            continue;
        }
        let standard = word.strip_prefix(standard_flag);
        match word {
            "-w" | "-Werror" => flags.push(word.into()),
            "--fast-math" if opencl => flags.push("-cl-fast-relaxed-math".into()),
            // As nvcc's `--use_fast_math`, this keeps infinities and NaNs.
            "--fast-math" => flags.extend(
                ["-fapprox-func", "-freciprocal-math", "-D__USE_FAST_MATH__"].map(String::from),
            ),
            _ if standard.is_some_and(|name| standards.contains(&name)) => flags.push(word.into()),
            _ if opencl && OPENCL_PASSED.contains(&word) => flags.push(word.into()),
            _ if opencl && OPENCL_SATISFIED.contains(&word) => {}
            _ => {
                let (name, standards) = (language.name(), standards.join("|"));
                let rest = if opencl { ", and OpenCL's other -cl- options" } else { "" };
                return Err(Diagnostic::new(format!("`{word}` is not an option for {name}")).note(
                    format!(
                        "there are -D, -U, -I, -w, -Werror, --fast-math, \
                         {standard_flag}{standards}{rest}"
                    ),
                ));
            }
        }
    }
    Ok(flags)
}

fn with_value(flag: &str, value: &str) -> Result<String, Diagnostic> {
    if flag == "-I" {
        if value.is_empty() {
            return Err(Diagnostic::new("`-I` needs a folder"));
        }
        return Ok(format!("-I{}", plain_path(Path::new(value)).display()));
    }
    if !value.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        return Err(Diagnostic::new(format!("`{flag}` needs a macro's name, not `{value}`")));
    }
    Ok(format!("{flag}{value}"))
}

/// The same path, without a first character that means something to Clang.
pub fn plain_path(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@' | b'=') => Path::new(".").join(path),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(words: &[&str], language: Language) -> Result<Vec<String>, String> {
        let words: Vec<_> = words.iter().map(|&word| word.to_owned()).collect();
        translate(&words, language).map_err(|error| error.message)
    }

    #[test]
    fn a_value_stays_one_argument() {
        let words = ["-D", "A=1 -o x", "-UB", "-I", "@dir", "-I-", "-cl-opt-disable"];
        let expected = ["-DA=1 -o x", "-UB", "-I./@dir", "-I./-"];
        assert_eq!(flags(&words, Language::OpenCl).unwrap(), expected);
    }

    #[test]
    fn other_options_are_refused_by_name() {
        for word in ["-fplugin=x", "@file", "-o", "-cl-std=CL1.2", "-cl-mad-enable", "-std=c99"] {
            let message = format!("`{word}` is not an option for CUDA");
            assert_eq!(flags(&[word], Language::Cuda), Err(message));
        }
        for words in [&["-D"][..], &["-D", "@file"], &["-U-x"], &["-I"]] {
            assert!(flags(words, Language::Hip).unwrap_err().contains("needs a"));
        }
    }
}
