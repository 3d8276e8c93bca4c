//! The top level of a source: which definitions it has, and what each name among them means.
//!
//! Only names and constants are read at once. A name's types are read when it is first used.

use super::constant::Constants;
use super::each::{Budget, Words};
use super::header::{Header, Prototype, known_type};
use super::structured::DataHeader;
use super::tree::Tree;
use super::{Parsed, flat, parse};
use crate::source::Errors;
use brilgpu_ir::Type;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cell::OnceCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Function,
    Kernel,
    Extern,
    Data,
    Flat,
    Import,
    Struct,
}

pub(super) struct Definition<'a> {
    pub keyword: Keyword,
    pub written: &'a Tree<'a>,
    words: Words<'a>,
}

/// What an `@` name of the program stands for.
pub(super) enum Global {
    Function(Prototype),
    /// The type of its address, and its dimensions if it has several.
    Data(Type, Vec<i128>),
}

struct Entry {
    definition: usize,
    global: OnceCell<Box<Parsed<Global>>>,
}

pub(super) struct Definitions<'a> {
    all: Vec<Definition<'a>>,
    /// The first of each name. A second is for the checker to report, as in any other form.
    by_name: FxHashMap<String, Entry>,
    pub constants: Constants,
    budget: Budget,
}

impl<'a> Definitions<'a> {
    pub fn gather(trees: &'a [Tree<'a>], errors: &mut Errors) -> Self {
        let (all, by_name, constants) = Default::default();
        let mut definitions = Self { all, by_name, constants, budget: Budget::new() };
        definitions.gather_with(trees, &Words::default(), errors);
        definitions
    }

    fn gather_with(&mut self, trees: &'a [Tree<'a>], words: &Words<'a>, errors: &mut Errors) {
        for tree in trees {
            if self.budget.is_spent() || errors.is_full() {
                return;
            }
            let gathered = self.gather_one(tree, words, errors);
            errors.keep(gathered);
        }
    }

    fn gather_one(
        &mut self,
        written: &'a Tree<'a>,
        words: &Words<'a>,
        errors: &mut Errors,
    ) -> Parsed<()> {
        let tree = flat::without_position(written);
        let keyword = match tree.form().map_or("", |(head, _)| head) {
            "flat" => Keyword::Flat,
            "import" => Keyword::Import,
            _ if tree.span != written.span => return Err(tree.expected("`flat` or `import`")),
            "function" => Keyword::Function,
            "kernel" => Keyword::Kernel,
            "extern" => Keyword::Extern,
            "struct" => Keyword::Struct,
            head if head.split('.').next() == Some("data") => Keyword::Data,
            "constant" => return self.constants.define(&*words.apply(tree, &self.budget)?),
            "each" => {
                let (rows, body) = words.rows(tree, &self.budget)?;
                self.budget.spend(rows.len().saturating_mul(body.len()), tree)?;
                rows.iter().for_each(|row| self.gather_with(body, row, errors));
                return Ok(());
            }
            _ => {
                return Err(tree.expected("a definition").note(
                    "one starts with `function`, `kernel`, `extern`, `data`, `constant`, \
                     `import`, `each`, `flat` or `struct`",
                ));
            }
        };
        match (keyword, tree.operands()) {
            (Keyword::Struct, _) | (_, []) => {}
            (Keyword::Import, [_, imported @ ..]) => {
                for tree in imported {
                    let tree = words.apply(tree, &self.budget)?;
                    let (function, types) = flat::imported(&tree)?;
                    let local = function.alias.unwrap_or(function.name);
                    self.declare(local, Box::new(imported_global(&tree, types)).into());
                }
            }
            (_, [name, ..]) => {
                self.declare(words.apply(name, &self.budget)?.name()?.to_owned(), OnceCell::new());
            }
        }
        self.all.push(Definition { keyword, written, words: words.clone() });
        Ok(())
    }

    /// Gives a name to the definition that is about to be listed.
    fn declare(&mut self, name: String, global: OnceCell<Box<Parsed<Global>>>) {
        self.by_name.entry(name).or_insert(Entry { definition: self.all.len(), global });
    }

    /// Nothing, once the limit on copying has been reported.
    pub fn all(&self) -> impl Iterator<Item = &Definition<'a>> {
        self.all.iter().take_while(|_| !self.budget.is_spent())
    }

    pub fn named(&self, name: &str) -> Option<&Definition<'a>> {
        self.all.get(self.by_name.get(name)?.definition)
    }

    pub fn expand(&self, definition: &Definition<'a>) -> Parsed<Cow<'a, Tree<'a>>> {
        let Definition { written, words, .. } = definition;
        match parse::complete(written)? {
            Some(whole) => words.apply_once(whole, &self.budget).map(Cow::Owned),
            None => words.apply(written, &self.budget),
        }
    }

    pub fn global(&self, name: &str) -> Parsed<Option<&Global>> {
        let Some(entry) = self.by_name.get(name) else { return Ok(None) };
        let read = || Box::new(self.read_global(&self.all[entry.definition]));
        (**entry.global.get_or_init(read)).as_ref().map(Some).map_err(Clone::clone)
    }

    fn read_global(&self, definition: &Definition<'a>) -> Parsed<Global> {
        let tree = self.expand(definition)?;
        if definition.keyword == Keyword::Data {
            let header = DataHeader::of(&tree, &self.constants)?;
            return Ok(Global::Data(header.ty, header.dimensions));
        }
        let (_, header) = Header::of(flat::without_position(&tree))?;
        let prototype = header.prototype()?;
        match prototype.result {
            Some(ty) if definition.keyword == Keyword::Flat && flat::is_data(header.body) => {
                Ok(Global::Data(ty, Vec::new()))
            }
            _ => Ok(Global::Function(prototype)),
        }
    }
}

/// Reads the types that an import states, since the imported file is not at hand.
fn imported_global(imported: &Tree, types: &[Tree]) -> Parsed<Global> {
    match types {
        [arrow, ty] if arrow.is("->") => Ok(Global::Data(known_type(ty)?, Vec::new())),
        [params, rest @ ..] => Header::read(params, rest)?.prototype().map(Global::Function),
        [] => Err(imported
            .error("structured code uses this import, so its types must be stated")
            .note("write it like `(name ((x int)) -> int)`")),
    }
}
