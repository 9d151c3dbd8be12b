//! The search for guesses under which a link's shapes fit.

use std::sync::Arc;

use super::evidence::weight;
use super::guesses::Guesses;

use crate::judge::{self, Screening};
use crate::meaning::{self, Attempt, Class, FaultKind, Guesser, Link, Name, Reading, Scope};

/// Readings of a link while its shapes are fitted in one scope.
const ATTEMPTS_FOR_SHAPES: usize = 40;
/// Each such attempt looks only at the most usual readings.
const READINGS_FOR_SHAPES: usize = 2;
/// Factors read for one link, over all its scopes.
const STEPS_FOR_A_LINK: usize = 12_000;

/// A link as it reads in one scope.
pub struct Fitted {
    pub scope: Scope,
    pub guesses: Guesses,
    pub attempt: Attempt,
    /// How much the evidence speaks against the guesses that were overruled.
    pub strain: f32,
    pub screening: Screening,
    pub assumptions: Vec<String>,
}

impl Fitted {
    pub fn holds(&self) -> bool {
        self.screening == Screening::Plausible
    }

    pub fn reading(&self) -> Option<&Reading> {
        self.attempt.readings.as_ref().ok()?.first()
    }

    pub fn fault(&self) -> Option<FaultKind> {
        self.attempt.readings.as_ref().err().map(|fault| fault.kind)
    }
}

pub struct Fitter {
    pub seed: u64,
    spent: usize,
    /// A link meets the same clashes in one scope after another.
    clashes: Vec<Clash>,
}

/// Shapes that did not fit, and what the search made of them.
struct Clash {
    message: String,
    asked: Vec<Name>,
    /// The guesses that fitted, with their strain; none if no change got any further.
    remedy: Option<(Guesses, f32)>,
}

impl Fitter {
    pub fn new(seed: u64) -> Self {
        Self { seed, spent: 0, clashes: Vec::new() }
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent > STEPS_FOR_A_LINK
    }

    fn read(&mut self, link: &Link, scope: &Scope, guesses: Guesses, strain: f32) -> Fitted {
        self.read_at_most(link, scope, guesses, strain, usize::MAX)
    }

    fn read_at_most(
        &mut self,
        link: &Link,
        scope: &Scope,
        guesses: Guesses,
        strain: f32,
        readings: usize,
    ) -> Fitted {
        let scope = Scope::with_guesser(scope, Arc::new(guesses.clone()));
        let attempt = meaning::attempt_at_most(link, &scope, readings);
        self.spent += attempt.cost;
        Fitted {
            scope,
            guesses,
            attempt,
            strain,
            screening: Screening::Unknown,
            assumptions: Vec::new(),
        }
    }

    /// Puts the reading that passes first, if there is one.
    pub fn screened(&mut self, mut fitted: Fitted) -> Fitted {
        let Ok(readings) = &mut fitted.attempt.readings else { return fitted };
        let mut worst = Screening::Differs;
        for at in 0..readings.len() {
            let Reading { arena, claim, .. } = &readings[at];
            let (screening, cost) = judge::screen_with_cost(arena, claim, self.seed);
            self.spent += cost;
            match screening {
                Screening::Plausible => {
                    readings.swap(0, at);
                    worst = Screening::Plausible;
                    break;
                }
                Screening::Unknown if at == 0 => worst = Screening::Unknown,
                _ => {}
            }
        }
        Fitted { screening: worst, ..fitted }
    }

    /// The link under these very guesses, and what trials say of it.
    pub fn glance(&mut self, link: &Link, scope: &Scope, guesses: &Guesses) -> Fitted {
        let read = self.read(link, scope, guesses.clone(), 0.0);
        self.screened(read)
    }

    /// The link under the likeliest guesses that make its shapes fit, and what trials say of it.
    pub fn fit(&mut self, link: &Link, scope: &Scope, guesses: &Guesses) -> Fitted {
        let shaped = self.shaped(link, scope, guesses);
        let fitted = self.screened(shaped);
        if fitted.screening != Screening::Differs {
            return fitted;
        }
        // A letter that only multiplies may be the size of something beside it.
        let may_count = |name: &&Name| {
            name.stem.light().is_some_and(|letter| "DKLMNPQTdkmnpq".contains(letter))
                && fitted.guesses.guess(name).class == Class::Scalar
        };
        let has_matrices = fitted.reading().is_some_and(|reading| {
            reading
                .arena
                .symbols()
                .any(|(_, symbol)| !symbol.shape.is_scalar() || !symbol.family.is_empty())
        });
        let counts: Vec<_> = fitted
            .attempt
            .asked
            .iter()
            .filter(may_count)
            .filter(|_| has_matrices)
            .take(3)
            .collect();
        let mut variants: Vec<_> =
            counts.into_iter().map(|name| fitted.guesses.with_class(name, Class::Size)).collect();
        // Much of the world writes the identity as `E`.
        let units = fitted.attempt.asked.iter().filter(|name| {
            name.stem.unaccented() == Some('E') && !fitted.guesses.belief(name).transposed
        });
        variants.extend(units.take(1).map(|name| fitted.guesses.with_class(name, Class::Identity)));
        variants
            .into_iter()
            .find_map(|guesses| self.holding(link, &fitted, guesses))
            .unwrap_or(fitted)
    }

