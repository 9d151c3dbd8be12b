//! Whether two sides are typed nearly alike.

use crate::term::Side;

const LAYOUT: &[&str] = &[
    "&",
    "~",
    r"\\",
    r"\,",
    r"\;",
    r"\:",
    r"\!",
    r"\ ",
    r"\left",
    r"\right",
    r"\big",
    r"\Big",
    r"\bigl",
    r"\bigr",
    r"\Bigl",
    r"\Bigr",
    r"\quad",
    r"\qquad",
    r"\cdot",
    r"\nonumber",
    r"\displaystyle",
];

fn tokens(side: &Side) -> Vec<&str> {
    let (text, mut at, mut tokens) = (&side.snippet.text, side.span.start, Vec::new());
    while let Some(rest) = text.get(at..side.span.end).filter(|it| !it.is_empty()) {
        let name = rest
            .strip_prefix('\\')
            .map(|it| it.bytes().take_while(u8::is_ascii_alphabetic).count());
        let token = &rest[..rest.ceil_char_boundary(name.map_or(1, |letters| 1 + letters.max(1)))];
        if !token.trim().is_empty() && !LAYOUT.contains(&token) {
            tokens.push(token);
        }
        at += token.len();
    }
    tokens
}

pub fn is_near_copy(row: &Side, other: &Side) -> bool {
    let (own, others) = (tokens(row), tokens(other));
    let words = |tokens: &[&str]| {
        tokens
            .iter()
            .map(|it| if it.ends_with("frac") { "/".into() } else { it.to_string() })
            .filter(|it| !["{", "}", "(", ")"].contains(&it.as_str()))
            .collect::<Vec<_>>()
    };
    let (mut own, others) = (words(&own), words(&others));
    let (count, mut missing) = (own.len(), 0);
    for word in &others {
        match own.iter().position(|it| it == word) {
            Some(at) => drop(own.swap_remove(at)),
            None => missing += 1,
        }
    }
    crate::term::written::size(&row.term) >= 6 && count >= 8 && 4 * (own.len() + missing) <= count
}

/// Whether two sides are the same tokens but for their order or, if `any_signs`, but for their
/// signs. A symmetry changes one of these, and at most the sign of the whole besides.
pub fn are_rearranged(left: &Side, right: &Side, any_signs: bool) -> bool {
    let agree = |tidy: &dyn Fn(&mut Vec<&str>)| {
        let [left, right] = [left, right].map(|side| {
            let mut words = tokens(side);
            words.retain(|it| !["{", "}"].contains(it));
            tidy(&mut words);
            words
        });
        left == right
    };
    let sort = |words: &mut Vec<&str>| {
        if any_signs && words.first() == Some(&"-") {
            words.remove(0);
        }
        words.sort_unstable();
    };
    agree(&sort) || (any_signs && agree(&|words| words.retain(|it| !["+", "-"].contains(it))))
}
