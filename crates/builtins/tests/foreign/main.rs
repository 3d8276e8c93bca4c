//! Recognises builtins in each spelling, and runs what they become on the interpreter.

mod harness;
mod items;
mod memory;
mod spellings;
mod values;
