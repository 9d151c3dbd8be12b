//! What TeX passes over: comments, code, and text that is switched off for good.

use std::collections::VecDeque;
use std::ops::Range;

use crate::source::document::scan::Scan;
use crate::syntax::signatures::{self, Holds};

/// TeX's own conditionals. Any other is made by `\newif`, or is a macro with arguments.
const PRIMITIVES: [&str; 19] = [
    "if",
    "ifx",
    "ifcat",
    "ifnum",
    "ifdim",
    "ifodd",
    "ifcase",
    "iftrue",
    "iffalse",
    "ifdefined",
    "ifcsname",
    "ifmmode",
    "ifhmode",
    "ifvmode",
    "ifinner",
    "ifvoid",
    "ifhbox",
    "ifvbox",
    "ifeof",
];

/// The text with `%` for every byte of a comment or of code, and where the comments were.
pub fn blanked(text: &str) -> (String, VecDeque<Range<usize>>) {
    let scan = Scan::new(text);
    let (mut visible, mut comments) = (String::with_capacity(text.len()), VecDeque::new());
    while let Some(offset) = text[visible.len()..].find(['%', '\\']) {
        let at = visible.len() + offset;
        visible.push_str(&text[visible.len()..at]);
        let hidden_end = if text[at..].starts_with('%') {
            let end = scan.line_end(at);
            comments.push_back(end - text[at..end].trim_start_matches('%').len()..end);
            Some(end)
        } else {
            code_end(&scan, at)
        };
        match hidden_end {
            Some(end) => visible.extend(std::iter::repeat_n('%', end - at)),
            None => visible.push_str(scan.command(at)),
        }
    }
    visible.push_str(&text[visible.len()..]);
    (visible, comments)
}

/// The end of the verbatim text that starts at `at`.
fn code_end(scan: &Scan, at: usize) -> Option<usize> {
    /// A longer `\verb` is taken to be unclosed.
    const LONGEST_INLINE: usize = 500;
    let command = scan.command(at);
    let after = at + command.len();
    match command {
        r"\begin" => {
            let (name, end) = scan.environment(at)?;
            signatures::environment(name).filter(|(_, holds)| *holds == Holds::Code)?;
            scan.past(&format!(r"\end{{{name}}}"), end)
        }
        r"\verb" | r"\Verb" | r"\lstinline" | r"\url" | r"\href" | r"\mintinline" => {
            let start = match command {
                r"\mintinline" => scan.group(after)?.end + 1,
                r"\verb" => after + usize::from(scan.text[after..].starts_with('*')),
                _ => scan.skip_options(after),
            };
            let mut characters = scan.text[start..].char_indices().take(LONGEST_INLINE);
            let close = characters.next().map(|(_, c)| if c == '{' { '}' } else { c })?;
            let (offset, c) = characters.find(|&(_, c)| c == close || c == '\n')?;
            (c == close).then(|| start + offset + c.len_utf8())
        }
        _ => None,
    }
}

/// A conditional that is open.
struct Conditional {
    /// Whether its present branch is taken, if that never changes.
    is_taken: Option<bool>,
    /// Where its present branch starts.
    start: usize,
}

/// The branches that are never taken, with the commands round them. One that nothing closes is
/// given apart. `scan` is over blanked text.
pub fn switched_off(scan: &Scan) -> (Vec<Range<usize>>, Option<usize>) {
    let (mut open, mut ranges) = (Vec::<Conditional>::new(), Vec::<Range<usize>>::new());
    let mut remove = |range: Range<usize>| {
        while ranges.pop_if(|inner| inner.start >= range.start).is_some() {}
        ranges.push(range);
    };
    for at in scan.commands(0) {
        let command = scan.command(at);
        let after = at + command.len();
        if opens_conditional(scan, at) {
            let constant = constant(command, &scan.text[after..]);
            if let Some((true, length)) = constant {
                remove(at..after + length);
            }
            open.push(Conditional { is_taken: constant.map(|it| it.0), start: at });
        } else if matches!(command, r"\else" | r"\fi")
            && let Some(Conditional { is_taken, start }) = open.pop()
        {
            match is_taken {
                Some(true) => remove(at..after),
                Some(false) => remove(start..after),
                None => {}
            }
            if command == r"\else" {
                open.push(Conditional { is_taken: is_taken.map(|taken| !taken), start: at });
            }
        }
    }
    let unclosed = open.iter().find(|it| it.is_taken == Some(false)).map(|it| it.start);
    (ranges, unclosed)
}

/// Whether the command at `at` will be ended by a `\fi`.
pub fn opens_conditional(scan: &Scan, at: usize) -> bool {
    let name = &scan.command(at)[1..];
    if !name.starts_with("if") || name == "iff" {
        return false;
    }
    let (before, after) = (scan.text[..at].trim_end(), &scan.text[at + 1 + name.len()..]);
    // `\newif\ifdraft`, `\let\ifdraft\iffalse` and `\def\hide{\iffalse}` only name one.
    let last_name = before
        .trim_end_matches(['=', ' '])
        .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '@');
    let is_named = before.ends_with(r"\newif")
        || before.ends_with(r"\let")
        || last_name.strip_suffix('\\').is_some_and(|rest| rest.trim_end().ends_with(r"\let"))
        || before.ends_with('{') && after.starts_with('}');
    !is_named && (PRIMITIVES.contains(&name) || !after.trim_start_matches(' ').starts_with('{'))
}

/// The outcome of a test that compares constants, and how much of `after` it takes up.
fn constant(command: &str, after: &str) -> Option<(bool, usize)> {
    let rest = after.trim_start_matches(' ');
    let (holds, rest) = match (command, rest.as_bytes()) {
        (r"\iftrue" | r"\iffalse", _) => (command == r"\iftrue", after),
        (r"\if", [first, second, ..])
            if first.is_ascii_alphanumeric()
                && (second.is_ascii_alphanumeric() || second.is_ascii_whitespace()) =>
        {
            (first == second, &rest[2..])
        }
        (r"\ifnum", _) => {
            let (left, rest) = number(rest)?;
            let sign = rest.chars().next().and_then(|sign| "<=>".find(sign))?;
            let (right, rest) = number(&rest[1..])?;
            ([left < right, left == right, left > right][sign], rest)
        }
        _ => return None,
    };
    Some((holds, after.len() - rest.len()))
}

fn number(text: &str) -> Option<(u32, &str)> {
    let text = text.trim_start_matches(' ');
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest.trim_start_matches(' ')))
}
