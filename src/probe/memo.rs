//! Answers that are kept by what was asked: a link is known by its content, and not by its place.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use siphasher::sip128::{Hasher128, SipHasher13};

use super::{Answer, Depth};
use crate::infer::Scope;
use crate::infer::guesses::opinions::Opinion;
use crate::judge::Trials;
use crate::term::Link;

/// One memo serves any number of checks of a file, as it is edited.
#[derive(Debug, Default)]
pub struct Memo(Mutex<Store>);

/// Checks through which an answer is kept unasked: one open `$` can hide half a file for a while.
const GRACE: usize = 4;

#[derive(Debug, Default)]
struct Store {
    /// By a question's fingerprint: the last check that asked it, and its answers under each guesses.
    answers: FxHashMap<u128, (usize, Vec<Arc<Answer>>)>,
    checks: usize,
}

impl Memo {
    /// Ends a check, and drops what the last few did not ask.
    pub fn age(&self) {
        let Store { answers, checks } = &mut *self.lock();
        *checks += 1;
        answers.retain(|_, (asked, _)| *asked + GRACE >= *checks);
    }

    pub(super) fn recall(
        &self,
        link: &Link,
        scope: &Scope,
        depth: Depth,
        trials: Trials,
        answer: impl FnOnce() -> Answer,
    ) -> Arc<Answer> {
        let mut hasher = SipHasher13::new();
        (link, scope, depth, trials.seed, trials.count).hash(&mut hasher);
        let key = hasher.finish128().as_u128();
        let known = {
            let Store { answers, checks } = &mut *self.lock();
            let (asked, known) = answers.entry(key).or_default();
            *asked = *checks;
            known.clone()
        };
        let still_stands = |opinion: &Arc<Opinion>| {
            scope.guesser.as_deref().is_none_or(|now| Opinion::of(now, &opinion.name) == **opinion)
        };
        known.into_iter().rfind(|it| it.opinions.iter().all(still_stands)).unwrap_or_else(|| {
            let answer = Arc::new(answer());
            self.lock().answers.entry(key).or_default().1.push(answer.clone());
            answer
        })
    }

    fn lock(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
