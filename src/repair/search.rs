//! The search for edits that make one link hold: the likeliest first, one edit and then two.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Patient;
use super::change::{self, Change, Glance, is_same_side};
use super::effect::Repair;
use super::prospects::Prospects;
use super::spelling::squeezed;
use super::typos::{Breadth, Slip};
use crate::meaning::{FaultKind, Side};
use crate::pipeline::Outcome;
use crate::syntax::Span;

/// How many repairs a link is offered.
const MAX_REPAIRS: usize = 4;
/// Once a repair is found, how much less likely a rival may be and still be looked for.
const MARGIN: i32 = 6;
/// How many of the likeliest edits are tried in pairs.
const PAIRED_EDITS: usize = 32;
/// How many edits that get past a fault are followed up.
const FOLLOWED_EDITS: usize = 5;
/// Edits are screened in parallel, this many at a time.
const BATCH: usize = 8;
/// What a full check is charged, since most of a glance is the reading, which it does only once.
const GLANCES_IN_A_CHECK: usize = 8;

/// Changes to try together. The lower the rank, the sooner.
#[derive(Clone)]
pub struct Candidate {
    pub changes: Vec<Change>,
    pub rank: i32,
    /// Added to the rank only to order the search: an edit in an unlikely place, once confirmed, is as good as any.
    pub delay: i32,
    /// How many different slips it takes the author to have made.
    pub slips: usize,
}

impl Candidate {
    fn turn(&self) -> i32 {
        self.rank + self.delay
    }
}

/// The repairs that can be found for the `budget`, which is used up by as much as they cost.
pub fn repairs(patient: &Patient, budget: &mut usize) -> Vec<Repair> {
    let pairs = patient.case().effort.is_thorough();
    let kept_for_pairs = if pairs { *budget / 3 } else { 0 };
    let mut search = Search {
        patient,
        budget: *budget - kept_for_pairs,
        found: Vec::new(),
        progress: Vec::new(),
    };
    let singles = singles(patient);
    search.run(singles.iter().cloned());
    search.budget += kept_for_pairs;
    if search.found.is_empty() && pairs {
        let progress = std::mem::take(&mut search.progress);
        search.run(doubles(&progress, &singles).into_iter());
    }
    *budget = search.budget;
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
    fn run(&mut self, candidates: impl Iterator<Item = Candidate>) {
        let mut candidates = candidates.peekable();
        while candidates.peek().is_some_and(|next| self.is_worth(next.turn())) {
            let batch: Vec<_> = candidates.by_ref().take(BATCH).collect();
            let glances: Vec<_> =
                batch.par_iter().map(|it| self.patient.try_changes(&it.changes)).collect();
            for (candidate, (glance, cost)) in batch.into_iter().zip(glances) {
                self.budget = self.budget.saturating_sub(cost);
                if glance == Glance::Plausible && self.is_new(&candidate) && self.budget > 0 {
                    self.budget = self.budget.saturating_sub(GLANCES_IN_A_CHECK * cost);
                    self.found.extend(Repair::confirmed(self.patient, candidate));
                } else if self.progress.len() < FOLLOWED_EDITS && self.is_progress(&glance) {
                    self.progress.push(candidate);
                }
            }
        }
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

/// A side that may hold the typo.
struct Target<'a> {
    side: &'a Side,
    in_definition: bool,
    /// Added to the rank of each of its edits.
    handicap: i32,
}

fn targets<'a>(patient: &'a Patient) -> Vec<Target<'a>> {
    let link = patient.case().link;
    let (above, below) = (patient.neighbour(false), patient.neighbour(true));
    // A row that another link vouches for is less likely to be wrong.
    let vouched =
        |link: Option<usize>| i32::from(link.is_some_and(|it| patient.cases[it].outcome.holds()));
    let left = 1 + 5 * vouched(above) + 10 * i32::from(patient.skips_next_row);
    let mut targets = vec![
        Target { side: &link.right, in_definition: false, handicap: vouched(below) },
        Target { side: &link.left, in_definition: false, handicap: left },
    ];
    for side in &patient.definitions {
        let is_shared = patient
            .users_of(side)
            .any(|user| patient.cases[user].is_wrong() && user.abs_diff(patient.index) > 1);
        // Among guesses, a definition that serves another link is taken to be right.
        let is_cleared = !patient.case().effort.is_thorough()
            && patient.users_of(side).any(|user| patient.cases[user].outcome.holds());
        if !is_cleared && !targets.iter().any(|target| is_same_side(target.side, side)) {
            targets.push(Target {
                side,
                in_definition: true,
                handicap: if is_shared { 2 } else { 7 },
            });
        }
    }
    targets
}

