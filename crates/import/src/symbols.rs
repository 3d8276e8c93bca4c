//! What every importer does with a file's symbols: naming them, and finding recursion.

use cpp_demangle::{DemangleOptions, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// The source name of a C++ function, such as `ns::reduce<float>`, if the symbol is mangled.
pub fn plain_name(symbol: &str) -> Option<String> {
    let name = demangled(symbol, DemangleOptions::new().no_params())?;
    // SYCL names a kernel after the type that the program gave for it.
    let name = name.strip_prefix("typeinfo name for ").unwrap_or(&name);
    Some(name.replace("(anonymous namespace)::", ""))
}

/// The types of a C++ function's parameters.
pub(crate) fn parameter_types(symbol: &str) -> Option<Vec<String>> {
    let (name, whole) = (
        demangled(symbol, DemangleOptions::new().no_params())?,
        demangled(symbol, DemangleOptions::new())?,
    );
    let mut depth = 0;
    let ends_a_type = |c: char| {
        depth += i32::from("(<[".contains(c)) - i32::from(")>]".contains(c));
        c == ',' && depth == 0
    };
    let list = whole.strip_prefix(&name)?.strip_prefix('(')?.strip_suffix(')')?;
    Some(list.split(ends_a_type).map(|ty| ty.trim().to_owned()).collect())
}

fn demangled(symbol: &str, options: DemangleOptions) -> Option<String> {
    // Substitutions can make a name exponentially longer than its symbol.
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 1024 { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let parsed = Symbol::new(Some(symbol).filter(|symbol| symbol.starts_with("_Z"))?).ok()?;
    let mut name = Bounded(String::new());
    parsed.structured_demangle(&mut name, &options.no_return_type()).ok()?;
    Some(name.0)
}

/// A name that Bril's text form can spell, as near to `name` as may be.
pub(crate) fn identifier(name: &str, fallback: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' };
    match name.trim_start_matches(|c: char| !c.is_ascii_alphabetic() && c != '_') {
        "" => fallback.to_owned(),
        rest => rest.chars().map(plain).collect(),
    }
}

/// For each symbol that is a kernel, its source name if nothing else has that, else the symbol.
pub(crate) fn kernel_names(symbols: &[(&str, bool)]) -> Vec<Option<String>> {
    let plain = |&(symbol, is_kernel): &(&str, bool)| plain_name(symbol).filter(|_| is_kernel);
    let plain: Vec<Option<String>> = symbols.iter().map(plain).collect();
    let names = symbols.iter().map(|&(symbol, _)| symbol);
    let mut uses = FxHashMap::<&str, usize>::default();
    for name in names.chain(plain.iter().filter_map(Option::as_deref)) {
        *uses.entry(name).or_default() += 1;
    }
    let choose = |(&(symbol, is_kernel), plain): (&(&str, bool), &Option<String>)| {
        let unique = plain.as_deref().filter(|name| uses[name] == 1);
        is_kernel.then(|| unique.unwrap_or(symbol).to_owned())
    };
    symbols.iter().zip(&plain).map(choose).collect()
}

/// The edges that close a cycle in a depth-first search.
pub(crate) fn back_edges(successors: &[Vec<usize>]) -> FxHashSet<(usize, usize)> {
    let (mut seen, mut open) = (vec![false; successors.len()], vec![false; successors.len()]);
    let mut found = FxHashSet::default();
    for root in 0..successors.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, successors[root].iter())];
        while let Some((node, rest)) = path.last_mut() {
            open[*node] = true;
            match rest.next().copied() {
                Some(next) if open[next] => _ = found.insert((*node, next)),
                Some(next) if seen[next] => {}
                Some(next) => {
                    seen[next] = true;
                    path.push((next, successors[next].iter()));
                }
                None => {
                    open[*node] = false;
                    path.pop();
                }
            }
        }
    }
    found
}
