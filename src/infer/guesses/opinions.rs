//! What the guesser was asked about a link's names, and what it said.

use std::cell::RefCell;
use std::sync::Arc;

use crate::infer::{Guess, Guesser, Nature};
use crate::term::{Name, Stem};

/// All that a document says of one undeclared name.
#[derive(Debug, PartialEq)]
pub struct Opinion {
    pub name: Name,
    pub guess: Guess,
    pub is_function: bool,
    pub prime_transposes: bool,
    pub nature: Option<Nature>,
    pub variables: Vec<Stem>,
}

impl Opinion {
    pub fn of(guesser: &dyn Guesser, name: &Name) -> Self {
        Self {
            name: *name,
            guess: guesser.guess(name),
            is_function: guesser.is_function(name),
            prime_transposes: guesser.prime_transposes(name),
            nature: guesser.nature(name),
            variables: guesser.variables(name),
        }
    }
}

/// A link reads the same under any guesser that shares these.
#[derive(Debug, Default)]
pub struct Opinions(RefCell<Vec<Arc<Opinion>>>);

impl Opinions {
    /// The guesser is asked only once for each name.
    pub fn on(&self, name: &Name, guesser: &dyn Guesser) -> Option<Arc<Opinion>> {
        let mut all = self.0.borrow_mut();
        let known = all.iter().find(|it| it.name == *name).cloned();
        known.or_else(|| {
            all.push(Arc::new(Opinion::of(guesser, name)));
            all.last().cloned()
        })
    }

    pub fn take(&self) -> Vec<Arc<Opinion>> {
        self.0.take()
    }
}
