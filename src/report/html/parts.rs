//! The report in parts, for a page that shows them beside the text.

use super::{Run, Tally, anchor, bar, chain, legend};
use crate::finding::{Checked, Group};
use crate::syntax::Macros;
use crate::syntax::mathml::Formula;

pub fn totals(run: &Run) -> String {
    let tally = Tally::of(run.entries());
    bar(&tally) + &legend(tally.stated())
}

/// It has an element of class `link` for each finding, and in that one of class `fix` for each fix.
pub fn card(run: &Run, checked: &Checked, nth: usize, group: &Group) -> String {
    chain::card(run, checked, group, &anchor(0, nth))
}

pub fn formula(latex: &str, macros: &Macros) -> String {
    Formula::plain(latex, macros).html()
}
