//! The typo model: blame, repairs, "holds if" and mutants.
//!
//! A chain is mended from the top down. Each link's best repair is taken as made while the links
//! below it are looked at, so that one typo is reported once, and two are told apart.

mod candidates;
mod change;
mod conditions;
mod effect;
mod gap;
mod hints;
mod patient;
mod prospects;
mod search;
mod spelling;
#[cfg(test)]
mod tests;
mod typos;
mod wording;

use std::sync::Arc;

use rayon::prelude::*;

pub use change::{Change, Glance, changed, fix, glance, is_same_side};
pub use effect::Repair;
use patient::Patient;
pub use typos::{Breadth, Slip};

use crate::judge::Trials;
use crate::meaning::{FaultKind, Link, Scope, Side};
use crate::pipeline::{Outcome, guarded};
use crate::source::Place;

/// A link that was judged.
pub struct Case<'a> {
    pub link: &'a Link,
    pub scope: &'a Scope,
    /// Other scopes that may be the author's, if the kinds are guessed.
    pub alternatives: Vec<&'a Scope>,
    pub outcome: &'a Outcome,
    pub effort: Effort,
}

/// How far the search for a repair goes.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub breadth: Breadth,
    /// The work allowed, in factors read.
    pub budget: usize,
    /// How much of it may go to edits that nothing in the text speaks for.
    pub blind_budget: usize,
}

impl Effort {
    pub const FULL: Self = Self { breadth: Breadth::All, budget: 150_000, blind_budget: 150_000 };
    pub const NONE: Self = Self { breadth: Breadth::Common, budget: 0, blind_budget: 0 };

    /// Whether two slips are tried together, and the failure is explained even without a repair.
    fn is_thorough(self) -> bool {
        self.breadth == Breadth::All
    }
}

/// Why a link fails, as far as could be found.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// Best first.
    pub repairs: Vec<Repair>,
    /// The first repair has no rival, and leaves its whole chain holding.
    pub is_certain: bool,
    /// The earlier link whose typo this one's failure comes from.
    pub cause: Option<usize>,
    /// The link has a typo of its own, behind the fault of one that is reported elsewhere.
    pub is_second: bool,
    /// The left side agrees with the row after the right side.
    pub skips_next_row: bool,
    pub uncancelled: Vec<Place>,
    pub gap: Option<String>,
    /// Each would make the link hold.
    pub conditions: Vec<String>,
}

impl Diagnosis {
    /// Whether another link, too, says that the typo is where this repair has it.
    pub fn supports(&self, repair: &Repair) -> bool {
        repair.mends > 0 || self.skips_next_row
    }
}

impl Case<'_> {
    /// Whether it fails, or is undecided and worth a search all the same.
    pub fn is_wrong(&self) -> bool {
        is_wrong(self.outcome) || self.effort.budget > 0
    }

    fn follows(&self, above: &Self) -> bool {
        is_same_side(&above.link.right, &self.link.left)
    }

    /// Whether the scope only lacks some definitions of the link's own. What holds without them
    /// nearly always holds with them too.
    fn is_covered(&self, scope: &Scope) -> bool {
        let is_known = |entry| self.scope.found.iter().any(|own| Arc::ptr_eq(own, entry));
        self.outcome.reading().is_some()
            && scope.premise.is_none()
            && (1..self.scope.found.len()).contains(&scope.found.len())
            && scope.found.iter().all(is_known)
    }

    fn uses(&self, body: &Side) -> bool {
        let is_it = |used: &Side| is_same_side(used, body);
        match self.outcome.reading() {
            Some(reading) => reading.definitions.iter().any(|used| is_it(&used.body)),
            None => definitions_of(self.outcome, self.scope).iter().any(is_it),
        }
    }
}

fn is_wrong(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Fails { .. } => true,
        Outcome::Faulty(fault) => fault.kind != FaultKind::Unsupported,
        _ => false,
    }
}

/// The bodies of the definitions that a link uses, or of the one in which its fault lies.
fn definitions_of(outcome: &Outcome, scope: &Scope) -> Vec<Side> {
    match (outcome, outcome.reading()) {
        (Outcome::Faulty(fault), _) => scope.definition_at(&fault.place).into_iter().collect(),
        (_, Some(reading)) => reading.definitions.iter().map(|it| it.body.clone()).collect(),
        _ => Vec::new(),
    }
}

