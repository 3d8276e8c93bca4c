//! A recogniser for stock Bril text that shares nothing with the reader.
//!
//! It turns each token into one letter, and then reduces the string of letters by rewriting.

/// Imports are not part of the grammar of `bril2json`.
pub fn is_stock(text: &str) -> bool {
    let Some(mut letters) = tokens(text) else { return false };
    // `k` is the word `const` and `s` the word `struct`, but neither is reserved.
    letters = letters.replace("=kL;", "=n;").replace('k', "n");
    letters = letters.replace("sn={", "S{").replace("ss={", "S{").replace('s', "n");
    let mut definitions = letters.split_inclusive('}');
    definitions.all(|definition| {
        match definition.strip_suffix('}').and_then(|d| d.split_once('{')) {
            Some(("S", members)) => statements(members, is_param),
            Some((header, body)) => {
                is_header(header) && statements(&body.replace("l:", "n;"), is_instr)
            }
            None => false,
        }
    })
}

fn statements(letters: &str, is_statement: fn(&str) -> bool) -> bool {
    letters.split_inclusive(';').all(|each| each.strip_suffix(';').is_some_and(is_statement))
}

fn is_type(letters: &str) -> bool {
    letters == "n"
        || letters.strip_prefix("n<").and_then(|l| l.strip_suffix('>')).is_some_and(is_type)
}

fn is_param(letters: &str) -> bool {
    letters.strip_prefix("n:").is_some_and(is_type)
}

fn is_header(letters: &str) -> bool {
    let Some(rest) = letters.strip_prefix('f') else { return false };
    let (params, result) =
        rest.strip_prefix('(').and_then(|r| r.split_once(')')).unwrap_or(("", rest));
    (params.is_empty() || params.split(',').all(is_param))
        && (result.is_empty() || result.strip_prefix(':').is_some_and(is_type))
}

fn is_instr(letters: &str) -> bool {
    let (dest, operation) = letters.split_once('=').unwrap_or(("n", letters));
    (dest == "n" || is_param(dest))
        && operation.starts_with('n')
        && operation.chars().all(|letter| "nfl".contains(letter))
}

fn tokens(text: &str) -> Option<String> {
    let mut letters = String::new();
    let mut rest = text.trim_ascii_start();
    while let Some(first) = rest.chars().next() {
        let (letter, length) = match first {
            '(' | ')' | '{' | '}' | '<' | '>' | ':' | ';' | ',' | '=' => (first, 1),
            '@' => ('f', 1 + name_length(&rest[1..])?),
            '.' => ('l', 1 + name_length(&rest[1..])?),
            '\'' => ('L', char_length(rest)?),
            '-' | '0'..='9' => {
                let length = rest.find(|c: char| !c.is_ascii_digit() && !"+-.e".contains(c))?;
                rest[..length].parse::<f64>().ok().map(|_| ('L', length))?
            }
            _ => match &rest[..name_length(rest)?] {
                "const" => ('k', 5),
                "struct" => ('s', 6),
                word => ('n', word.len()),
            },
        };
        letters.push(letter);
        rest = rest[length..].trim_ascii_start();
    }
    Some(letters)
}

fn name_length(text: &str) -> Option<usize> {
    let length = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_%.".contains(c))?;
    (length > 0 && !text.starts_with(|c: char| c.is_ascii_digit() || c == '.')).then_some(length)
}

fn char_length(text: &str) -> Option<usize> {
    match text.chars().skip(1).take(3).collect::<Vec<_>>()[..] {
        ['\\', letter, '\''] if "0abtnvfr".contains(letter) => Some(4),
        [character, '\'', ..] if character != '\n' => Some(2 + character.len_utf8()),
        _ => None,
    }
}

#[test]
fn the_recogniser_tells_stock_text_from_the_rest() {
    assert!(is_stock(
        "struct P = { x: int; } @f(p: ptr<P>): int { .a: x: char = const '''; br x .a .a; }"
    ));
    for text in [
        "@f { a-b: int = id c; }",
        "@f { x: int = add a 1; }",
        "@f { x: vec<4> = id y; }",
        "@f { .1: }",
        "@f { x: int = const 0x10; }",
        "@f(a: int,) { }",
        "@f { nop }",
        "@f { ; }",
        "@f {",
    ] {
        assert!(!is_stock(text), "{text}");
    }
}
