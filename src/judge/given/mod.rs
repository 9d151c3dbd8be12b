//! Judging a claim whose arena is given hypotheses. The trials never see those: each symbol is
//! drawn freely and then moved to where they hold, and each function is a member of its class.
//!
//! A hypothesis that no move meets is left out. The trials then cover too much, so they may
//! confirm the link, but only a proof can settle it if they fail.

mod admission;
mod draws;
mod equations;
mod meeting;
mod members;
mod quantified;
mod ranges;
mod windows;
mod witness;

use std::collections::BTreeSet;

use super::plain::{self, Counterexample, Decision, Screening, Trials};
use crate::expr::{Arena, Claim, Id, Origin};
use crate::obstacle::Obstacle;
use crate::symbolic;
pub use admission::Admission;
use meeting::{Approach, Meeting};

/// How many solutions of an equation are tried, each for another symbol. One alone may miss a
/// branch, as `x = 1` does of `(x - 1) y = 0`.
const MOST_VARIANTS: usize = 3;
/// A later variant gets this share of the trials.
const VARIANT_SHARE: usize = 4;

/// The claim on inputs that meet what is given.
struct Met {
    meeting: Meeting,
    claim: Claim,
}

impl Met {
    fn new(arena: &Arena, claim: &Claim, approach: Approach) -> Result<Self, Obstacle> {
        let moving = if claim.relation.needs_wrt() { claim.wrt.as_slice() } else { &[] };
        let mut meeting = Meeting::of(arena, &[claim.left, claim.right], moving, approach)?;
        let sides = meeting.guarded_roots();
        let modelled = claim.modelled || meeting.is_modelled;
        let wrt = meeting.moving.clone();
        let claim = Claim { left: sides[0], right: sides[1], wrt, modelled, ..claim.clone() };
        Ok(Self { meeting, claim })
    }

    fn decide(&self, trials: Trials) -> Decision {
        plain::decide(&self.meeting.arena, &self.claim, trials)
    }

    /// The variants from the `first` on that meet every hypothesis, each with its trials.
    fn variants<'a>(
        arena: &'a Arena,
        claim: &'a Claim,
        trials: Trials,
        first: usize,
    ) -> impl Iterator<Item = (Self, Trials)> + 'a {
        (first..MOST_VARIANTS)
            .map_while(move |variant| {
                let approach = Approach { variant, ..Approach::first(trials.seed) };
                let met = Self::new(arena, claim, approach).ok()?;
                let count =
                    if variant == 0 { trials.count } else { trials.count.div_ceil(VARIANT_SHARE) };
                (variant == 0 || met.meeting.has_variant)
                    .then_some((met, Trials { count, ..trials }))
            })
            .filter(|(met, _)| met.meeting.unmet.is_none())
    }
}

pub fn decide(arena: &Arena, claim: &Claim, trials: Trials) -> Decision {
    let undecided = |trials, reason: String| Decision::Undecided { trials, reason: reason.into() };
    let first = match Met::new(arena, claim, Approach::first(trials.seed)) {
        Ok(first) => first,
        Err(reason) => return Decision::Undecided { trials: 0, reason },
    };
    let (mut decision, meeting) = (first.decide(trials), &first.meeting);
    let is_partial = meeting.unmet.is_some() || meeting.narrowed.is_some();
    if is_partial || matches!(decision, Decision::Undecided { .. }) {
        let near = near(arena, claim);
        if let Some(origins) = contradiction(&near) {
            return undecided(0, format!("no values meet {}", quoted(&near, origins)));
        }
    }
    if matches!(decision, Decision::Holds { .. }) {
        let failure = Met::variants(arena, claim, trials, 1).find_map(|(met, trials)| {
            Some(met.decide(trials)).filter(|it| matches!(it, Decision::Fails { .. }))
        });
        decision = failure.unwrap_or(decision);
    }
    if let Decision::Holds { trials: count, .. } = decision
        && claim.relation.is_order()
        && fails_when_met_otherwise(arena, claim, trials)
    {
        let all = quoted(arena, near(arena, claim).given.origins());
        return undecided(count, format!("trials cannot cover all that meets {all}"));
    }
    let (count, origin) = match (&decision, meeting.unmet, meeting.narrowed) {
        (Decision::Fails { trials, .. }, Some(origin), _)
        | (Decision::Holds { trials, .. }, _, Some(origin)) => (*trials, origin),
        (Decision::Undecided { trials: count, .. }, ..) if !meeting.has_inputs() => {
            let all = quoted(arena, near(arena, claim).given.origins());
            return undecided(*count, format!("no inputs were found that meet {all}"));
        }
        (Decision::Undecided { trials, .. }, _, Some(origin)) => (*trials, origin),
        _ => return decision,
    };
    if plain::prove(arena, claim).is_some() {
        return Decision::Holds { trials: count, assumptions: Vec::new(), notes: Vec::new() };
    }
    let wide = Approach { may_narrow: false, ..Approach::first(trials.seed) };
    let widely = meeting.narrowed.and_then(|_| Met::new(arena, claim, wide).ok());
    widely
        .map(|met| met.decide(trials))
        .filter(|it| matches!(it, Decision::Holds { .. }))
        .unwrap_or_else(|| {
            let text = quoted(arena, [origin]);
            undecided(
                count,
                format!("no proof was found, and trials cannot cover all that meets {text}"),
            )
        })
}