/// A diagnosis for each case; an empty one where nothing is wrong.
pub fn diagnose(cases: &[Case], trials: Trials) -> Vec<Diagnosis> {
    let definitions = mend_definitions(cases, trials);
    let mut start = 0;
    let chains = cases.chunk_by(|above, case| case.follows(above)).map(|chain| {
        start += chain.len();
        start - chain.len()..start
    });
    let mend = |chain: std::ops::Range<usize>| {
        // A panic in the search must not cost the verdicts, which are settled already.
        guarded(|| mend_chain(cases, chain.clone(), &definitions, trials))
            .unwrap_or_else(|_| vec![Diagnosis::default(); chain.len()])
    };
    let mut diagnoses: Vec<_> =
        chains.collect::<Vec<_>>().into_par_iter().flat_map_iter(mend).collect();
    merge_shared_repairs(&mut diagnoses);
    diagnoses
}

/// Repairs of the definitions that cannot be read. They come first, since they hide all else.
fn mend_definitions(cases: &[Case], trials: Trials) -> Vec<Repair> {
    /// How many links that stumble over a definition are asked to confirm a repair of it.
    const MAX_WITNESSES: usize = 6;
    let mut repairs: Vec<Repair> = Vec::new();
    let mut asked: Vec<Side> = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let Outcome::Faulty(fault) = case.outcome else { continue };
        let Some(body) = case.scope.definition_at(&fault.place).filter(|_| is_wrong(case.outcome))
        else {
            continue;
        };
        let is_mended = repairs.iter().any(|it| is_same_side(&it.changes[0].side, &body));
        if is_mended || asked.iter().filter(|it| is_same_side(it, &body)).count() >= MAX_WITNESSES {
            continue;
        }
        let search = || {
            let patient = Patient::new(cases, index, case.scope, &[], case.outcome, trials);
            search::repairs(&patient, &mut { case.effort })
        };
        let found = guarded(search).unwrap_or_default().into_iter();
        repairs.extend(
            found.take(1).filter(|it| it.changes.iter().all(|change| change.in_definition)),
        );
        asked.push(body);
    }
    repairs
}

fn mend_chain(
    cases: &[Case],
    chain: std::ops::Range<usize>,
    definitions: &[Repair],
    trials: Trials,
) -> Vec<Diagnosis> {
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    let mut settled: Vec<Change> = definitions.iter().flat_map(|it| it.changes.clone()).collect();
    let mut is_mended = true;
    for index in chain.clone() {
        let case = &cases[index];
        if !case.is_wrong() || case.effort.budget == 0 {
            diagnoses.push(Diagnosis::default());
            continue;
        }
        let is_touched = |change: &Change| match change.in_definition {
            true => case.uses(&change.side),
            false => {
                [&case.link.left, &case.link.right].iter().any(|it| is_same_side(it, &change.side))
            }
        };
        let touches = |repair: &&Repair| repair.changes.iter().any(is_touched);
        let above =
            diagnoses.iter().rposition(|it| it.repairs.iter().take(1).any(|it| touches(&it)));
        let definition = definitions.iter().find(touches);
        let again = (above.is_some() || definition.is_some()).then(|| {
            let (link, scope) = changed(case.link, case.scope, &settled.iter().collect::<Vec<_>>());
            Outcome::of(&link, &scope, trials)
        });
        let is_cured =
            |again: &Outcome| again.holds() || (is_wrong(case.outcome) && !is_wrong(again));
        let diagnosis = match (&again, above) {
            (Some(again), _) if is_cured(again) && definition.is_some() => Diagnosis {
                repairs: definition.into_iter().cloned().collect(),
                is_certain: true,
                ..Diagnosis::default()
            },
            (Some(again), Some(above)) if is_cured(again) => {
                let cause = diagnoses[above].cause.unwrap_or(chain.start + above);
                Diagnosis { cause: Some(cause), ..Diagnosis::default() }
            }
            (None, _) if diagnoses.last().is_some_and(|it| it.skips_next_row) => {
                Diagnosis { cause: Some(index - 1), ..Diagnosis::default() }
            }
            _ => {
                let outcome = again.as_ref().unwrap_or(case.outcome);
                let mut diagnosis = examine(cases, index, &settled, outcome, trials);
                // What is left is a failure under guesses, which without a repair shows nothing.
                let is_guessed = outcome.reading().is_some_and(|it| !it.guesses.is_empty());
                if is_guessed
                    && diagnosis.repairs.is_empty()
                    && let Some(definition) = definition
                {
                    diagnoses.push(Diagnosis {
                        repairs: vec![definition.clone()],
                        ..Diagnosis::default()
                    });
                    is_mended = false;
                    continue;
                }
                diagnosis.is_second = again.is_some() && hides_another(case.outcome, outcome);
                is_mended &= !diagnosis.repairs.is_empty() || !is_wrong(outcome);
                settled.extend(diagnosis.repairs.iter().take(1).flat_map(|it| it.changes.clone()));
                diagnosis
            }
        };
        diagnoses.push(diagnosis);
    }
    diagnoses.iter_mut().for_each(|diagnosis| diagnosis.is_certain &= is_mended);
    diagnoses
}

