//! Terms that were copied from one row to the next with a change. This needs no reading of the
//! rows, so it finds slips in steps that rest on the prose.

use crate::meaning::Side;
use crate::repair::{Change, Slip, Typo};
use crate::syntax::{self, Span};

/// Tokens that must be the same around a change, on each side and in all.
const CONTEXT: usize = 3;
const WHOLE_CONTEXT: usize = 10;
/// The most tokens that a slip of the pen changes.
const LONGEST_CHANGE: usize = 6;
/// A longer side was not typed by hand.
const MOST_TOKENS: usize = 600;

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

/// A small difference between a row and the one that it was copied from.
#[derive(Clone, Debug, PartialEq)]
pub struct Miscopy {
    pub span: Span,
    /// What the other row has there.
    pub original: String,
    /// The rows have no other difference.
    pub is_alone: bool,
    /// It is made of signs, digits and marks, so it puts no symbol for another.
    pub is_nameless: bool,
}

impl Miscopy {
    /// The edit that undoes it, if that gives another well-formed formula.
    pub fn undone(&self, side: &Side) -> Option<Change> {
        let text = &side.snippet.text;
        let spaced =
            text[self.span.end..].starts_with(char::is_alphabetic) && self.original.contains('\\');
        let splices =
            vec![(self.span, format!("{}{}", self.original, if spaced { " " } else { "" }))];
        let (before, after) = (
            text[side.span.start..self.span.start].trim_end(),
            &text[self.span.end..side.span.end],
        );
        let start = before.rfind(char::is_whitespace).map_or(0, |it| it + 1) + side.span.start;
        let site = Span::new(
            text.ceil_char_boundary(start),
            self.span.end + after.find(char::is_whitespace).unwrap_or(after.len()),
        );
        let typo = Typo { slip: Slip::Symbol, cost: 0, site, term: site, splices, effect: None };
        let change = Change { side: side.clone(), in_definition: false, typo };
        let mended = crate::repair::changed_side(side, &[&change]);
        (mended.nodes.is_ok() && syntax::print(mended.row()) != syntax::print(side.row()))
            .then_some(change)
    }
}

fn tokens(side: &Side) -> Vec<(&str, Span)> {
    let (text, mut at, mut tokens) = (&side.snippet.text, side.span.start, Vec::new());
    while let Some(rest) = text.get(at..side.span.end).filter(|it| !it.is_empty()) {
        let name = rest
            .strip_prefix('\\')
            .map(|it| it.bytes().take_while(u8::is_ascii_alphabetic).count());
        let token = &rest[..rest.ceil_char_boundary(name.map_or(1, |letters| 1 + letters.max(1)))];
        if !token.trim().is_empty() && !LAYOUT.contains(&token) {
            tokens.push((token, Span::new(at, at + token.len())));
        }
        at += token.len();
    }
    tokens
}

