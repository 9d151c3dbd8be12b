//! The search for guesses under which a link's shapes fit.

use std::sync::Arc;

use super::guesses::Guesses;
use super::overruling::Overruling;
use crate::facts::kinds::weight;
use crate::infer::constraints::{Clash, Constraints};
use crate::infer::{Class, FaultKind, Guesser, Scope};
use crate::outline::Position;
use crate::probe::{Depth, Probe, Probed};
use crate::term::{Link, Name};

/// While shapes are fitted, only the most usual readings count.
const READINGS: usize = 2;
/// Of one link in one scope, under guesses that solve its constraints.
const MOST_LOWERINGS: usize = 24;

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

    /// The link under the likeliest guesses that make its shapes fit. Only those that solve its
    /// constraints are lowered.
    pub fn refitted(&self, depth: Depth, probe: &mut Probe) -> Option<Self> {
        let Probed { link, scope, .. } = &self.probed;
        let constraints = Constraints::of(link, scope, READINGS);
        let (mut search, mut lowerings) = (Overruling::new(&constraints, &self.guesses), 0);
        while let Some(found) = search.next() {
            if found.is_first() {
                search.rule_out(&found, self.clash());
                continue;
            }
            lowerings += 1;
            if lowerings > MOST_LOWERINGS || probe.budget.is_spent() {
                break;
            }
            let guesses = found.guesses.clone();
            let changed = self.with(guesses, found.counterevidence, Depth::Shapes(READINGS), probe);
            if changed.is_misshapen() {
                search.rule_out(&found, changed.clash());
            } else if changed.probed.fault_kind().is_none()
                || changed.counterevidence < weight::LIKELY
            {
                return Some(changed.with(changed.guesses.clone(), 0.0, depth, probe));
            }
        }
        // Where the search was cut short, the plainest guesses are still worth a try.
        let is_hopeless = lowerings == 0 && search.is_complete();
        (!is_hopeless)
            .then(|| self.scalars_under(&constraints, depth, probe))?
            .filter(|it| !it.is_misshapen())
    }

    /// The clash that lowering met, in notation that the constraints leave open.
    fn clash(&self) -> Clash {
        let has_sizes = |name| self.guesses.guess(name).sizes != [None, None];
        Clash {
            names: self.probed.suspects().to_vec(),
            has_sizes: self.probed.asked().iter().any(has_sizes),
        }
    }

    /// The link with everything a scalar that the evidence allows to be one.
    pub fn all_scalars(&self, depth: Depth, probe: &mut Probe) -> Option<Self> {
        let constraints = Constraints::of(&self.probed.link, &self.probed.scope, READINGS);
        self.scalars_under(&constraints, depth, probe)
    }

    fn scalars_under(
        &self,
        constraints: &Constraints,
        depth: Depth,
        probe: &mut Probe,
    ) -> Option<Self> {
        let (mut guesses, mut counterevidence) = (self.guesses.clone(), 0.0);
        for name in self.probed.asked().iter().chain(constraints.names()) {
            let alternatives = guesses.belief(name).alternatives(name);
            let scalar = alternatives.iter().find(|it| it.0 == Class::Scalar);
            if let Some((_, against)) = scalar.filter(|_| !guesses.is_overruled(name)) {
                (guesses, counterevidence) =
                    (guesses.with_class(name, Class::Scalar), counterevidence + against);
            }
        }
        let is_new = guesses.overruled.len() > self.guesses.overruled.len();
        (is_new && constraints.clashes(&guesses).is_empty())
            .then(|| self.with(guesses, counterevidence, depth, probe))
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
