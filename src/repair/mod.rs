//! The typo model: edits, blame, "holds if" and mutants.

mod atoms;
mod candidates;
mod change;
mod conditions;
mod diagnosis;
mod edit;
mod effect;
mod failure;
mod gap;
mod habits;
mod hints;
mod phrase;
mod result;

mod sieve;
mod spelling;
#[cfg(test)]
mod tests;
mod typos;
mod values;
mod wording;

pub use candidates::{Candidate, singles};
pub use change::{Change, changed, changed_side, edited, fix, is_same_side};
pub use diagnosis::Diagnosis;
pub use effect::{Checked, Repair};
pub use failure::{Case, Failure};
pub use hints::Hint;
pub use result::worked_result;

pub use sieve::Chance;
pub use typos::{Slip, Typo};
#[cfg(feature = "cli")]
pub use wording::edit as edit_in_words;
pub use wording::edit as describe_edit;

use crate::probe::{Probe, Probed};

/// Each typo of the model but a missing or extra term, planted in either side of a link.
pub fn mutants(probed: &Probed, probe: &mut Probe) -> Vec<Change> {
    let cases = [Case { probed, is_wrong: false }];
    let failure = Failure::new(&cases, 0, probed, probe);
    let sides = [&probed.link.left, &probed.link.right].into_iter();
    let changes = sides.flat_map(|side| {
        failure.changes(side, &|slip, _| !matches!(slip, Slip::Constant | Slip::Term))
    });
    changes
        .filter(Change::can_be_written)
        .map(|change| Change { in_definition: false, ..change })
        .collect()
}