/// The seed chooses the moves, and one choice may keep the inputs far from where a bound fails.
fn fails_when_met_otherwise(arena: &Arena, claim: &Claim, trials: Trials) -> bool {
    let fails = |round: usize| {
        let seed = trials.seed.wrapping_add(round as u64);
        let trials = Trials { seed, count: trials.count.div_ceil(VARIANT_SHARE) };
        Met::new(arena, claim, Approach::first(seed))
            .is_ok_and(|met| matches!(met.decide(trials), Decision::Fails { .. }))
    };
    (1..MOST_VARIANTS).any(fails) && plain::prove(arena, claim).is_none()
}

pub fn refute(arena: &Arena, claim: &Claim, trials: Trials) -> Option<Counterexample> {
    Met::variants(arena, claim, trials, 0)
        .find_map(|(met, trials)| witness::of(&met.meeting, &met.claim, trials))
}

pub fn screen_with_cost(arena: &Arena, claim: &Claim, seed: u64) -> (Screening, usize) {
    let Ok(met) = Met::new(arena, claim, Approach::first(seed)) else {
        return (Screening::Unknown, 1);
    };
    let (screening, cost) = plain::screen_with_cost(&met.meeting.arena, &met.claim, seed);
    let screening = match screening {
        Screening::Differs if met.meeting.unmet.is_some() => match plain::prove(arena, claim) {
            Some(_) => Screening::Plausible,
            None => Screening::Unknown,
        },
        _ => screening,
    };
    (screening, cost)
}

/// Why a screening says nothing.
pub fn obstacle(arena: &Arena, claim: &Claim, seed: u64) -> Option<Obstacle> {
    match decide(arena, claim, Trials { seed, count: 1 }) {
        Decision::Undecided { reason, .. } => Some(reason),
        _ => None,
    }
}

/// What `sample` makes of the roots at a point that meets what is given.
pub fn sampled<T: Clone>(
    arena: &Arena,
    roots: &[Id],
    seed: u64,
    sample: impl Fn(&Arena, &[Id], u64) -> Vec<Option<T>>,
) -> Vec<Option<T>> {
    /// A point that a guard rejects has no value at all, and another is drawn.
    const POINTS: u64 = 6;
    if arena.given.is_empty() {
        return sample(arena, roots, seed);
    }
    let found =
        Meeting::of(arena, roots, &[], Approach::first(seed)).ok().and_then(|mut meeting| {
            let roots = meeting.guarded_roots();
            let mut points =
                (0..POINTS).map(|round| sample(&meeting.arena, &roots, seed.wrapping_add(round)));
            points.find(|values| values.iter().any(Option::is_some))
        });
    found.unwrap_or_else(|| vec![None; roots.len()])
}

/// Statements that provably nothing meets at once.
pub fn contradiction(arena: &Arena) -> Option<BTreeSet<Origin>> {
    let meeting = Meeting::of(arena, &arena.given.nodes(), &[], Approach::first(0)).ok()?;
    if meeting.unmet.is_none() && meeting.has_inputs() {
        return None;
    }
    symbolic::contradiction(arena)
}

/// The arena with only what bears on the claim.
fn near(arena: &Arena, claim: &Claim) -> Arena {
    let mut near = arena.clone();
    near.given = arena.given.bearing_on(arena, &[claim.left, claim.right]);
    near
}

fn quoted(arena: &Arena, origins: impl IntoIterator<Item = Origin>) -> String {
    let texts = origins.into_iter().map(|origin| format!("`{}`", arena.given.texts[origin]));
    texts.collect::<Vec<_>>().join(" and ")
}
