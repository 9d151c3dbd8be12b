//! Findings are rendered, one file a format.
//!
//! [`Policy`] decides what fails a run, and every format reads its decisions from [`Entry`]. The
//! policy and the text format also serve the test harness, so they need no feature.

mod causes;
mod change;
mod policy;
mod tally;
pub mod text;
mod wording;

#[cfg(feature = "cli")]
pub mod github;
#[cfg(any(feature = "cli", feature = "web"))]
pub mod html;
#[cfg(feature = "cli")]
pub mod json;
#[cfg(feature = "cli")]
pub mod junit;
#[cfg(feature = "cli")]
pub mod sarif;

pub use policy::{Entry, Policy, Rule, Standing, Status, alerts};
pub use tally::{Heading, Tally};
pub use wording::{count, lint_switch, slashed};

pub use crate::alphabet::printable::printable;

use crate::finding::{Checked, Effect};
use crate::judge::Trials;
use crate::source::Problem;

/// The trials that a run makes unless it is told otherwise.
pub const DEFAULT_TRIALS: Trials = Trials { seed: 0, count: 256 };

/// Everything that a report is made from.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    pub files: &'a [Checked],
    /// Those that belong to no checked file, such as a file that could not be read.
    pub problems: &'a [Problem],
    pub policy: Policy,
    pub trials: Trials,
    /// What the change did, if the files were compared with an earlier revision.
    pub effect: Option<&'a Effect>,
}

impl<'a> Run<'a> {
    pub fn new(files: &'a [Checked], trials: Trials) -> Self {
        Self { files, problems: &[], policy: Policy::default(), trials, effect: None }
    }

    /// The counts, and on a second line what the change did.
    #[cfg(feature = "cli")]
    fn summary(&self) -> String {
        let effect = self.effect.map(|it| format!("\n{it}")).unwrap_or_default();
        format!("{}{effect}", Tally::of(self.entries()))
    }

    /// Every link, in reading order.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let policy = self.policy;
        self.files.iter().flat_map(move |checked| policy.file_entries(checked))
    }

    /// Every problem once, though several files may have met it in a file that they share.
    pub fn all_problems(&self) -> Vec<&'a Problem> {
        let mut seen = rustc_hash::FxHashSet::default();
        let in_files = self.files.iter().flat_map(|checked| &checked.problems);
        (self.problems.iter().chain(in_files))
            .filter(|problem| {
                let start = problem.place.as_ref().map(|place| place.range.start);
                seen.insert((&problem.path, start, &problem.message))
            })
            .collect()
    }

    pub fn status(&self) -> Status {
        if self.problems.iter().any(|problem| !problem.warning) {
            return Status::Trouble;
        }
        self.policy.status(self.files)
    }
}
