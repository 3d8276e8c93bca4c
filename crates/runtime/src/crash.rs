//! Last words for a process that compiled code, or LLVM, brings down. Only a program that owns its
//! process may ask for them, since they take over its signals.

use brilgpu_ir::Diagnostic;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

static RENDER: OnceLock<fn(&Diagnostic) -> String> = OnceLock::new();
static CURRENT: AtomicPtr<LastWords> = AtomicPtr::new(std::ptr::null_mut());

pub struct LastWords {
    text: String,
    status: i32,
}

/// From now on [`LastWords`] are heeded, and are written as `render` does.
pub fn explain_crashes(render: fn(&Diagnostic) -> String) {
    if RENDER.set(render).is_ok() {
        #[cfg(unix)]
        handle_signals();
    }
}

impl LastWords {
    /// Nothing unless crashes are explained.
    pub fn new(status: i32, diagnostic: impl FnOnce() -> Diagnostic) -> Option<Self> {
        RENDER.get().map(|render| Self { text: render(&diagnostic()), status })
    }

    /// If any thread crashes during `work`, the process says the words and exits.
    pub fn cover<T>(words: &Option<Self>, work: impl FnOnce() -> T) -> T {
        struct Restore(*mut LastWords);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.store(self.0, Ordering::Release);
            }
        }
        let _restore = words.as_ref().map(|words| {
            Restore(CURRENT.swap(std::ptr::from_ref(words).cast_mut(), Ordering::AcqRel))
        });
        work()
    }
}

#[cfg(unix)]
fn handle_signals() {
    extern "C" fn handle(signal: libc::c_int) {
        // SAFETY: `cover` keeps the words alive while they are current, and each call is safe in a
        // handler. Without words the signal comes again, now with its default action.
        unsafe {
            let Some(words) = CURRENT.load(Ordering::Acquire).as_ref() else {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
                return;
            };
            static SAID: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
            while SAID.swap(true, Ordering::AcqRel) {
                libc::pause();
            }
            libc::write(libc::STDERR_FILENO, words.text.as_ptr().cast(), words.text.len());
            libc::_exit(words.status);
        }
    }
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGTRAP, libc::SIGABRT] {
        // SAFETY: all zeros is a valid action, and the handler has the type that it then takes.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) =
                (handle as *const () as usize, libc::SA_ONSTACK);
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}
