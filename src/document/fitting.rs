//! The search for guesses under which a link's shapes fit.

use std::sync::Arc;

use super::guesses::Guesses;
use crate::facts::kinds::weight;
use crate::infer::{Class, FaultKind, Guesser, Scope};
use crate::outline::Position;
use crate::probe::{Depth, Probe, Probed};
use crate::term::{Link, Name};

/// Readings of a link while its shapes are fitted in one scope.
const ATTEMPTS_FOR_SHAPES: usize = 40;
/// Each such attempt looks only at the most usual readings.
const WHILE_FITTING: Depth = Depth::Shapes(2);

/// A link as it reads under some guesses.
#[derive(Clone)]
pub struct Fitted {
    pub probed: Probed,
    pub guesses: Guesses,
    /// How much the evidence speaks against the guesses that were overruled.
    pub counterevidence: f32,
}

impl Fitted {
    pub fn of(
        link: &Link,
        scope: &Scope,
        guesses: Guesses,
        depth: Depth,
        probe: &mut Probe,
    ) -> Self {
        let probed = probe.ask(link, &scope.with_guesser(Arc::new(guesses.clone())), depth);
        Self { probed, guesses, counterevidence: 0.0 }
    }

    /// A link of which nothing is guessed.
    pub fn declared(probed: Probed) -> Self {
        let guesses = Guesses::new(&Arc::default(), Position::default());
        Self { probed, guesses, counterevidence: 0.0 }
    }

    /// The same link under other guesses, against which the evidence speaks by so much more.
    pub fn with(
        &self,
        guesses: Guesses,
        counterevidence: f32,
        depth: Depth,
        probe: &mut Probe,
    ) -> Self {
        let Probed { link, scope, .. } = &self.probed;
        Self {
            counterevidence: self.counterevidence + counterevidence,
            ..Self::of(link, scope, guesses, depth, probe)
        }
    }

    pub fn is_misshapen(&self) -> bool {
        self.probed.fault_kind() == Some(FaultKind::Shape)
    }

    /// Overrules one guess after another, each time the one that lets the reading get furthest.
    pub fn refitted(&self, depth: Depth, probe: &mut Probe) -> Option<Self> {
        let (mut attempts, mut current) = (0, self.clone());
        loop {
            let mut next: Option<Self> = None;
            for (guesses, counterevidence) in changes(&current) {
                attempts += 1;
                if attempts > ATTEMPTS_FOR_SHAPES || probe.budget.is_spent() {
                    break;
                }
                let changed = current.with(guesses, counterevidence, WHILE_FITTING, probe);
                let is_read = changed.probed.fault_kind().is_none();
                if is_read || (!changed.is_misshapen() && changed.counterevidence < weight::LIKELY)
                {
                    return Some(changed.with(changed.guesses.clone(), 0.0, depth, probe));
                }
                let merit = |it: &Self| it.probed.progress() as f32 - it.counterevidence;
                if changed.probed.progress() > current.probed.progress()
                    && next.as_ref().is_none_or(|next| merit(&changed) > merit(next))
                {
                    next = Some(changed);
                }
            }
            let Some(next) = next else { break };
            current = next;
        }
        self.all_scalars(depth, probe).filter(|it| !it.is_misshapen())
    }

    /// The link with everything a scalar that the evidence allows to be one.
    pub fn all_scalars(&self, depth: Depth, probe: &mut Probe) -> Option<Self> {
        let mut fitted: Option<Self> = None;
        for _ in 0..4 {
            let current = fitted.as_ref().unwrap_or(self);
            let (mut guesses, mut counterevidence) = (current.guesses.clone(), 0.0);
            for name in current.probed.asked().iter().filter(|it| !current.guesses.is_overruled(it))
            {
                let alternatives = guesses.belief(name).alternatives(name);
                if let Some((_, against)) = alternatives.iter().find(|it| it.0 == Class::Scalar) {
                    (guesses, counterevidence) =
                        (guesses.with_class(name, Class::Scalar), counterevidence + against);
                }
            }
            if guesses.overruled.len() == current.guesses.overruled.len() {
                break;
            }
            fitted = Some(current.with(guesses, counterevidence, depth, probe));
        }
        fitted
    }

    /// Other guesses that leave the shapes alone: a letter that only multiplies may be the size of
    /// something beside it, and much of the world writes the identity as `E`.
    pub fn other_kinds(&self) -> Vec<Guesses> {
        let (guesses, asked) = (&self.guesses, self.probed.asked());
        let has_matrices = self.probed.reading().is_some_and(|reading| {
            reading.arena.symbols().any(|(_, it)| !it.shape.is_scalar() || !it.family.is_empty())
        });
        let may_count = |name: &&Name| {
            name.stem.light().is_some_and(|letter| "DKLMNPQTdkmnpq".contains(letter))
                && has_matrices
                && guesses.guess(name).class == Class::Scalar
        };
        let may_be_unit =
            |name: &&Name| name.stem.unaccented() == Some('E') && !guesses.belief(name).transposed;
        let counts = asked.iter().filter(may_count).take(3).map(|name| (name, Class::Size));
        let units = asked.iter().filter(may_be_unit).take(1).map(|name| (name, Class::Identity));
        counts.chain(units).map(|(name, class)| guesses.with_class(name, class)).collect()
    }
}

/// The link under the likeliest guesses that make its shapes fit, if any do.
pub fn shaped(
    link: &Link,
    scope: &Scope,
    guesses: &Guesses,
    depth: Depth,
    probe: &mut Probe,
) -> Fitted {
    let first = Fitted::of(link, scope, guesses.clone(), depth, probe);
    first.is_misshapen().then(|| first.refitted(depth, probe)).flatten().unwrap_or(first)
}

/// Each single change of a guess that the clash names, the likeliest first.
fn changes(fitted: &Fitted) -> Vec<(Guesses, f32)> {
    let guesses = &fitted.guesses;
    let mut changes = Vec::new();
    // The name that was met last is the likeliest to be at fault.
    for (distance, name) in
        fitted.probed.suspects().iter().rev().filter(|name| !guesses.is_overruled(name)).enumerate()
    {
        let alternatives = guesses.belief(name).alternatives(name);
        changes.extend(alternatives.into_iter().map(|(class, against)| {
            (guesses.with_class(name, class), against + 0.05 * distance as f32)
        }));
    }
    if !guesses.any_sizes
        && fitted.probed.asked().iter().any(|name| guesses.guess(name).sizes != [None, None])
    {
        let mut any_sizes = guesses.clone();
        any_sizes.any_sizes = true;
        changes.push((any_sizes, weight::LIKELY));
    }
    changes.sort_by(|a, b| a.1.total_cmp(&b.1));
    changes.truncate(ATTEMPTS_FOR_SHAPES / 3);
    changes
}