    pub fn holding(&mut self, link: &Link, like: &Fitted, guesses: Guesses) -> Option<Fitted> {
        let fitted =
            (!self.is_exhausted()).then(|| self.read(link, &like.scope, guesses, like.strain))?;
        Some(self.screened(fitted)).filter(Fitted::holds)
    }

    /// The link under the likeliest guesses that make its shapes fit, if any do.
    pub fn shaped(&mut self, link: &Link, scope: &Scope, guesses: &Guesses) -> Fitted {
        let first = self.read(link, scope, guesses.clone(), 0.0);
        let message = match &first.attempt.readings {
            Err(fault) if fault.kind == FaultKind::Shape && !first.attempt.asked.is_empty() => {
                fault.message.clone()
            }
            _ => return first,
        };
        let is_same = |it: &&Clash| it.message == message && it.asked == first.attempt.asked;
        match self.clashes.iter().find(is_same).map(|clash| clash.remedy.clone()) {
            Some(None) => return first,
            Some(Some((guesses, strain))) => {
                let again = self.read(link, scope, guesses, strain);
                if again.fault().is_none() {
                    return again;
                }
            }
            None => {}
        }
        let asked = first.attempt.asked.clone();
        let (found, made_progress) = self.search(link, scope, &first);
        if found.is_some() || !made_progress {
            let remedy = found.as_ref().map(|it| (it.guesses.clone(), it.strain));
            self.clashes.push(Clash { message, asked, remedy });
        }
        found.unwrap_or(first)
    }

    /// Overrules one guess after another, each time the one that lets the reading get furthest.
    /// Also tells whether any did.
    fn search(&mut self, link: &Link, scope: &Scope, first: &Fitted) -> (Option<Fitted>, bool) {
        let mut attempts = 0;
        let mut best: Option<Fitted> = None;
        loop {
            let current = best.as_ref().unwrap_or(first);
            let mut next: Option<Fitted> = None;
            for (guesses, strain) in changes(current) {
                attempts += 1;
                if attempts > ATTEMPTS_FOR_SHAPES || self.is_exhausted() {
                    break;
                }
                let strain = current.strain + strain;
                let changed = self.read_at_most(link, scope, guesses, strain, READINGS_FOR_SHAPES);
                if changed.fault() != Some(FaultKind::Shape)
                    && (changed.fault().is_none() || changed.strain < weight::LIKELY)
                {
                    return (Some(self.read(link, scope, changed.guesses, strain)), true);
                }
                let merit = |fitted: &Fitted| fitted.attempt.progress as f32 - fitted.strain;
                if changed.attempt.progress > current.attempt.progress
                    && next.as_ref().is_none_or(|next| merit(&changed) > merit(next))
                {
                    next = Some(changed);
                }
            }
            match next {
                Some(next) => best = Some(next),
                None => break,
            }
        }
        let scalars =
            self.all_scalars(link, first).filter(|fitted| fitted.fault() != Some(FaultKind::Shape));
        (scalars, best.is_some())
    }

    /// The link with everything a scalar that the evidence allows to be one.
    pub fn all_scalars(&mut self, link: &Link, like: &Fitted) -> Option<Fitted> {
        let mut fitted: Option<Fitted> = None;
        for _ in 0..4 {
            let current = fitted.as_ref().unwrap_or(like);
            let (mut guesses, mut strain) = (current.guesses.clone(), current.strain);
            for name in
                current.attempt.asked.iter().filter(|name| !current.guesses.is_overruled(name))
            {
                if let Some((_, against)) = guesses
                    .belief(name)
                    .alternatives(name)
                    .into_iter()
                    .find(|(class, _)| *class == Class::Scalar)
                {
                    (guesses, strain) = (guesses.with_class(name, Class::Scalar), strain + against);
                }
            }
            if guesses.overruled.len() == current.guesses.overruled.len() {
                break;
            }
            fitted = Some(self.read(link, &like.scope, guesses, strain));
        }
        fitted
    }
}

/// Each single change of a guess, the least strained first.
fn changes(fitted: &Fitted) -> Vec<(Guesses, f32)> {
    let guesses = &fitted.guesses;
    let mut changes = Vec::new();
    // The name that was met last is the likeliest to be at fault.
    for (distance, name) in
        fitted.attempt.asked.iter().rev().filter(|name| !guesses.is_overruled(name)).enumerate()
    {
        let alternatives = guesses.belief(name).alternatives(name);
        changes.extend(alternatives.into_iter().map(|(class, against)| {
            (guesses.with_class(name, class), against + 0.05 * distance as f32)
        }));
    }
    if !guesses.any_sizes
        && fitted.attempt.asked.iter().any(|name| guesses.guess(name).sizes != [None, None])
    {
        let mut any_sizes = guesses.clone();
        any_sizes.any_sizes = true;
        changes.push((any_sizes, weight::LIKELY));
    }
    changes.sort_by(|a, b| a.1.total_cmp(&b.1));
    changes.truncate(ATTEMPTS_FOR_SHAPES / 3);
    changes
}
