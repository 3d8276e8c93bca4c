//! What crosses to C: errors, bytes and handles, and never a panic.

use brilgpu::serde_json::{Value, json};
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub struct Error {
    message: CString,
    json: CString,
    output: Bytes,
}

/// Bytes that the caller owns, with a zero after them.
pub struct Bytes(Vec<u8>);

pub(crate) type Outcome<T = ()> = Result<T, Error>;

impl Error {
    fn new(message: &str, diagnostics: &Value) -> Self {
        let text = |text: &str| CString::new(text.replace('\0', "\\0")).expect("it has no zero");
        Self {
            message: text(message),
            json: text(&diagnostics.to_string()),
            output: Bytes::new(""),
        }
    }

    pub(crate) fn after(self, output: Bytes) -> Self {
        Self { output, ..self }
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::new(
            message,
            &json!([{"severity": "error", "message": message, "file": null, "line": null, "column": null, "notes": []}]),
        )
    }
}

impl From<brilgpu::Error> for Error {
    fn from(error: brilgpu::Error) -> Self {
        Self::new(
            &error.to_string(),
            &error.diagnostics().iter().map(brilgpu::Diagnostic::to_json).collect(),
        )
    }
}

impl Bytes {
    pub(crate) fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        bytes.push(0);
        Self(bytes)
    }
}

pub(crate) fn guard(work: impl FnOnce() -> Outcome) -> Option<Box<Error>> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err("brilgpu has met a bug of its own".into())).err().map(Box::new)
}

/// The handle is null if `make` fails.
pub(crate) fn give<T>(
    out: Option<&mut *mut T>,
    make: impl FnOnce() -> Outcome<T>,
) -> Option<Box<Error>> {
    guard(|| {
        let out = given(out)?;
        *out = std::ptr::null_mut();
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

pub(crate) fn release<T>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

pub(crate) fn given<T>(pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| "a pointer that is needed is null".into())
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Outcome<&'a str> {
    // SAFETY: it is null or a C string.
    let text = given((!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }))?;
    text.to_str().map_err(|_| "a string is not UTF-8".into())
}

pub(crate) unsafe fn list<'a, T>(start: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    let start = given(std::ptr::NonNull::new(start.cast_mut()))?;
    // SAFETY: it has that many elements.
    Ok(unsafe { std::slice::from_raw_parts(start.as_ptr(), count) })
}

/// Of a list that ends in null, or is null.
pub(crate) unsafe fn texts<'a>(start: *const *const c_char) -> Outcome<Vec<&'a str>> {
    // SAFETY: nothing is read past the null, and each entry is a C string.
    unsafe {
        let entries = (0..).map_while(|index| (!start.is_null()).then(|| *start.add(index)));
        entries.take_while(|entry| !entry.is_null()).map(|entry| text(entry)).collect()
    }
}

/// What is wrong, for a person. It lasts as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// A JSON list of its diagnostics, each as `--message-format json` writes it.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_error_json(error: Option<&Error>) -> *const c_char {
    error.map_or(c"[]", |error| &error.json).as_ptr()
}

/// What `brilgpu_device_run` had printed before it failed. It lasts as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_error_output(error: Option<&Error>) -> Option<&Bytes> {
    error.map(|error| &error.output)
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_error_free(error: Option<Box<Error>>) {
    release(error);
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_bytes_data(bytes: Option<&Bytes>) -> *const c_char {
    bytes.map_or(c"".as_ptr(), |bytes| bytes.0.as_ptr().cast())
}

/// Without the zero.
#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_bytes_size(bytes: Option<&Bytes>) -> usize {
    bytes.map_or(0, |bytes| bytes.0.len() - 1)
}

#[unsafe(no_mangle)]
pub extern "C" fn brilgpu_bytes_free(bytes: Option<Box<Bytes>>) {
    release(bytes);
}
