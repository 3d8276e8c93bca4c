//! `check`, on the programs of `ill-formed/`. There, each line that is wrong ends in `# error:` and
//! a part of its message. One run must report exactly those lines.

use crate::common::{brilgpu, files_in, repository};
use serde_json::json;

#[test]
fn every_error_is_reported_on_its_line() {
    let files = files_in(&repository().join("crates/brilgpu/tests/cli/ill-formed"), &["bril"]);
    assert!(!files.is_empty());
    let mut problems = String::new();
    for file in files {
        let messages = brilgpu("check --message-format json").arg(&file).run().exits(1).messages();
        for (row, line) in (1..).zip(std::fs::read_to_string(&file).unwrap().lines()) {
            let on_line = messages.iter().filter(|message| message["line"] == row);
            let found: Vec<&str> =
                on_line.map(|found| found["message"].as_str().unwrap()).collect();
            let is_right = match (line.split_once("# error: "), &found[..]) {
                (Some((_, part)), [only]) => only.contains(part),
                (wanted, _) => wanted.is_none() && found.is_empty(),
            };
            if !is_right {
                problems += &format!("{}:{row}: {line}\n  got {found:?}\n", file.display());
            }
        }
    }
    assert!(problems.is_empty(), "{problems}");
}

const MISSPELT: &str = "@k {\n  kernel;\n  barier;\n}\n";

#[test]
fn a_message_quotes_its_line_and_suggests_a_fix() {
    let outcome = brilgpu("check - --from text").input(MISSPELT).fails(1, "<stdin>:3:3");
    for part in
        ["error: unknown opcode `barier`", "  barier;\n", "^^^^^^", "did you mean `barrier`?"]
    {
        assert!(outcome.stderr.contains(part), "{outcome}");
    }
    assert_eq!(outcome.stdout, "");
}

#[test]
fn json_messages_are_one_object_to_a_line() {
    let outcome =
        brilgpu("--message-format json check - --from text").input(MISSPELT).run().exits(1);
    let expected = json!({
        "severity": "error", "message": "unknown opcode `barier`",
        "file": "<stdin>", "line": 3, "column": 3, "notes": ["did you mean `barrier`?"],
    });
    assert_eq!(outcome.messages(), [expected]);

    let unplaced = brilgpu("check absent.bril --message-format json").run().exits(1).messages();
    assert_eq!((unplaced.len(), &unplaced[0]["line"]), (1, &json!(null)));
}

#[test]
fn positions_that_json_states_are_the_ones_reported() {
    let source = json!({"functions": [{"name": "f", "instrs": [
        {"op": "oops", "pos": {"row": 40, "col": 2}, "src": "original.ts"},
    ]}]});
    brilgpu("check -").input(&source.to_string()).fails(1, "original.ts:40:2");
}

#[test]
fn a_good_module_passes_in_silence() {
    let outcome = brilgpu("check examples/matmul.sexp").run().exits(0);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("", ""));
}
