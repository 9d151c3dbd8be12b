//! The search for edits that make a link of a step file hold: the likeliest first, one edit and
//! then two.

use super::Failure;
use super::candidates::{self, Candidate};
use super::effect::Repair;
use super::sieve::Chance;
use crate::meaning::FaultKind;
use crate::probe::{Budget, Depth, Probe, Probed};

/// How many repairs a link is offered.
pub const MAX_REPAIRS: usize = 4;
/// Once a repair is found, how much less likely a rival may be and still be looked for.
const MARGIN: i32 = 6;
/// How many edits that get past a fault are followed up.
const FOLLOWED_EDITS: usize = 5;
/// The work allowed for single edits, and then for pairs.
const FOR_SINGLES: Budget = Budget(100_000);
const FOR_PAIRS: Budget = Budget(80_000);

pub fn repairs(failure: &Failure, probe: &mut Probe) -> Vec<Repair> {
    let mut search = Search { failure, found: Vec::new(), progress: Vec::new() };
    let singles = candidates::singles(failure, &|_, _| true, probe.trials.seed);
    probe.budget = FOR_SINGLES;
    search.run(singles.iter().filter(|it| it.chance != Chance::None), probe);
    if search.found.is_empty() {
        probe.budget = FOR_PAIRS;
        let doubles = candidates::doubles(&search.progress, &singles);
        search.run(doubles.iter(), probe);
    }
    search.found.sort_by_key(|repair| repair.rank);
    search.found.truncate(MAX_REPAIRS);
    search.found
}

struct Search<'a> {
    failure: &'a Failure<'a>,
    found: Vec<Repair>,
    /// Candidates that did not mend the link, but got past its fault.
    progress: Vec<Candidate>,
}

impl Search<'_> {
    fn run<'c>(&mut self, candidates: impl Iterator<Item = &'c Candidate>, probe: &mut Probe) {
        for candidate in candidates {
            let best = self.found.iter().map(|repair| repair.rank).min();
            let is_late = best.is_some_and(|best| candidate.turn() > best + MARGIN);
            if is_late || probe.budget.is_spent() || self.found.len() >= 2 * MAX_REPAIRS {
                return;
            }
            let edited =
                self.failure.ask(self.failure.index, &candidate.changes, Depth::GLANCE, probe);
            if edited.holds() {
                if !self.found.iter().any(|repair| repair.covers(candidate)) {
                    self.found.extend(Repair::confirmed(self.failure, candidate, probe));
                }
            } else if self.progress.len() < FOLLOWED_EDITS && self.is_progress(&edited) {
                self.progress.push(candidate.clone());
            }
        }
    }

    fn is_progress(&self, edited: &Probed) -> bool {
        let Some(fault) = self.failure.current.fault() else { return false };
        let is_other_fault = |other: &crate::meaning::Fault| {
            matches!(other.kind, FaultKind::Shape | FaultKind::Undeclared)
                && fault.kind != FaultKind::Shape
                && other.message != fault.message
        };
        edited.fails() || edited.fault().is_some_and(is_other_fault)
    }
}
