//! Brackets whose partner is rightly outside their side, or outside their braces.

use std::ops::Range;

use crate::source::Math;
use crate::syntax::ErrorKind;
use crate::term::Side;

/// Each pair, in all its spellings.
const PAIRS: [(&[&str], &[&str]); 3] =
    [(&[r"\{", r"\lbrace"], &[r"\}", r"\rbrace"]), (&["("], &[")"]), (&["["], &["]"])];

/// A bracket may enclose a whole relation or go on in the next formula, a set may go on in the
/// prose, and a lone brace may gather cases. Such a side cannot be read, but it is not malformed.
pub fn excuse(side: &mut Side, math: &Math) {
    let (text, span, Some(error)) = (&math.latex.text, side.span, side.error_mut()) else { return };
    let [own, sign] = [span, error.span].map(|it| text.get(it.range()).unwrap_or_default());
    let Some((opens, closes)) =
        PAIRS.iter().find(|it| it.0.iter().chain(it.1).any(|it| sign.ends_with(it)))
    else {
        return;
    };
    let count = |text: &str, signs: &[&str]| -> usize {
        signs.iter().map(|sign| text.matches(sign).count()).sum()
    };
    let is_balanced = |text: &str| count(text, opens) == count(text, closes);
    let gathers_rows =
        text.get(error.span.end..).is_some_and(|it| it.trim_start().starts_with(r"\begin"));
    let is_brace = opens.contains(&r"\{");
    let has_partner =
        is_balanced(text) || math.shares_brackets || (is_brace && (gathers_rows || !math.display));
    let is_excused = !is_balanced(own) && has_partner
        || error.kind == ErrorKind::Unclosed && joins_indices(text, error.span.end, closes[0])
        || sign == ")" && ends_label(text, span.start..error.span.start);
    if error.is_malformed() && is_excused {
        error.kind = ErrorKind::Unsupported;
    }
}

/// Whether the bracket that ends at `from` runs from one tensor's indices to the next's, as in
/// `\nabla_{(a} v_{b)}`.
fn joins_indices(text: &str, from: usize, closer: &str) -> bool {
    let script_around = |at: usize| {
        let mut depth = 0;
        let (open, _) = text[..at].rmatch_indices(['{', '}']).find(|(_, brace)| {
            depth += if *brace == "}" { 1 } else { -1 };
            depth < 0
        })?;
        text[..open].ends_with(['_', '^']).then_some(open)
    };
    let next = text[from..].find(['(', ')', '[', ']', '+', '-', '=']).map(|at| from + at);
    next.filter(|&at| text[at..].starts_with(closer))
        .and_then(|at| script_around(from).zip(script_around(at)))
        .is_some_and(|(first, second)| first != second)
}

/// Whether the `)` after `name` numbers a row, as in `a) \quad x = y`.
fn ends_label(text: &str, name: Range<usize>) -> bool {
    let after = text.get(name.end + 1..).unwrap_or_default().trim_start();
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (1..=3).contains(&name.len())
        && text.get(name).is_some_and(is_name)
        && [r"\quad", r"\qquad", r"\ ", r"\;", "~"].iter().any(|space| after.starts_with(space))
}