pub fn is_near_copy(row: &Side, other: &Side) -> bool {
    let (own, others) = (tokens(row), tokens(other));
    let words = |tokens: &[(&'_ str, Span)]| {
        tokens
            .iter()
            .map(|it| if it.0.ends_with("frac") { "/".into() } else { it.0.to_owned() })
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
    crate::document::written::size(row.row()) >= 6
        && count >= 8
        && 4 * (own.len() + missing) <= count
}

/// Whether two sides are the same tokens but for their order or, if `any_signs`, but for their
/// signs. A symmetry changes one of these, and at most the sign of the whole besides.
pub fn are_rearranged(left: &Side, right: &Side, any_signs: bool) -> bool {
    let agree = |tidy: &dyn Fn(&mut Vec<&str>)| {
        let [left, right] = [left, right].map(|side| {
            let mut words: Vec<_> = tokens(side).into_iter().map(|it| it.0).collect();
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

/// The places where `row` departs for a few tokens from a stretch that it shares with `other`.
pub fn miscopies(row: &Side, other: &Side) -> Vec<Miscopy> {
    let (own, others) = (tokens(row), tokens(other));
    if own.len().max(others.len()) > MOST_TOKENS
        || row.nodes.is_err()
        || other.nodes.is_err()
        || !row.snippet.is_in_file()
    {
        return Vec::new();
    }
    let (a, b): (Vec<&str>, Vec<&str>) =
        (own.iter().map(|it| it.0).collect(), others.iter().map(|it| it.0).collect());
    let occurs = |part: &[&str], within: &[&str]| {
        within.windows(part.len()).filter(|it| *it == part).count()
    };
    let mut found: Vec<Miscopy> = Vec::new();
    for (i, j) in (0..=a.len()).flat_map(|i| (0..=b.len()).map(move |j| (i, j))) {
        let before =
            a[..i].iter().rev().zip(b[..j].iter().rev()).take_while(|(a, b)| a == b).count();
        let is_start = before == i && before == j;
        if a.get(i) == b.get(j) || (before < CONTEXT && !is_start) {
            continue;
        }
        let lengths =
            (1..=LONGEST_CHANGE).flat_map(|sum| (0..=sum).map(move |cut| (cut, sum - cut)));
        let miscopy = lengths
            .filter(|(cut, put)| i + cut <= a.len() && j + put <= b.len())
            .find_map(|(cut, put)| {
                let after =
                    a[i + cut..].iter().zip(&b[j + put..]).take_while(|(a, b)| a == b).count();
                let is_end = i + cut + after == a.len() && j + put + after == b.len();
                if (after < CONTEXT && !is_end) || before + after < WHOLE_CONTEXT {
                    return None;
                }
                // If each row has both forms equally often, these are two terms that look alike.
                let (lead, trail) = (before.min(WHOLE_CONTEXT), after.min(WHOLE_CONTEXT));
                let (written, original) =
                    (&a[i - lead..i + cut + trail], &b[j - lead..j + put + trail]);
                if occurs(written, &a) <= occurs(written, &b)
                    || occurs(original, &b) <= occurs(original, &a)
                {
                    return None;
                }
                let is_in_a_limit =
                    a[..i].iter().rev().take(LONGEST_CHANGE + CONTEXT).any(|it| *it == r"\int");
                if is_in_a_limit || !is_slip_of_the_pen(&a[i..i + cut], &b[j..j + put]) {
                    return None;
                }
                let joined =
                    |tokens: &[(&str, Span)]| tokens.iter().map(|it| it.1).reduce(Span::join);
                let offset = if i > 0 { own[i - 1].1.end } else { row.span.start };
                let changed = a[i..i + cut].iter().chain(&b[j..j + put]);
                Some(Miscopy {
                    span: joined(&own[i..i + cut]).unwrap_or(Span::new(offset, offset)),
                    original: joined(&others[j..j + put])
                        .map_or("", |it| &other.snippet.text[it.range()])
                        .to_owned(),
                    is_alone: is_start && is_end,
                    is_nameless: changed
                        .into_iter()
                        .all(|it| !it.contains(char::is_alphabetic) && !"()[]|,".contains(it)),
                })
            });
        found.extend(miscopy.filter(|it| !found.contains(it)));
    }
    found
}

/// One letter or sign for another, or a lost sign or exponent. Anything more is a step.
fn is_slip_of_the_pen(written: &[&str], original: &[&str]) -> bool {
    let is_letter = |token: &str| token.len() == 1 && token.starts_with(char::is_alphabetic);
    let is_mark = |tokens: &[&str]| {
        matches!(
            tokens.concat().replace(['{', '}'], "").as_str(),
            "" | "+" | "-" | "^2" | "^-1" | "^T" | r"^\top"
        )
    };
    matches!((written, original), ([a], [b]) if is_letter(a) && is_letter(b))
        || (is_mark(written) && is_mark(original))
}
