//! The project's examples, and those of the reference.

use crate::grammar::is_stock;
use crate::{read, write};
use brilgpu_syntax::Form;
use std::path::{Path, PathBuf};

fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(relative)
}

#[test]
fn every_example_prints_as_stock_text_and_loses_nothing() {
    let mut count = 0;
    for entry in std::fs::read_dir(project_path("examples")).unwrap() {
        let path = entry.unwrap().path();
        let form = match path.extension().and_then(|extension| extension.to_str()) {
            Some("bril") => Form::Text,
            Some("sexp") => Form::Sexp,
            _ => continue,
        };
        let text = write(Form::Text, &read(form, &std::fs::read_to_string(&path).unwrap()));
        assert!(is_stock(&text), "{path:?}");
        let json = write(Form::Json, &read(Form::Text, &text));
        let flat = write(Form::Sexp, &read(Form::Json, &json));
        assert_eq!(write(Form::Text, &read(Form::Sexp, &flat)), text, "{path:?}");
        count += 1;
    }
    assert!(count >= 5);
}

#[test]
fn every_listing_in_the_reference_reads_and_checks() {
    let reference = std::fs::read_to_string(project_path("docs/s-expressions.md")).unwrap();
    let listings: Vec<_> =
        reference.split("```").filter_map(|part| part.strip_prefix("lisp")).collect();
    assert!(listings.len() >= 5);
    for listing in listings {
        let program = read(Form::Sexp, listing);
        if program.imports.is_empty() {
            assert_eq!(brilgpu_ir::check(&program).err(), None, "{listing}");
        }
    }
}
