//! Makes a program smaller while it still fails. It knows only S-expressions: what is no longer a
//! valid kernel does not count as failing.

use std::fmt::Write;

#[derive(Clone)]
enum Tree {
    Atom(String),
    List(Vec<Tree>),
}

fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Vec<Tree> {
    let next = || match words.next()? {
        ")" => None,
        "(" => Some(Tree::List(parse(words))),
        word => Some(Tree::Atom(word.to_owned())),
    };
    std::iter::from_fn(next).collect()
}

impl Tree {
    fn write(&self, depth: usize, text: &mut String) {
        match self {
            Self::Atom(word) => *text += word,
            Self::List(items) => {
                let is_long = self.size() > 16;
                *text += "(";
                for (index, item) in items.iter().enumerate() {
                    match index {
                        0 => {}
                        _ if is_long && matches!(item, Self::List(_)) => {
                            _ = write!(text, "\n{:1$}", "", 2 * depth + 2)
                        }
                        _ => *text += " ",
                    }
                    item.write(depth + 1, text);
                }
                *text += ")";
            }
        }
    }

    fn size(&self) -> usize {
        1 + self.items().iter().map(Self::size).sum::<usize>()
    }

    fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    fn list_at(&mut self, path: &[usize]) -> &mut Vec<Self> {
        let Self::List(items) = self else { unreachable!("a path leads through lists") };
        match path {
            [] => items,
            [first, rest @ ..] => items[*first].list_at(rest),
        }
    }

    fn program(&self) -> String {
        let mut text = String::new();
        for definition in self.items() {
            definition.write(0, &mut text);
            text += "\n\n";
        }
        text
    }
}

/// `fails` gives nothing once it has had enough.
pub fn shrink(source: &str, mut fails: impl FnMut(&str) -> Option<bool>) {
    let spaced = source.replace('(', " ( ").replace(')', " ) ");
    let mut whole = Tree::List(parse(&mut spaced.split_whitespace()));
    loop {
        let before = whole.size();
        if shrink_list(&mut whole, &mut Vec::new(), &mut fails).is_none() || whole.size() == before
        {
            return;
        }
    }
}

/// Tries each item without it, as a constant, and as each of its own items. Then it goes deeper.
fn shrink_list(
    whole: &mut Tree,
    path: &mut Vec<usize>,
    fails: &mut impl FnMut(&str) -> Option<bool>,
) -> Option<()> {
    for index in (0..whole.list_at(path).len()).rev() {
        let item = whole.list_at(path)[index].clone();
        let Some((_, operands)) = item.items().split_first() else { continue };
        let constants = ["1", "true"].map(|word| Tree::Atom(word.to_owned()));
        for replacement in [None].into_iter().chain(constants.iter().chain(operands).map(Some)) {
            let mut smaller = whole.clone();
            smaller.list_at(path).splice(index..=index, replacement.cloned());
            if fails(&smaller.program())? {
                *whole = smaller;
                break;
            }
        }
    }
    for index in (0..whole.list_at(path).len()).rev() {
        if !whole.list_at(path)[index].items().is_empty() {
            path.push(index);
            shrink_list(whole, path, fails)?;
            path.pop();
        }
    }
    Some(())
}
