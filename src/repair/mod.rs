//! The typo model: edits, blame, "holds if" and mutants.

mod candidates;
mod change;
mod conditions;
mod diagnosis;
mod effect;
mod failure;
mod gap;
mod hints;
mod result;
mod search;
mod sieve;
mod spelling;
#[cfg(test)]
mod tests;
mod typos;
mod wording;

pub use candidates::{Candidate, singles};
pub use change::{Change, changed, changed_side, fix, is_same_side};
pub use diagnosis::{Diagnosis, diagnose};
pub use effect::Repair;
pub use failure::{Case, Failure};
pub use result::worked_result;
pub use search::MAX_REPAIRS;
pub use sieve::Chance;
pub use spelling::squeezed;
pub use typos::{Slip, Typo};
#[cfg(feature = "cli")]
pub use wording::edit as edit_in_words;

use crate::probe::{Probe, Probed};

/// Each typo of the model that costs at most `max_cost`, planted in either side of a link.
pub fn mutants(probed: &Probed, max_cost: i32, probe: &mut Probe) -> Vec<Change> {
    let cases = [Case { probed, is_wrong: false }];
    let failure = Failure::new(&cases, 0, probed, probe);
    let sides = [&probed.link.left, &probed.link.right].into_iter();
    let changes = sides.flat_map(|side| failure.changes(side, &|_, cost| cost <= max_cost));
    changes.map(|change| Change { in_definition: false, ..change }).collect()
}
