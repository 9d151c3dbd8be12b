//! Brackets whose partner is rightly outside their side.

use crate::meaning::Side;
use crate::source::Math;
use crate::syntax::ErrorKind;

/// Each pair, in all its spellings.
const PAIRS: [(&[&str], &[&str]); 2] =
    [(&[r"\{", r"\lbrace"], &[r"\}", r"\rbrace"]), (&["("], &[")"])];

/// A bracket may enclose a whole relation, a set may go on in the prose, and a lone brace may
/// gather cases. Such a side cannot be read, but it is not malformed.
pub fn excuse(side: &mut Side, math: &Math) {
    let (text, Err(error)) = (&math.latex.text, &mut side.nodes) else { return };
    let [own, sign] = [side.span, error.span].map(|it| text.get(it.range()).unwrap_or_default());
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
    let is_brace = *opens != ["("];
    let has_partner = is_balanced(text) || (is_brace && (gathers_rows || !math.display));
    if error.is_malformed() && !is_balanced(own) && has_partner {
        error.kind = ErrorKind::Unsupported;
    }
}
