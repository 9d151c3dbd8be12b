//! Answers that are kept by what was asked: a link is known by its content, and not by its place.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::{Answer, Depth};
use crate::judge::Trials;
use crate::meaning::{Dialect, Guess, Guesser, Link, Name, Nature, Scope};

/// One memo serves any number of checks of a file, as it is edited.
#[derive(Debug, Default)]
pub struct Memo(Mutex<Store>);

/// Checks through which an answer is kept unasked: one open `$` can hide half a file for a while.
const GRACE: usize = 4;

#[derive(Debug, Default)]
struct Store {
    /// Each question's answers, with the last check that asked it.
    answers: FxHashMap<u64, (usize, Vec<Arc<Kept>>)>,
    checks: usize,
}

/// An answer, which stands for as long as the guesses that it used do.
#[derive(Debug)]
struct Kept {
    used: Vec<Used>,
    answer: Arc<Answer>,
}

#[derive(Debug, PartialEq)]
enum Used {
    Guess(Name, Box<Guess>),
    IsFunction(Name, bool),
    PrimeTransposes(Name, bool),
    Nature(Name, Option<Nature>),
}

impl Used {
    fn still_stands(&self, guesser: &dyn Guesser) -> bool {
        match self {
            Self::Guess(name, guess) => guesser.guess(name) == **guess,
            Self::IsFunction(name, said) => guesser.is_function(name) == *said,
            Self::PrimeTransposes(name, said) => guesser.prime_transposes(name) == *said,
            Self::Nature(name, said) => guesser.nature(name) == *said,
        }
    }
}

impl Memo {
    /// Ends a check, and drops what the last few did not ask.
    pub fn age(&self) {
        let Store { answers, checks } = &mut *lock(&self.0);
        *checks += 1;
        answers.retain(|_, (asked, _)| *asked + GRACE >= *checks);
    }

    pub(super) fn recall(
        &self,
        link: &Link,
        scope: &Scope,
        depth: Depth,
        trials: Trials,
        answer: impl FnOnce(&Scope) -> Answer,
    ) -> Arc<Answer> {
        let mut hasher = DefaultHasher::new();
        (link, scope, depth, trials.seed, trials.count).hash(&mut hasher);
        let key = hasher.finish();
        let stands = |kept: &&Arc<Kept>| {
            scope
                .guesser
                .as_deref()
                .is_none_or(|now| kept.used.iter().all(|it| it.still_stands(now)))
        };
        let known = {
            let Store { answers, checks } = &mut *lock(&self.0);
            let (asked, known) = answers.entry(key).or_default();
            *asked = *checks;
            known.clone()
        };
        if let Some(kept) = known.iter().rev().find(stands) {
            return kept.answer.clone();
        }
        let kept = Arc::new(recorded(scope, answer));
        lock(&self.0).answers.entry(key).or_default().1.push(kept.clone());
        kept.answer.clone()
    }
}

fn recorded(scope: &Scope, answer: impl FnOnce(&Scope) -> Answer) -> Kept {
    let Some(guesser) = scope.guesser.clone() else {
        return Kept { used: Vec::new(), answer: Arc::new(answer(scope)) };
    };
    let recorder = Arc::new(Recorder { guesser, used: Mutex::default() });
    let answer = Arc::new(answer(&scope.with_guesser(recorder.clone())));
    Kept { used: std::mem::take(&mut lock(&recorder.used)), answer }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug)]
struct Recorder {
    guesser: Arc<dyn Guesser>,
    used: Mutex<Vec<Used>>,
}

impl Recorder {
    fn note(&self, used: Used) {
        let mut all = lock(&self.used);
        if !all.contains(&used) {
            all.push(used);
        }
    }
}

impl Guesser for Recorder {
    fn guess(&self, name: &Name) -> Guess {
        let mut all = lock(&self.used);
        let known = all.iter().find_map(|used| match used {
            Used::Guess(known, guess) if known == name => Some(Guess::clone(guess)),
            _ => None,
        });
        known.unwrap_or_else(|| {
            let guess = self.guesser.guess(name);
            all.push(Used::Guess(name.clone(), Box::new(guess.clone())));
            guess
        })
    }

    fn is_function(&self, name: &Name) -> bool {
        let said = self.guesser.is_function(name);
        self.note(Used::IsFunction(name.clone(), said));
        said
    }

    fn prime_transposes(&self, name: &Name) -> bool {
        let said = self.guesser.prime_transposes(name);
        self.note(Used::PrimeTransposes(name.clone(), said));
        said
    }

    fn nature(&self, name: &Name) -> Option<Nature> {
        let said = self.guesser.nature(name);
        self.note(Used::Nature(name.clone(), said));
        said
    }

    fn t_transposes(&self) -> bool {
        self.guesser.t_transposes()
    }

    fn dialect(&self) -> Dialect {
        self.guesser.dialect()
    }
}