/// Every edit of one slip, made once or wherever it can be in a side, in order of rank.
fn singles(patient: &Patient) -> Vec<Candidate> {
    let link = patient.case().link;
    let [left, right] =
        [&link.left, &link.right].map(|side| squeezed(&side.snippet.text[side.span.range()]));
    let prospects = Prospects::of(patient);
    let is_thorough = patient.case().effort.is_thorough();
    let is_worth_trying = |change: &Change| {
        let is_common = Breadth::Common.admits(change.typo.slip, change.typo.cost);
        prospects.may_mend(change) && (is_thorough || is_common || !change.in_definition)
    };
    let mut candidates = Vec::new();
    for Target { side, in_definition, handicap } in targets(patient) {
        let other = if is_same_side(side, &link.left) { &right } else { &left };
        let mut repeated = FxHashMap::<_, Vec<usize>>::default();
        for change in patient.changes(side, in_definition).into_iter().filter(is_worth_trying) {
            let (pull, delay) = guidance(&change, other, patient.outcome);
            let rank = change.typo.cost + handicap - pull;
            repeated.entry(change.key()).or_default().push(candidates.len());
            candidates.push(Candidate { changes: vec![change], rank, delay, slips: 1 });
        }
        let mut groups: Vec<_> = repeated.into_values().filter(|group| group.len() > 1).collect();
        groups.sort_unstable();
        for group in groups {
            let rank = group.iter().map(|&index| candidates[index].rank).min().unwrap_or(0) + 3;
            let changes =
                group.iter().flat_map(|&index| candidates[index].changes.clone()).collect();
            candidates.extend(
                Some(Candidate { changes, rank, delay: 0, slips: 1 }).filter(is_consistent),
            );
        }
    }
    candidates.sort_by_key(Candidate::turn);
    candidates
}

/// What the link's other side, and the place of its fault, say for an edit, and against it.
fn guidance(change: &Change, other: &str, outcome: &Outcome) -> (i32, i32) {
    if change.typo.slip == Slip::Unbalanced {
        return (0, 0);
    }
    let (_, old, new) = change.key();
    let term = squeezed(&change.side.snippet.text[change.typo.term.range()]);
    let brings_closer =
        new.len() > 2 && other.contains(&new) && !(old.contains(&new) && other.contains(&old));
    let is_copied = term.len() > 6 && other.contains(&term);
    let is_far_from_fault = match outcome {
        Outcome::Faulty(fault) => {
            let term = change.side.snippet.place(change.typo.term.join(change.typo.site)).range;
            term.end < fault.place.range.start || fault.place.range.end < term.start
        }
        _ => false,
    };
    (3 * i32::from(brings_closer), 3 * i32::from(is_copied) + 5 * i32::from(is_far_from_fault))
}

fn is_consistent(candidate: &Candidate) -> bool {
    let changes = &candidate.changes;
    (1..changes.len())
        .all(|index| !changes[..index].iter().any(|other| other.collides_with(&changes[index])))
}

/// Pairs of the likeliest edits, and any edit after one that got past a fault.
fn doubles(progress: &[Candidate], singles: &[Candidate]) -> Vec<Candidate> {
    const AFTER_PROGRESS: usize = 300;
    let pair = |first: &Candidate, second: &Candidate, discount: i32| Candidate {
        changes: [&first.changes[..], &second.changes].concat(),
        rank: first.rank + second.rank - discount
            + 3 * i32::from(!is_same_side(&first.changes[0].side, &second.changes[0].side)),
        delay: first.delay + second.delay,
        slips: 2,
    };
    let mut pairs = Vec::new();
    for first in progress {
        pairs.extend(singles.iter().take(AFTER_PROGRESS).map(|second| pair(first, second, 10)));
    }
    for (index, first) in singles.iter().enumerate().take(PAIRED_EDITS) {
        pairs.extend(singles[..index].iter().map(|second| pair(second, first, 0)));
    }
    pairs.retain(is_consistent);
    pairs.sort_by_key(Candidate::turn);
    pairs
}
