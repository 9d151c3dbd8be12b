//! The ways to overrule guesses that solve a link's constraints, the likeliest first.
//!
//! A clash stays until one of the guesses behind it changes, so the search branches on which is the
//! first to. The guesses before that one are kept for good, and no set of guesses is met twice.

use super::guesses::Guesses;
use crate::facts::kinds::weight;
use crate::infer::constraints::{Clash, Constraints};
use crate::term::Name;

/// Sets of guesses for which the constraints of one link are solved.
const MOST_SOLVED: usize = 1_000;
/// The name that was met last is the likeliest to be at fault. Each before it costs so much more.
const EARLIER: f32 = 0.05;

#[derive(Clone)]
pub struct Overruled {
    pub guesses: Guesses,
    /// How much the evidence speaks against the changes.
    pub counterevidence: f32,
    /// The names that no further change may touch.
    decided: Vec<Name>,
}

impl Overruled {
    /// Whether nothing has been changed yet.
    pub fn is_first(&self) -> bool {
        self.decided.is_empty() && !self.guesses.any_sizes
    }

    /// Each single change that may end the clash.
    fn changes(&self, clash: &Clash) -> Vec<Self> {
        let (mut changes, mut decided) = (Vec::new(), self.decided.clone());
        let change = |guesses, against: f32, decided: &[Name]| Self {
            guesses,
            counterevidence: self.counterevidence + against,
            decided: decided.to_vec(),
        };
        for (distance, name) in self.open_names(clash).enumerate() {
            decided.push(*name);
            for (class, against) in self.guesses.belief(name).alternatives(name) {
                let against = against + EARLIER * distance as f32;
                changes.push(change(self.guesses.with_class(name, class), against, &decided));
            }
        }
        if self.may_drop_sizes(clash) {
            let mut guesses = self.guesses.clone();
            guesses.any_sizes = true;
            changes.push(change(guesses, weight::LIKELY, &decided));
        }
        changes
    }

    fn open_names<'c>(&self, clash: &'c Clash) -> impl Iterator<Item = &'c Name> {
        let is_open =
            |name: &&Name| !self.decided.contains(name) && !self.guesses.is_overruled(name);
        clash.names.iter().rev().filter(is_open)
    }

    fn may_drop_sizes(&self, clash: &Clash) -> bool {
        clash.has_sizes && !self.guesses.any_sizes
    }

    /// The least that it can cost to end all these clashes, and infinity if one cannot be ended.
    fn least_cost(&self, clashes: &[Clash]) -> f32 {
        let (mut total, mut counted, mut has_sizes) = (0.0, Vec::new(), false);
        for clash in clashes {
            let alternatives = self
                .open_names(clash)
                .flat_map(|name| self.guesses.belief(name).alternatives(name));
            let sizes = self.may_drop_sizes(clash).then_some(weight::LIKELY);
            let least = alternatives.map(|it| it.1).chain(sizes).fold(f32::INFINITY, f32::min);
            // One change may end all the clashes that name it.
            let is_apart = !(has_sizes && sizes.is_some())
                && self.open_names(clash).all(|name| !counted.contains(name));
            if is_apart || least.is_infinite() {
                (total, has_sizes) = (total + least, has_sizes || sizes.is_some());
                counted.extend(self.open_names(clash));
            }
        }
        total
    }
}

struct Branch {
    overruled: Overruled,
    /// No solution below it costs less.
    bound: f32,
    /// Of its clashes, the one that leaves the fewest ways out.
    clash: Option<Clash>,
}

pub struct Overruling<'c> {
    constraints: &'c Constraints,
    /// The cheapest last.
    open: Vec<Branch>,
    solved: usize,
}

impl<'c> Overruling<'c> {
    pub fn new(constraints: &'c Constraints, guesses: &Guesses) -> Self {
        let mut search = Self { constraints, open: Vec::new(), solved: 0 };
        let guesses = guesses.clone();
        search.solve(Overruled { guesses, counterevidence: 0.0, decided: Vec::new() });
        search
    }

    /// Goes on from guesses that have this clash.
    pub fn rule_out(&mut self, overruled: &Overruled, clash: Clash) {
        overruled.changes(&clash).into_iter().for_each(|changed| self.solve(changed));
    }

    /// Whether no branch was given up for the limit.
    pub fn is_complete(&self) -> bool {
        self.solved <= MOST_SOLVED
    }

    fn solve(&mut self, overruled: Overruled) {
        self.solved += 1;
        if !self.is_complete() {
            return;
        }
        let clashes = self.constraints.clashes(&overruled.guesses);
        let bound = overruled.counterevidence + overruled.least_cost(&clashes);
        let clash = clashes.into_iter().min_by_key(|it| overruled.open_names(it).count());
        if bound.is_finite() {
            let at = self.open.partition_point(|other| other.bound > bound);
            self.open.insert(at, Branch { overruled, bound, clash });
        }
    }
}

impl Iterator for Overruling<'_> {
    type Item = Overruled;

    fn next(&mut self) -> Option<Overruled> {
        loop {
            let Branch { overruled, clash, .. } = self.open.pop()?;
            let Some(clash) = clash else { return Some(overruled) };
            self.rule_out(&overruled, clash);
        }
    }
}
