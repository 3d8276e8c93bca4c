//! Finding, reading, importing and linking files.

use crate::common::Folder;

const SEVEN: &str = "@main {\n  x: int = const 7; # seven\n  print x;\n}\n";

/// A file whose `@value` gives `number`, by way of a `@helper` of its own.
fn library(number: i32) -> String {
    format!(
        "@value: int {{ x: int = call @helper; ret x; }}
         @helper: int {{ x: int = const {number}; ret x; }}"
    )
}

const PRINT_VALUE: &str = "@main { x: int = call @value; print x; }";

#[test]
fn line_endings_and_byte_order_marks_do_not_matter() {
    let folder = Folder::with(&[("plain.bril", SEVEN)]);
    for (form, name) in [("text", "a.bril"), ("json", "a.json"), ("sexp", "a.sexp")] {
        let text = folder.brilgpu("convert plain.bril --to").arg(form).succeeds();
        folder.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(folder.brilgpu("run").arg(name).succeeds(), "7\n");
    }
}

#[test]
fn a_carriage_return_alone_ends_a_comment() {
    let text = format!("# A comment.\r{SEVEN}");
    let folder = Folder::with(&[
        ("a.bril", &text),
        ("a.sexp", "; A comment.\r(function main () (print 7))"),
    ]);
    for name in ["a.bril", "a.sexp"] {
        assert_eq!(folder.brilgpu("run").arg(name).succeeds(), "7\n");
    }
}

#[test]
fn a_message_points_at_its_place_despite_them_and_accents() {
    let source = "\u{feff}@main { # é\r\n  c: char = const 'é'; oops;\r\n}\r\n";
    let folder = Folder::with(&[("a.bril", source)]);
    let outcome = folder.brilgpu("check a.bril").fails(1, "a.bril:2:24");
    assert!(outcome.stderr.contains("c: char = const 'é'; oops;\n"), "{outcome}");
}

#[test]
fn paths_may_have_spaces_accents_and_capitals() {
    let main = format!("from \"la bibliothèque.bril\" import @value; {PRINT_VALUE}");
    let folder = Folder::with(&[
        ("mes études/Été 1.BRIL", &main),
        ("mes études/la bibliothèque.bril", &library(3)),
    ]);
    assert_eq!(folder.brilgpu("run").arg("mes études/Été 1.BRIL").succeeds(), "3\n");
}

#[test]
fn an_unknown_extension_needs_from() {
    let folder = Folder::with(&[("a.txt", SEVEN)]);
    folder.brilgpu("run a.txt").fails(1, "--from");
    assert_eq!(folder.brilgpu("run a.txt --from text").succeeds(), "7\n");
}

#[test]
fn unreadable_files_are_refused_by_name() {
    let folder = Folder::with(&[("folder.bril/inside", "")]);
    folder.write("binary.bril", b"\xff\xfe@\x00");
    for name in ["absent.bril", "folder.bril", "binary.bril"] {
        folder.brilgpu("run").arg(name).fails(1, &format!("cannot read {name}"));
    }
}

#[test]
fn imports_are_found_beside_the_importer_then_in_each_libs_folder() {
    let main = format!("from \"lib.bril\" import @value; {PRINT_VALUE}");
    let folder = Folder::with(&[
        ("src/main.bril", &main),
        ("one/lib.bril", &library(1)),
        ("two/lib.bril", &library(2)),
    ]);
    folder.brilgpu("check src/main.bril").fails(1, "--libs");
    assert_eq!(folder.brilgpu("run src/main.bril --libs two --libs one").succeeds(), "2\n");
    folder.write("src/lib.bril", library(3));
    assert_eq!(folder.brilgpu("run src/main.bril --libs two").succeeds(), "3\n");
}

#[test]
fn imported_files_keep_their_own_names() {
    let main = r#"from "one.bril" import @value as @one; from "two.bril" import @value as @two;
        @helper: int { x: int = const 3; ret x; }
        @main { a: int = call @one; b: int = call @two; c: int = call @helper; print a b c; }"#;
    let folder =
        Folder::with(&[("main.bril", main), ("one.bril", &library(1)), ("two.bril", &library(2))]);
    assert_eq!(folder.brilgpu("run main.bril").succeeds(), "1 2 3\n");
}

#[test]
fn files_may_import_each_other_and_share_data_by_two_paths() {
    let main = r#"from "sub/bump.sexp" import @bump; from "sub/../count.sexp" import @count;
        @step: int { x: int = const 5; ret x; }
        @main {
          one: int = const 1; launch @bump one one;
          p: ptr.global<int> = address @count; h: ptr<int> = alloc one; copy h p one;
          x: int = load h; print x; free h;
        }"#;
    let bump = r#"(import "../count.sexp" (count -> (ptr.global int)))
        (import "../main.bril" (step () -> int))
        (kernel bump () (+= (at count) (step)))"#;
    let count = "(data count (ptr.global int) () 10)";
    let folder =
        Folder::with(&[("main.bril", main), ("sub/bump.sexp", bump), ("count.sexp", count)]);
    assert_eq!(folder.brilgpu("run main.bril").succeeds(), "15\n");
}

#[test]
fn bad_imports_are_refused() {
    let folder = Folder::with(&[
        ("lib.bril", &library(1)),
        ("relay.bril", "from \"lib.bril\" import @value;"),
        ("broken.bril", "@value {\n  oops;\n}"),
        ("needy.bril", "@value { call @main; }"),
    ]);
    for (source, part) in [
        ("from \"lib.bril\" import @absent;", "no function `@absent`"),
        ("from \"relay.bril\" import @value;", "no function `@value`"),
        ("from \"lib.bril\" import @value; @value {}", "already taken"),
        ("from \"broken.bril\" import @value; @main { call @value; }", "broken.bril:2:3"),
        ("from \"needy.bril\" import @value; @main { call @value; }", "`@main` is not defined"),
        ("from \"lib.bril\" import @value; @main { x: int = call @helper; }", "`@helper` is not"),
    ] {
        folder.write("main.bril", source);
        folder.brilgpu("check main.bril").fails(1, part);
    }
}

#[test]
fn linking_gives_a_declaration_its_definition() {
    let folder = Folder::with(&[
        ("main.bril", &format!("@value: int {{ extern; }} {PRINT_VALUE}")),
        ("lib.bril", &library(4)),
        ("other.sexp", "(function value () -> bool true)"),
    ]);
    assert_eq!(folder.brilgpu("run main.bril --link lib.bril").succeeds(), "4\n");
    folder.brilgpu("run main.bril").fails(2, "`@value`");
    folder.brilgpu("check main.bril other.sexp").fails(1, "other types");
    folder.brilgpu("check lib.bril other.sexp").fails(1, "defined twice");

    folder.brilgpu("convert lib.bril main.bril --to json -o whole.json").succeeds();
    assert_eq!(folder.brilgpu("run whole.json").succeeds(), "4\n");
}

#[test]
fn build_replaces_neither_its_input_nor_its_own_code() {
    let source = "(kernel k ())";
    let folder = Folder::with(&[("k.sexp", source), ("sub/other", "")]);
    for outputs in ["-o ./k.sexp", "-o a --info sub/../k.sexp", "-o a --info sub/../a"] {
        folder.brilgpu("build k.sexp --target hsail").words(outputs).run().exits(1);
    }
    assert_eq!(folder.read("k.sexp"), source.as_bytes());
    assert!(!folder.path("a").exists());
}
