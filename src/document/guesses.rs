//! The kinds that are guessed at one place in a document.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::evidence::{Belief, Evidence};
use crate::infer::{Class, Dialect, Guess, Guesser, Nature, Usage};
use crate::outline::Position;
use crate::source::Values;
use crate::term::{Name, Stem};

/// The guesses at one place, some of them overruled by a search.
#[derive(Clone, Debug)]
pub struct Guesses {
    evidence: Arc<Evidence>,
    at: Position,
    beliefs: Arc<Mutex<FxHashMap<Name, Arc<Belief>>>>,
    pub overruled: Vec<(Name, Guess)>,
    /// The sizes that the text states are left aside.
    pub any_sizes: bool,
    dialect: Dialect,
}

impl Guesses {
    pub fn new(evidence: &Arc<Evidence>, at: Position) -> Self {
        Self {
            evidence: evidence.clone(),
            at,
            beliefs: Arc::default(),
            overruled: Vec::new(),
            any_sizes: false,
            dialect: evidence.dialect(at),
        }
    }

    pub fn belief(&self, name: &Name) -> Arc<Belief> {
        let mut beliefs = self.beliefs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = beliefs.get(name) {
            return known.clone();
        }
        let belief = Arc::new(self.evidence.belief(name, self.at));
        beliefs.insert(*name, belief.clone());
        belief
    }

    pub fn with(&self, name: &Name, guess: Guess) -> Self {
        let mut guesses = self.clone();
        guesses.overruled.retain(|(known, _)| known != name);
        guesses.overruled.push((*name, guess));
        guesses
    }

    pub fn with_class(&self, name: &Name, class: Class) -> Self {
        self.with(name, self.belief(name).guess(class))
    }

    pub fn with_values(&self, name: &Name, values: Values) -> Self {
        self.with(name, Guess { values, ..self.guess(name) })
    }

    pub fn naive(&self) -> Self {
        Self {
            dialect: Dialect { is_naive: true, has_operators: false, ..self.dialect },
            ..self.clone()
        }
    }

    /// Without what the text loosely says of independence. None if it says nothing.
    pub fn without_samples(&self) -> Option<Self> {
        let mut dialect = Dialect { has_samples: false, ..self.dialect };
        dialect.usages.remove(Usage::Independent);
        (self.dialect.has_samples || self.dialect.usages.has(Usage::Independent))
            .then(|| Self { dialect, ..self.clone() })
    }

    pub fn is_overruled(&self, name: &Name) -> bool {
        self.overruled.iter().any(|(known, _)| known == name)
    }
}

impl Guesser for Guesses {
    fn guess(&self, name: &Name) -> Guess {
        let overruled =
            self.overruled.iter().find(|(known, _)| known == name).map(|(_, guess)| guess.clone());
        let guess = overruled.unwrap_or_else(|| {
            let belief = self.belief(name);
            belief.guess(belief.class())
        });
        let is_unsized = self.any_sizes && !self.belief(name).has_firm_sizes;
        if is_unsized { Guess { sizes: [None, None], ..guess } } else { guess }
    }

    fn is_function(&self, name: &Name) -> bool {
        let (called, bare) =
            self.evidence.calls.get(&Name::bare(name.stem)).copied().unwrap_or_default();
        (called > 0 && 2 * called >= bare)
            || (bare == 0 && matches!(name.stem.unaccented(), Some('f' | 'g' | 'h' | 'φ' | 'ϕ')))
    }

    fn nature(&self, name: &Name) -> Option<Nature> {
        let nature = self.evidence.nature(name, self.at)?;
        let belief = self.belief(name);
        let is_number =
            self.dialect.is_naive || (belief.is_stated && belief.class() == Class::Scalar);
        (nature == Nature::Random || !(is_number || self.is_function(name))).then_some(nature)
    }

    fn variables(&self, name: &Name) -> Vec<Stem> {
        self.evidence.variables(name, self.at)
    }

    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn t_transposes(&self) -> bool {
        self.evidence.t_transposes
    }

    fn prime_transposes(&self, name: &Name) -> bool {
        self.evidence.primes_transpose && !self.is_function(name)
    }
}
