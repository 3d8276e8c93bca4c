//! The table of builtins, as the manual shows it.

use crate::foreign::expand::Meaning;
use crate::foreign::expand::atomic::Action;
use crate::foreign::table::{self, Row};

/// One line of Markdown for each row: its names in OpenCL C and in SPIR-V, and what it becomes.
pub fn reference_table() -> String {
    let names = |column: &str| {
        column.split_whitespace().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" ")
    };
    let line = |row: &Row| {
        let sign = row.sign.map_or(String::new(), |sign| format!(", {sign:?}").to_lowercase());
        format!(
            "| {}{sign} | {} | {} |\n",
            names(row.opencl),
            names(row.spirv),
            becomes(row.meaning)
        )
    };
    "| OpenCL C | SPIR-V | Becomes |\n|---|---|---|\n".to_owned()
        + &table::rows().map(line).collect::<String>()
}

fn becomes(meaning: Meaning) -> String {
    use Meaning::*;
    match meaning {
        Is(code) | ServedBy(code) | PerAxis(code) | Position(code) => {
            format!("`{}`", code.info().name)
        }
        LegacyAtomic(action) | OrderedAtomic(action) => match action {
            Action::Update(combine) | Action::ByOne(combine) => {
                format!("`atomic.{}`", combine.word())
            }
            Action::SubtractFloat => "`atomic.fadd`".to_owned(),
            Action::CompareAndSwap | Action::CompareAndReport => "`atomic.cas`".to_owned(),
            Action::Read => "`atomic.load`".to_owned(),
            Action::Write | Action::ClearFlag => "`atomic.store`".to_owned(),
            Action::SetFlag => "`atomic.exchange`".to_owned(),
        },
        Reduce(combine) | ReduceTruths(combine) => {
            format!("a reduction or scan by `{}`", combine.word())
        }
        LegacyFence(_) => "`fence`".to_owned(),
        Shuffle(_) => "`subgroup.shuffle`".to_owned(),
        Formatted => "`printf`".to_owned(),
        Convert(..) => "a cast".to_owned(),
        VectorLoad(_) => "loads".to_owned(),
        VectorStore(_) => "stores".to_owned(),
        Refused(feature) | RefusedForHandles(feature) => format!("refused: {feature}"),
        ByteDot(_) | Derived(_) | LaneMask(_) | Other(_) => "code, as specified".to_owned(),
    }
}
