//! Reads a file of tables.

use crate::value::Type;
use std::path::Path;

pub struct File {
    /// The `.version` and `.target` lines.
    pub directives: String,
    pub cases: Vec<Case>,
}

/// One choice of a table's alternatives.
pub struct Case {
    pub code: String,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    pub rows: Vec<Row>,
}

pub struct Column {
    pub register: String,
    pub ty: Type,
}

pub struct Row {
    pub line: usize,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

/// A line's number, and its text without any comment.
type Line<'a> = (usize, &'a str);

impl File {
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let without_comments = text.lines().map(|line| line.split("//").next().unwrap().trim());
        let lines: Vec<Line> =
            (1..).zip(without_comments).filter(|line| !line.1.is_empty()).collect();
        let (directives, tables) = lines.split_at(2);
        let same_table = |above: &Line, below: &Line| !has_arrow(above) || has_arrow(below);
        let cases: Vec<_> = tables.chunk_by(same_table).flat_map(cases).collect();
        assert!(!cases.is_empty(), "{} has no tables", path.display());
        Self { directives: joined(directives), cases }
    }
}

fn has_arrow((_, text): &Line) -> bool {
    text.contains("->")
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|(_, text)| format!("{text}\n")).collect()
}

fn cases(table: &[Line]) -> Vec<Case> {
    let heading = table.iter().position(has_arrow).filter(|heading| heading + 1 < table.len());
    let heading = heading.unwrap_or_else(|| panic!("line {} has no rows", table[0].0));
    let choices = choices(joined(&table[..=heading]));
    let case = |(index, text): (usize, &String)| {
        let (code, names) = text.trim_end().rsplit_once('\n').expect("code before the heading");
        let (inputs, outputs) = columns(names);
        let row = |&(line, text): &Line| {
            let row = row(line, text, index, choices.len());
            let fits = row.inputs.len() == inputs.len() && row.outputs.len() == outputs.len();
            assert!(fits, "line {line} does not fit its heading");
            row
        };
        let rows = table[heading + 1..].iter().map(row).collect();
        Case { code: code.to_owned(), inputs, outputs, rows }
    };
    choices.iter().enumerate().map(case).collect()
}

/// The text with each choice of its `{this,that}`s. A vector of PTX has spaces, and is left.
fn choices(text: String) -> Vec<String> {
    let mut lists = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let Some(list) = lists.find(|list| !list.contains(char::is_whitespace)) else {
        return vec![text];
    };
    list.split(',').flat_map(|word| choices(text.replace(&format!("{{{list}}}"), word))).collect()
}

fn columns(heading: &str) -> (Vec<Column>, Vec<Column>) {
    let mut current = None;
    let mut side = |words: &str| {
        let mut columns = Vec::new();
        for word in words.split_whitespace() {
            match Type::named(word) {
                Some(ty) => current = Some(ty),
                None => {
                    let ty = current.clone().expect("a heading starts with a type");
                    columns.push(Column { register: word.to_owned(), ty });
                }
            }
        }
        columns
    };
    let (inputs, outputs) = heading.split_once("->").unwrap();
    (side(inputs), side(outputs))
}

fn row(line: usize, text: &str, choice: usize, choices: usize) -> Row {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect();
    let (inputs, outputs) = text.split_once("->").unwrap();
    let outputs: Vec<_> = outputs.split('|').collect();
    assert!([1, choices].contains(&outputs.len()), "line {line} needs 1 or {choices} results");
    Row { line, inputs: words(inputs), outputs: words(outputs[choice % outputs.len()]) }
}
