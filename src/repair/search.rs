//! The search for edits that make one link hold: the likeliest first, one edit and then two.

use rayon::prelude::*;

use super::candidates::{self, Candidate};
use super::change::{self, Change, Glance};
use super::effect::Repair;
use super::prospects::Prospects;
use super::spelling::squeezed;
use super::{Effort, Patient};
use crate::meaning::FaultKind;
use crate::pipeline::Outcome;

/// How many repairs a link is offered.
const MAX_REPAIRS: usize = 4;
/// Once a repair is found, how much less likely a rival may be and still be looked for.
const MARGIN: i32 = 6;
/// How many edits that get past a fault are followed up.
const FOLLOWED_EDITS: usize = 5;
/// Edits are screened in parallel, this many at a time.
const BATCH: usize = 4;
/// What a full check is charged, since most of a glance is the reading, which it does only once.
const GLANCES_IN_A_CHECK: usize = 8;

/// The repairs that can be found with this effort, which is lessened by what they cost.
pub fn repairs(patient: &Patient, effort: &mut Effort) -> Vec<Repair> {
    let mut search = Search { patient, budget: 0, found: Vec::new(), progress: Vec::new() };
    let prospects = Prospects::of(patient);
    let singles = candidates::singles(patient, &prospects);
    if effort.is_thorough() {
        effort.budget -= search.run(singles.iter().cloned(), effort.budget * 2 / 3);
        if search.found.is_empty() {
            let doubles = candidates::doubles(&search.progress, &singles);
            effort.budget -= search.run(doubles.into_iter(), effort.budget);
        }
    } else {
        let (hinted, blind): (Vec<_>, Vec<_>) =
            singles.iter().cloned().partition(|it| it.is_hinted);
        effort.budget -= search.run(hinted.into_iter(), effort.budget);
        let allowance = effort.blind_budget / if prospects.are_poor() { 4 } else { 1 };
        let spent = search.run(blind.into_iter(), allowance.min(effort.budget));
        (effort.budget, effort.blind_budget) = (effort.budget - spent, effort.blind_budget - spent);
    }
    search.found.sort_by_key(|repair| repair.rank);
    search.found.truncate(MAX_REPAIRS);
    search.found
}

struct Search<'a> {
    patient: &'a Patient<'a>,
    budget: usize,
    found: Vec<Repair>,
    /// Candidates that did not mend the link, but got past its fault.
    progress: Vec<Candidate>,
}

impl Search<'_> {
    /// Tries candidates while they are worth it, and returns how much of the budget that took.
    fn run(&mut self, candidates: impl Iterator<Item = Candidate>, budget: usize) -> usize {
        self.budget = budget;
        let mut candidates = candidates.peekable();
        while candidates.peek().is_some_and(|next| self.is_worth(next.turn())) {
            let batch: Vec<_> = candidates.by_ref().take(BATCH).collect();
            let glances: Vec<_> =
                batch.par_iter().map(|it| self.patient.try_candidate(it)).collect();
            for (candidate, (glance, cost)) in batch.into_iter().zip(glances) {
                self.budget = self.budget.saturating_sub(cost);
                if glance == Glance::Plausible && self.is_new(&candidate) {
                    self.budget = self.budget.saturating_sub(GLANCES_IN_A_CHECK * cost);
                    self.found.extend(Repair::confirmed(self.patient, candidate));
                } else if self.progress.len() < FOLLOWED_EDITS && self.is_progress(&glance) {
                    self.progress.push(candidate);
                }
            }
        }
        budget - self.budget
    }

    fn is_worth(&self, rank: i32) -> bool {
        let best = self.found.iter().map(|repair| repair.rank).min();
        self.budget > 0
            && self.found.len() < 2 * MAX_REPAIRS
            && best.is_none_or(|best| rank <= best + MARGIN)
    }

    /// Two edits may come to the same text, and a repair plus an idle edit is no other repair.
    fn is_new(&self, candidate: &Candidate) -> bool {
        let text = |changes: &[Change]| {
            let own: Vec<_> = changes.iter().collect();
            let side = change::changed_side(&changes[0].side, &own);
            (changes[0].side.span, squeezed(&side.snippet.text))
        };
        let new = text(&candidate.changes);
        let includes = |repair: &Repair| {
            candidate.changes.len() > 1
                && repair.changes.len() == 1
                && candidate.changes.iter().any(|change| change.collides_with(&repair.changes[0]))
        };
        self.found.len() < 2 * MAX_REPAIRS
            && self.found.iter().all(|repair| text(&repair.changes) != new && !includes(repair))
    }

    fn is_progress(&self, glance: &Glance) -> bool {
        let Outcome::Faulty(fault) = self.patient.outcome else { return false };
        match glance {
            Glance::Differs => true,
            Glance::Faulty(FaultKind::Shape | FaultKind::Undeclared, message) => {
                fault.kind != FaultKind::Shape && *message != fault.message
            }
            _ => false,
        }
    }
}
