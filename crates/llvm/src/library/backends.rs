//! LLVM's back ends, each set up the first time that its architecture is asked for.

use std::sync::Once;

use libloading::Library;

/// LLVM's name for each back end, and how the triples that it serves begin.
const BACKENDS: [(&str, &[&str]); 9] = [
    ("AArch64", &["aarch64", "arm64"]),
    ("AMDGPU", &["amdgcn"]),
    ("ARM", &["arm", "thumb"]),
    ("LoongArch", &["loongarch"]),
    ("NVPTX", &["nvptx"]),
    ("PowerPC", &["powerpc", "ppc"]),
    ("RISCV", &["riscv"]),
    ("SystemZ", &["s390x"]),
    ("X86", &["x86_64", "i386", "i486", "i586", "i686"]),
];

pub(crate) struct Backends {
    library: &'static Library,
    ready: [Once; BACKENDS.len()],
}

impl Backends {
    /// Enters every back end in LLVM's list of targets. The list has no lock, so it must be
    /// complete before any thread reads it; the costly part of the set-up can wait.
    ///
    /// # Safety
    ///
    /// `library` must be a libLLVM that no other thread is using.
    pub(super) unsafe fn register(library: &'static Library) -> Self {
        let backends = Self { library, ready: [const { Once::new() }; BACKENDS.len()] };
        for (name, _) in BACKENDS {
            backends.initialize(name, "TargetInfo");
        }
        backends
    }

    /// Sets up the back end for `triple`, and says whether there is one that this crate knows.
    pub(crate) fn prepare(&self, triple: &str) -> bool {
        let serves = |prefixes: &[&str]| prefixes.iter().any(|prefix| triple.starts_with(prefix));
        let Some(index) = BACKENDS.iter().position(|(_, prefixes)| serves(prefixes)) else {
            return false;
        };
        self.ready[index].call_once(|| {
            for part in ["Target", "TargetMC", "AsmPrinter", "AsmParser"] {
                self.initialize(BACKENDS[index].0, part);
            }
        });
        true
    }

    /// A part may be absent: builds leave back ends out, and NVPTX has no assembly parser.
    fn initialize(&self, backend: &str, part: &str) {
        let name = format!("LLVMInitialize{backend}{part}");
        // SAFETY: in libLLVM every function of this name takes and returns nothing.
        unsafe {
            if let Ok(initialize) = self.library.get::<unsafe extern "C" fn()>(name.as_str()) {
                initialize();
            }
        }
    }
}
