//! Gives every name of one namespace a spelling that is a text token.

use super::token::{continues_name, is_name, starts_name};
use brilgpu_ir::Names;
use rustc_hash::FxHashMap;

pub(super) struct Renaming<'a>(FxHashMap<&'a str, String>);

impl<'a> Renaming<'a> {
    /// Legal names stay. In the others each illegal character becomes `_`, and `.1`, `.2`...
    /// is added where that name is taken.
    pub fn of(names: impl Iterator<Item = &'a String>) -> Self {
        let (legal, illegal): (Vec<_>, Vec<_>) = names.partition(|name| is_name(name));
        let mut taken = Names::default();
        if !illegal.is_empty() {
            legal.iter().for_each(|name| taken.reserve(name));
        }
        let mut renamed = FxHashMap::default();
        for name in illegal {
            renamed.entry(name.as_str()).or_insert_with(|| taken.fresh(&legalised(name)));
        }
        Self(renamed)
    }

    pub fn get<'s>(&'s self, name: &'s str) -> &'s str {
        self.0.get(name).map_or(name, String::as_str)
    }
}

fn legalised(name: &str) -> String {
    let replaced = name.replace(|character| !continues_name(character), "_");
    if replaced.starts_with(starts_name) { replaced } else { format!("_{replaced}") }
}