/// Whether the fault of a link as written is no longer what is wrong once other typos are mended.
fn hides_another(written: &Outcome, mended: &Outcome) -> bool {
    match (written, mended) {
        (Outcome::Faulty(written), Outcome::Faulty(mended)) => {
            written.message != mended.message || written.place.range != mended.place.range
        }
        (Outcome::Faulty(_), _) => true,
        _ => false,
    }
}

fn examine(
    cases: &[Case],
    index: usize,
    settled: &[Change],
    outcome: &Outcome,
    trials: Trials,
) -> Diagnosis {
    let case = &cases[index];
    let patient = Patient::new(cases, index, case.scope, settled, outcome, trials);
    let mut effort = case.effort;
    let mut diagnosis = Diagnosis {
        repairs: search::repairs(&patient, &mut effort),
        skips_next_row: patient.skips_next_row,
        ..Diagnosis::default()
    };
    // A scope with fewer definitions is quick to read, and so gets a little even after a long search.
    effort.budget = effort.budget.max(case.effort.budget / 4);
    effort.blind_budget = effort.blind_budget.max(case.effort.blind_budget / 4);
    for scope in case.alternatives.iter().filter(|scope| !case.is_covered(scope)) {
        if diagnosis.repairs.is_empty() && effort.budget > 0 {
            let patient = Patient::new(cases, index, scope, settled, outcome, trials);
            diagnosis.repairs = search::repairs(&patient, &mut effort);
        }
    }
    diagnosis.is_certain = is_certain(&diagnosis, outcome);
    if case.effort.is_thorough() || !diagnosis.repairs.is_empty() {
        diagnosis.conditions = conditions::conditions(case.link, case.scope, case.outcome, trials);
        if let Some(reading) = case.outcome.reading() {
            diagnosis.uncancelled = gap::uncancelled(case.link, reading, trials.seed);
            diagnosis.gap = gap::form(reading, trials);
        }
    }
    diagnosis
}

/// Repairs of one side all come to the same value; a rival is one that blames another side.
fn is_certain(diagnosis: &Diagnosis, outcome: &Outcome) -> bool {
    /// A lead in rank that takes more than the habit of looking at the right side first.
    const LEAD: i32 = 5;
    let Some((best, others)) = diagnosis.repairs.split_first() else { return false };
    let is_rival = |other: &Repair| {
        !is_same_side(&other.changes[0].side, &best.changes[0].side)
            && other.rank < best.rank + LEAD
    };
    let is_order = outcome.reading().is_some_and(|reading| reading.claim.relation.is_order());
    // With a factor or a bracket more or less, many a false formula can be made into a true one.
    let is_likely = best.slip().cost() <= Slip::Order.cost()
        || diagnosis.supports(best)
        || (matches!(outcome, Outcome::Faulty(_)) && others.is_empty());
    best.breaks == 0
        && is_likely
        && best.assumptions.is_empty()
        && !best.is_trivial
        && !matches!(best.slip(), Slip::Term | Slip::Constant)
        && !is_order
        && !others.iter().any(is_rival)
}

/// Links in different chains that are mended by the same edit of a definition have one typo.
fn merge_shared_repairs(diagnoses: &mut [Diagnosis]) {
    let mut firsts: Vec<(usize, Change)> = Vec::new();
    for (index, diagnosis) in diagnoses.iter_mut().enumerate() {
        let Some(change) = diagnosis.repairs.first().map(|repair| &repair.changes[0]) else {
            continue;
        };
        let is_same = |other: &Change| other.collides_with(change) && other.key() == change.key();
        match firsts.iter().find(|(_, other)| is_same(other)) {
            Some((first, _)) => diagnosis.cause = Some(*first),
            None => firsts.push((index, change.clone())),
        }
    }
}

/// Each typo of the model that costs at most `max_cost`, planted in either side of a link.
pub fn mutants(link: &Link, scope: &Scope, outcome: &Outcome, max_cost: i32) -> Vec<Change> {
    let effort = Effort::FULL;
    let cases = [Case { link, scope, alternatives: Vec::new(), outcome, effort }];
    let patient = Patient::new(&cases, 0, scope, &[], outcome, Trials { seed: 0, count: 0 });
    let changes =
        [&link.left, &link.right].into_iter().flat_map(|side| patient.changes(side, false));
    changes.filter(|change| change.typo.cost <= max_cost).collect()
}
