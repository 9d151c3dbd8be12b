//! Conditions beside a link, such as "if xy = 0" or "(x > 0)", on which it may rest.

use super::definitions::{self, Site};
use super::outline::Outline;
use super::written;
use crate::meaning::{Link, Side};
use crate::syntax::Sign;

/// Formulas before a link that are looked through.
const NEAREST_FORMULAS: usize = 6;
/// What marks the rest of a row as a condition.
const MARKS: &[&str] = &["<", ">", r"\le", r"\ge", r"\ne", r"\in ", r"\in\", "mod", "if ", "when "];

/// Whether the link may hold only under a condition that stands near it.
pub fn may_apply(outline: &Outline, site: Site, link: &Link) -> bool {
    is_qualified(outline, site) || follows_constraint(outline, site, link)
}

/// Whether a condition trails the link's chain, in the same row.
fn is_qualified(outline: &Outline, site: Site) -> bool {
    let formula = &outline.formulas[site.0];
    let Some(last) = formula.chains[site.1].sides.last() else { return false };
    let rest = formula.math.latex.text.get(last.span.end..).unwrap_or_default();
    let row = rest.split(r"\\").next().unwrap_or_default();
    let row = row.replace(r"\left", "").replace(r"\newline", "");
    MARKS.iter().any(|mark| row.contains(mark))
}

/// Whether an equation like `x + y = 1` has just tied the link's symbols.
fn follows_constraint(outline: &Outline, site: Site, link: &Link) -> bool {
    let here = outline.formulas[site.0].at;
    let names = [&link.left, &link.right].map(|side| written::names(side.row())).concat();
    let ties = |(left, sign, right): (&Side, Sign, &Side)| {
        let tied = written::names(left.row());
        sign == Sign::Equal
            && written::is_value(right.row())
            && definitions::definable(left).is_none()
            && !tied.is_empty()
            && tied.iter().all(|name| names.contains(name))
    };
    let before = outline.formulas[..site.0].iter().rev().take(NEAREST_FORMULAS);
    before
        .take_while(|it| it.at.section == here.section && it.at.displays + 1 >= here.displays)
        .flat_map(|formula| &formula.chains)
        .any(|chain| chain.pairs().any(ties))
}
