//! Clang.
