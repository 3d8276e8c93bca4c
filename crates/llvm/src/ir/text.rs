//! The pieces of LLVM's syntax that every printer shares: names, strings, lists and keywords.

use std::fmt::{self, Display, Formatter, Write};
use std::sync::Arc;

/// Text chosen by a user. It prints quoted and escaped, so it can never be read as syntax.
///
/// LLVM refuses a symbol name that holds a NUL, and takes one that starts with `llvm.` as its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(Arc<str>);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// After `@`, with quotes only if it needs them.
    pub(super) fn as_symbol(&self) -> impl Display {
        let is_plain = self.0.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
        fmt::from_fn(
            move |f| if is_plain { write!(f, "@{}", self.0) } else { write!(f, "@{self}") },
        )
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        quoted(self.0.as_bytes()).fmt(f)
    }
}

/// A string literal.
pub(super) fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            write_byte(f, byte, matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte))?;
        }
        f.write_char('"')
    })
}

/// `!name`, the one kind of name that LLVM escapes but does not quote.
pub(super) fn metadata_name(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('!')?;
        for (position, byte) in name.bytes().enumerate() {
            let plain = byte.is_ascii_alphabetic()
                || b"-$._".contains(&byte)
                || (position > 0 && byte.is_ascii_digit());
            write_byte(f, byte, plain)?;
        }
        Ok(())
    })
}

fn write_byte(f: &mut Formatter, byte: u8, plain: bool) -> fmt::Result {
    if plain { f.write_char(byte.into()) } else { write!(f, "\\{byte:02X}") }
}

/// The items with commas between them.
pub(super) fn commas(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        for (position, item) in items.clone().into_iter().enumerate() {
            if position > 0 {
                f.write_str(", ")?;
            }
            item.fmt(f)?;
        }
        Ok(())
    })
}

/// Each item after `prefix`. Given an `Option`, this prints an optional clause.
pub(super) fn each(
    prefix: &'static str,
    items: impl IntoIterator<Item: Display> + Clone,
) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().into_iter().try_for_each(|item| {
            f.write_str(prefix)?;
            item.fmt(f)
        })
    })
}

/// `text` if the condition holds, else nothing.
pub(super) fn when(condition: bool, text: &'static str) -> &'static str {
    if condition { text } else { "" }
}

/// ` addrspace(N)`, left out for the default space.
pub(super) fn in_space(address_space: u32) -> impl Display {
    fmt::from_fn(move |f| match address_space {
        0 => Ok(()),
        _ => write!(f, " addrspace({address_space})"),
    })
}

/// Declares an enum whose variants each print as one fixed word.
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $(#[$variant_meta])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(self.keyword())
            }
        }
    };
}
pub(super) use keywords;
