//! The hypotheses that a verdict rests on.

use std::collections::BTreeSet;

use super::{Depth, Probe, Probed};
use crate::expr::Origin;
use crate::judge::{self, Decision, Screening, Trials};
use crate::lower::Reading;
use crate::source::Place;
use crate::term::assumed::is_about_chance;

impl Probed {
    /// Each hypothesis as it was written, with its place. A link that holds has those without which
    /// it does not, and one that fails has all that its counterexample meets.
    pub fn hypotheses(&self, trials: Trials) -> Vec<(String, Place)> {
        let is_given = |it: &&Reading| it.given_places.iter().any(Option::is_some);
        let Some(reading) = self.reading().filter(is_given) else { return Vec::new() };
        let Reading { arena, claim, given_places, .. } = reading;
        let origins = match self.holds().then(|| self.proof()) {
            Some(Some(proof)) => proof.given.into_iter().collect(),
            Some(None) => needed(reading, trials),
            None => arena.given.bearing_on(arena, &[claim.left, claim.right]).origins(),
        };
        origins
            .into_iter()
            .filter_map(|it| Some((arena.given.texts[it].clone(), given_places[it].clone()?)))
            .collect()
    }

    /// The same for the independences and moments that its distributions are drawn with.
    pub fn hypotheses_of_chance(&self, probe: &Probe) -> Vec<(String, Place)> {
        if !self.reading().is_some_and(|it| it.has_chance) {
            return Vec::new();
        }
        let (mut scope, mut probe) = (self.scope.clone(), probe.clone());
        for at in (0..scope.assumed.len()).rev().filter(|_| self.holds()) {
            let mut without = scope.clone();
            let is_needless = is_about_chance(&without.assumed.remove(at).term)
                && [Depth::QUICK, Depth::Verdict].into_iter().all(|depth| {
                    let probed = probe.ask(&self.link, &without, depth);
                    probed.holds() && probed.assumptions().len() <= self.assumptions().len()
                });
            if is_needless {
                scope = without;
            }
        }
        let needed = scope.assumed.iter().filter(|it| is_about_chance(&it.term));
        needed.map(|it| (it.text().to_owned(), it.place())).collect()
    }
}

fn needed(Reading { arena, claim, .. }: &Reading, trials: Trials) -> BTreeSet<Origin> {
    let mut arena = arena.clone();
    arena.given = arena.given.bearing_on(&arena, &[claim.left, claim.right]);
    for origin in arena.given.origins().into_iter().rev() {
        let before = arena.given.clone();
        arena.given.forget(origin);
        let still_holds = judge::screen(&arena, claim, trials.seed) == Screening::Plausible
            && matches!(judge::decide(&arena, claim, trials), Decision::Holds { assumptions, .. } if assumptions.is_empty());
        if !still_holds {
            arena.given = before;
        }
    }
    arena.given.origins()
}
