//! Runs the built `brilgpu`, as a user would.

// Each test program uses its own part of this.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// The files of a folder that have one of these extensions, in order.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap_or_else(|cause| panic!("cannot read {}: {cause}", folder.display()));
    let wanted = |path: &PathBuf| {
        extensions.iter().any(|&extension| path.extension() == Some(extension.as_ref()))
    };
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(wanted).collect();
    files.sort();
    files
}

pub struct Brilgpu {
    command: Command,
    input: String,
}

/// The command with these words as its first arguments, to be run in the repository's root.
pub fn brilgpu(words: &str) -> Brilgpu {
    program(env!("CARGO_BIN_EXE_brilgpu").as_ref(), words)
}

/// As `brilgpu`, for one of the package's examples. It runs Cargo the first time.
pub fn example(name: &str, words: &str) -> Brilgpu {
    static BUILD: std::sync::Once = std::sync::Once::new();
    BUILD.call_once(|| {
        let build = "build --quiet --locked --examples".split(' ');
        assert!(
            Command::new(env!("CARGO"))
                .args(build)
                .current_dir(repository())
                .status()
                .unwrap()
                .success()
        );
    });
    program(&Path::new(env!("CARGO_BIN_EXE_brilgpu")).with_file_name("examples").join(name), words)
}

fn program(path: &Path, words: &str) -> Brilgpu {
    let mut command = Command::new(path);
    command.args(words.split_whitespace()).current_dir(repository()).env("BRILGPU_DEVICE", "cpu");
    // A test of the cache gives it a folder of its own.
    command.env("BRILGPU_CACHE_DIR", "");
    Brilgpu { command, input: String::new() }
}

impl Brilgpu {
    pub fn arg(mut self, arg: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn words(mut self, words: &str) -> Self {
        self.command.args(words.split_whitespace());
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn within(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn input(self, text: &str) -> Self {
        Self { input: text.to_owned(), ..self }
    }

    pub fn run(mut self) -> Outcome {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().expect("brilgpu starts");
        // It reads all its input before it writes, unless it refuses its arguments first.
        _ = child.stdin.take().unwrap().write_all(self.input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let words: Vec<_> = self.command.get_args().map(|arg| arg.to_string_lossy()).collect();
        Outcome {
            command: format!("brilgpu {}", words.join(" ")),
            status: output.status,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Standard output, after exit status 0.
    #[track_caller]
    pub fn succeeds(self) -> String {
        self.run().exits(0).stdout
    }

    /// Expects this exit status, and a message that contains `part`.
    #[track_caller]
    pub fn fails(self, status: i32, part: &str) -> Outcome {
        let outcome = self.run().exits(status);
        assert!(outcome.stderr.contains(part), "expected a message with {part:?}\n{outcome}");
        outcome
    }
}

pub struct Outcome {
    command: String,
    pub status: std::process::ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert!(self.status.code() == Some(status), "expected exit status {status}\n{self}");
        self
    }

    /// What `--message-format json` wrote.
    pub fn messages(&self) -> Vec<serde_json::Value> {
        self.stderr.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { command, status, stdout, stderr } = self;
        write!(f, "`{command}` ended with {status}\n{stdout}{stderr}")
    }
}

/// A temporary folder to run commands in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn brilgpu(&self, words: &str) -> Brilgpu {
        brilgpu(words).within(self.0.path())
    }
}
