//! Formulas that are typed without delimiters.

use std::ops::Range;

use super::lines::Splice;
use crate::syntax;
use crate::syntax::signatures::{self, Holds};

/// What a line cannot start or end with, unless its formula goes on there.
const JOINTS: [&str; 19] = [
    "=", "+", "-", "−", "&", "<", ">", "/", "*", r"\\", r"\cdot", r"\times", r"\propto", r"\le",
    r"\leq", r"\ge", r"\geq", r"\approx", r"\pm",
];

/// What makes LaTeX of them.
pub fn delimiters(text: &str) -> Vec<Splice> {
    let round = |Range { start, end }| {
        let signs = text[start..end].match_indices('%').map(move |(at, _)| start + at);
        let escapes = signs.filter(|&at| ends_with_number(&text[..at])).map(|at| (at, r"\"));
        [(start, r"\[ ")].into_iter().chain(escapes).chain([(end, r" \]")])
    };
    formulas(text).into_iter().flat_map(round).map(|(at, text)| (at..at, text.into())).collect()
}

/// A `%` that follows is a per cent sign, and starts no comment.
fn ends_with_number(text: &str) -> bool {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    rest.len() < text.len() && !rest.ends_with(['^', '_'])
}

/// Whether anything in it opens a formula, be it never closed.
pub fn has_delimiters(text: &str) -> bool {
    let opens = |rest: &str| {
        let environment = rest.split('}').next().and_then(signatures::environment);
        matches!(environment, Some((_, Holds::Formula)))
    };
    let without_row_breaks = text.replace(r"\\", "");
    ["$$", r"\[", r"\("].iter().any(|mark| without_row_breaks.contains(mark))
        || text.matches('$').count() - text.matches(r"\$").count() > 1
        || text.split(r"\begin{").skip(1).any(opens)
}

/// Where the formulas of `text` are. To LaTeX a line break is a space, but two lines that are each
/// an equation are meant as two.
pub fn formulas(text: &str) -> Vec<Range<usize>> {
    let mut formulas: Vec<Range<usize>> = Vec::new();
    let (mut end, mut depth, mut after_gap) = (0, 0, true);
    let (mut previous, mut has_relation) = ("", false);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let code = without_comment(line).trim_end();
        let range = start..start + code.len();
        let code = code.trim_start();
        let is_inside = depth > 0 || ends_with_joint(previous);
        if code.is_empty() || !is_inside && is_prose(code) {
            after_gap |= !line.trim_start().starts_with('%');
            continue;
        }
        let is_apart = after_gap || has_relation && code.contains('=');
        match formulas.last_mut() {
            Some(last) if is_inside || starts_with_joint(code, after_gap) || !is_apart => {
                last.end = range.end;
            }
            _ => {
                formulas.push(range);
                has_relation = false;
            }
        }
        has_relation |= code.contains('=');
        let count = |[a, b]: [&str; 2]| code.matches(a).count() + code.matches(b).count();
        depth = (depth + count(["{", r"\begin"])).saturating_sub(count(["}", r"\end"]));
        (previous, after_gap) = (code, false);
    }
    formulas
}

fn without_comment(line: &str) -> &str {
    let mut befores = line.match_indices('%').map(|(at, _)| &line[..at]);
    befores.find(|before| !before.ends_with('\\') && !ends_with_number(before)).unwrap_or(line)
}

fn is_prose(line: &str) -> bool {
    let is_word = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() > 1;
    let words = line.split_whitespace().filter(|word| is_word(word)).count();
    let has_signs = line.contains(['=', '\\', '^', '_', '+', '(']);
    has_phrase(line) || !has_signs && (words > 1 || words == 1 && line.len() > 3)
}

/// Two words in a row that are neither products, nor functions, nor in a `\text`.
fn has_phrase(line: &str) -> bool {
    let is_word = |word: &&str| {
        word.len() > 1 && word.chars().all(char::is_alphabetic) && !syntax::is_mathematical(word)
    };
    let words: Vec<_> = line.split('{').next().unwrap_or_default().split_whitespace().collect();
    words.windows(2).any(|pair| pair.iter().all(is_word) && pair.concat().len() > 4)
}

/// After a blank line, a minus is the sign of a new formula.
fn starts_with_joint(line: &str, after_gap: bool) -> bool {
    let starts = |joint: &&str| {
        let is_command = joint.ends_with(char::is_alphabetic);
        line.strip_prefix(joint)
            .is_some_and(|rest| !is_command || !rest.starts_with(char::is_alphabetic))
    };
    JOINTS.iter().any(starts) && !(after_gap && line.starts_with(['-', '−']))
}

/// A script, as in `x^*` or `A^+`, joins nothing.
fn ends_with_joint(line: &str) -> bool {
    JOINTS
        .iter()
        .filter_map(|joint| line.strip_suffix(joint))
        .any(|rest| !rest.ends_with(['^', '_']))
}
