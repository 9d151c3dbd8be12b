//! A rewritten value, with the conditions on which the rewrite is right.
//!
//! A rewrite that is always right gives a plain value. One that cannot tell gives an error, which
//! leaves the link unchecked. All others give a [`Provided`], which only the reader of a link opens.

use crate::assumption::Assumption;
use crate::expr::{Arena, Id};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proviso {
    /// A scalar that is one where the rewrite is right, and undefined elsewhere. So each trial
    /// tests it, and the result lists it if it ever fails.
    Tested(Id),
    /// A condition that nothing tests, without which sides that agree show nothing. The result lists it.
    Assumed(Assumption),
    /// Why sides that differ show nothing. The link is then unchecked, and not refuted.
    Doubted(String),
}

#[must_use]
#[derive(Clone, Debug)]
pub struct Provided<T = Id> {
    value: T,
    provisos: Vec<Proviso>,
}

impl<T> Provided<T> {
    pub fn new(value: T, provisos: impl IntoIterator<Item = Proviso>) -> Self {
        Self { value, provisos: provisos.into_iter().collect() }
    }

    /// The value, for a larger rewrite that takes over its conditions.
    pub fn within(self, provisos: &mut Vec<Proviso>) -> T {
        provisos.extend(self.provisos);
        self.value
    }
}

impl Provided {
    /// The value, undefined wherever a tested condition fails, and the conditions that are left.
    pub fn guarded(self, arena: &mut Arena) -> (Id, Vec<Proviso>) {
        let (mut value, mut left) = (self.value, Vec::new());
        for proviso in self.provisos {
            match proviso {
                Proviso::Tested(guard) => value = arena.mul(guard, value),
                other => left.push(other),
            }
        }
        (value, left)
    }
}
