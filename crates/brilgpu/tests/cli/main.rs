//! The command line, driven as a user drives it.

#[path = "../common/mod.rs"]
mod common;

mod build_for_gpus;
mod cache;
mod check;
mod checker;
mod corpus;
mod explain;
mod faults;
mod files;
mod hsail;
mod inspect;
mod large_buffer;
mod launch;
mod linking;
mod native;
mod processors;
mod run;
mod runtime_information;
