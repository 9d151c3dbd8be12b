//! One failing link in its surroundings, as a search sees it.

use std::sync::OnceLock;

use super::candidates::Candidate;
use super::change::{self, Change, Glance, is_same_side};
use super::spelling::Habits;
use super::typos::{Breadth, Model};
use super::{Case, definitions_of};
use crate::judge::Trials;
use crate::meaning::{Link, Scope, Side};
use crate::pipeline::{Outcome, guarded};

/// How many of the definitions that a link uses are searched, the outermost first.
const MAX_DEFINITIONS: usize = 6;

/// Among guesses, an edit with a hint is tried in so many readings, and any other in the usual one.
const HINTED_READINGS: usize = 4;

pub struct Patient<'a> {
    /// All the links of the file.
    pub cases: &'a [Case<'a>],
    pub index: usize,
    pub scope: &'a Scope,
    /// The repairs of earlier typos, which are taken as made.
    pub settled: &'a [Change],
    /// With the settled changes.
    pub outcome: &'a Outcome,
    pub definitions: Vec<Side>,
    /// The left side agrees with the row after the right side.
    pub skips_next_row: bool,
    habits: OnceLock<Habits>,
    pub trials: Trials,
}

impl<'a> Patient<'a> {
    pub fn new(
        cases: &'a [Case<'a>],
        index: usize,
        scope: &'a Scope,
        settled: &'a [Change],
        outcome: &'a Outcome,
        trials: Trials,
    ) -> Self {
        let case = &cases[index];
        let mut definitions = definitions_of(outcome, scope);
        // A mended definition is another text, in which edits would not be the file's.
        let written = definitions_of(case.outcome, scope);
        definitions
            .retain(|side| settled.is_empty() || written.iter().any(|it| is_same_side(it, side)));
        definitions.reverse();
        definitions.truncate(if case.effort.is_thorough() { MAX_DEFINITIONS } else { 2 });
        let habits = OnceLock::new();
        let mut patient = Self {
            cases,
            index,
            scope,
            settled,
            outcome,
            definitions,
            skips_next_row: false,
            habits,
            trials,
        };
        patient.skips_next_row = patient.agrees_with_next_row();
        patient
    }

    /// The rows above and below the link, and the definitions that it uses.
    pub fn surroundings(&self) -> impl Iterator<Item = &Side> {
        let above = self.neighbour(false).map(|above| &self.cases[above].link.left);
        let below = self.neighbour(true).map(|below| &self.cases[below].link.right);
        above.into_iter().chain(below).chain(&self.definitions)
    }

    fn habits(&self) -> &Habits {
        self.habits.get_or_init(|| {
            let beside: Vec<_> = self.surroundings().collect();
            let link = self.case().link;
            Habits::of(&[&link.right, &link.left], &beside, self.scope)
        })
    }

    /// A row that its neighbours show to be wrong is worth a wider search.
    pub fn breadth(&self) -> Breadth {
        let least = if self.skips_next_row { Breadth::Likely } else { Breadth::Common };
        self.case().effort.breadth.max(least)
    }

    pub fn case(&self) -> &'a Case<'a> {
        &self.cases[self.index]
    }

    pub fn neighbour(&self, down: bool) -> Option<usize> {
        self.neighbour_of(self.index, down)
    }

    pub fn neighbour_of(&self, index: usize, down: bool) -> Option<usize> {
        let other = if down { index + 1 } else { index.checked_sub(1)? };
        let (upper, lower) = (&self.cases[index.min(other)], self.cases.get(index.max(other))?);
        lower.follows(upper).then_some(other)
    }

    /// The other links that use the definition with this body.
    pub fn users_of(&self, body: &Side) -> impl Iterator<Item = usize> {
        (0..self.cases.len())
            .filter(move |&index| index != self.index && self.cases[index].uses(body))
    }

    /// Every edit of a side that leaves the settled changes alone.
    pub fn changes(&self, side: &Side, in_definition: bool) -> Vec<Change> {
        let has_matrices = self.outcome.reading().is_none_or(|reading| {
            let nodes = reading.arena.reachable(&[reading.claim.left, reading.claim.right]);
            nodes.into_iter().any(|id| !reading.arena.is_scalar(id))
        });
        let model = Model { habits: self.habits(), breadth: self.breadth(), has_matrices };
        let changes = model.typos(side).into_iter().map(|typo| Change {
            side: side.clone(),
            in_definition,
            typo,
        });
        changes.filter(|change| !self.settled.iter().any(|it| it.collides_with(change))).collect()
    }

    /// Screens this link or another, with the settled changes and these.
    pub fn glance(&self, index: usize, changes: &[Change]) -> Glance {
        let scope = if index == self.index { self.scope } else { self.cases[index].scope };
        self.glance_at(self.cases[index].link, scope, changes, usize::MAX).0
    }

    /// Screens this link, and says what that cost.
    pub fn try_candidate(&self, candidate: &Candidate) -> (Glance, usize) {
        // Each way to follow from a premise is a reading.
        let readings = match candidate.is_hinted {
            _ if self.case().effort.is_thorough() || self.scope.premise.is_some() => usize::MAX,
            true => HINTED_READINGS,
            false => 1,
        };
        let glance = || self.glance_at(self.case().link, self.scope, &candidate.changes, readings);
        guarded(glance).unwrap_or((Glance::Unknown, 1))
    }

    fn glance_at(
        &self,
        link: &Link,
        scope: &Scope,
        changes: &[Change],
        readings: usize,
    ) -> (Glance, usize) {
        let all: Vec<&Change> = self.settled.iter().chain(changes).collect();
        let (link, scope) = change::changed(link, scope, &all);
        change::glance_with_cost(&link, &scope, self.trials.seed, readings)
    }

    /// Trials that the search has not seen.
    pub fn fresh_trials(&self) -> Trials {
        Trials { seed: self.trials.seed.wrapping_add(0x9E37_79B9), ..self.trials }
    }

    fn agrees_with_next_row(&self) -> bool {
        let Some(next) = self.neighbour(true).map(|next| &self.cases[next]) else { return false };
        let link = self.case().link;
        let skipping = Link { right: next.link.right.clone(), ..link.clone() };
        next.is_wrong()
            && next.link.sign == link.sign
            && self.glance_at(&skipping, self.scope, &[], usize::MAX).0 == Glance::Plausible
    }
}
