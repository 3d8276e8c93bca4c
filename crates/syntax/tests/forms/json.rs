use crate::{errors, extents, read, write};
use brilgpu_syntax::{Form, Positions};

#[test]
fn the_layout_is_that_of_bril2json() {
    let text = "@f(p: ptr<int>): int { c: char = const '😀'; x = const 1e-7; .l: } @g {}";
    let json = r#"{
  "functions": [
    {
      "args": [
        {
          "name": "p",
          "type": {
            "ptr": "int"
          }
        }
      ],
      "instrs": [
        {
          "dest": "c",
          "op": "const",
          "type": "char",
          "value": "\ud83d\ude00"
        },
        {
          "dest": "x",
          "op": "const",
          "value": 1e-07
        },
        {
          "label": "l"
        }
      ],
      "name": "f",
      "type": "int"
    },
    {
      "instrs": [],
      "name": "g"
    }
  ]
}
"#;
    assert_eq!(write(Form::Json, &read(Form::Text, text)), json);
}

#[test]
fn unknown_keys_are_ignored_and_integers_are_exact() {
    let json = r#"{"tool": [{}], "functions": [{"name": "f", "hot": true, "instrs": [
        {"op": "const", "dest": "x", "type": "int", "value": 9007199254740993, "args": []},
        {"op": "say", "value": "several characters"}]}]}"#;
    let text = "@f {\n  x: int = const 9007199254740993;\n  say;\n}\n";
    assert_eq!(write(Form::Text, &read(Form::Json, json)), text);
}

#[test]
fn an_object_without_a_position_gets_its_own() {
    let json = "\u{feff}{\"functions\": [\r\n {\"name\": \"é\", \"instrs\": [{\"op\": \"nop\"}]}]}";
    assert_eq!(extents(read(Form::Json, json)), ["2:2-2:42", "2:27-2:40"]);
}

#[test]
fn the_writer_chooses_among_positions() {
    let stated = r#""pos":{"col":8,"row":7},"pos_end":{"col":9,"row":7},"src":"a.c""#;
    let json = format!(r#"{{"functions":[{{"instrs":[{{"op":"nop",{stated}}}],"name":"f"}}]}}"#);
    let start = r#","pos":{"col":15,"row":1}"#;
    let full = format!(r#"{start},"pos_end":{{"col":{},"row":1}},"src":"input""#, json.len() - 1);
    for (positions, added) in
        [(Positions::Stated, ""), (Positions::Start, start), (Positions::Full, &full)]
    {
        let written =
            brilgpu_syntax::write(Form::Json, &read(Form::Json, &json), positions).unwrap();
        assert_eq!(
            written.replace([' ', '\n'], ""),
            json.replace("\"f\"", &format!("\"f\"{added}"))
        );
    }
}

#[test]
fn one_run_reports_each_faulty_object() {
    let json = r#"{"functions": [
{"instrs": []},
{"name": "f", "instrs": [
["nop"],
{"dest": "x"},
{"op": "const", "value": "ab"},
{"op": "id", "type": {"ptr": "int", "space": 3}},
{"op": "id", "args": [1]}]}]}"#;
    assert_eq!(
        errors(Form::Json, json),
        [
            "2:1: this object needs `name`",
            "4:1: expected an instruction or a label, as a JSON object",
            "5:1: this object needs `op` or `label`",
            "6:26: a value is a number, a boolean or a string of one character",
            "7:22: a type is a string, or an object with one key",
            "8:23: invalid type: integer `1`, expected a string",
        ]
    );
}

#[test]
fn malformed_json_is_located() {
    assert_eq!(errors(Form::Json, ""), ["1:1: expected a Bril program, as a JSON object"]);
    assert_eq!(errors(Form::Json, "{\n\"é\" 1}"), ["2:5: malformed JSON: expected `:`"]);
}
