//! Densities, expectations and measures of information.

pub mod density;
pub mod density_letters;
pub mod distributed;
pub mod events;
pub mod independence;
pub mod information;
pub mod law;
pub mod moment;
mod omitted;
mod primes;
pub mod random;
pub mod randomness;
pub mod sequences;
pub mod stated_moments;
pub mod structure;
pub mod undefined;

use std::collections::{BTreeMap, BTreeSet};

use crate::calculus::{Averaging, Joint, Slot, Worlds};
use crate::expr::{Arena, Id, SymbolId};
use crate::lower::probability::density::Density;
use crate::lower::probability::undefined::Conditional;
use crate::term::{Stem, Term};

/// What one reading has learnt about its random variables.
#[derive(Debug, Default)]
pub struct Chance {
    /// Each named density that has been read.
    densities: Vec<Density>,

    joint: Joint,
    /// The variables on each side of the bar of each undefined density.
    terms: Vec<Conditional>,
    /// How each of those variables is written.
    variables: BTreeMap<Slot, Term>,
    /// A sequence stands as its first few members.
    is_written_out: bool,
    worlds: Worlds,
    /// The hidden symbols that say which outcome of their model has come about.
    states: Vec<SymbolId>,
    /// What stands under each expectation whose distribution is not known.
    subscripts: Vec<(Averaging, Term)>,
    /// How each source of randomness that is no plain symbol is written.
    labels: BTreeMap<String, Term>,
    /// The parameters of the declared distributions that were used.
    parameters: BTreeSet<SymbolId>,
    /// The variables that those distributions averaged out.
    averaged: BTreeSet<SymbolId>,
}

impl Chance {
    pub fn is_used(&self) -> bool {
        !(self.variables.is_empty() && self.worlds.is_empty() && self.averaged.is_empty())
    }

    /// Whether the symbol stands in the value only under an expectation.
    pub fn averages_only(&self, arena: &Arena, value: Id, symbol: SymbolId) -> bool {
        self.worlds.averages_only(arena, value, symbol)
    }

    /// Whether the value has an undefined density of the symbol.
    pub fn has_density_of(&self, arena: &Arena, value: Id, symbol: SymbolId) -> bool {
        self.joint.has_density_of(arena, value, symbol)
    }

    /// The sum of the body over the few values that the variable with this key takes.
    pub fn total(&mut self, arena: &mut Arena, key: &str, symbol: SymbolId, body: Id) -> Id {
        let (domain, value) = (arena.symbol(symbol).domain, arena.value_of(symbol));
        let shape = arena.shape(value);
        let slot = self.joint.slot(arena, key, domain, shape);
        self.joint.total(arena, slot, symbol, body)
    }

    /// The named densities of the variable among the factors.
    pub fn densities_of(&self, variable: Id, factors: &BTreeSet<Id>) -> Vec<Density> {
        let is_own = |known: &&Density| known.at.id == variable && factors.contains(&known.value);
        self.densities.iter().filter(is_own).cloned().collect()
    }

    /// The unknown distributions that the value averages over.
    pub fn averagings_in(&self, arena: &Arena, value: Id) -> Vec<&Averaging> {
        if self.worlds.is_empty() { Vec::new() } else { self.worlds.averagings_in(arena, &[value]) }
    }

    /// Whether the letter stands under an expectation over that distribution.
    pub fn is_written_with(&self, averaging: &Averaging, letter: &Stem) -> bool {
        self.subscripts.iter().any(|(it, sub)| it == averaging && sub.mentions(letter))
    }

    pub fn states(&self) -> &[SymbolId] {
        &self.states
    }

    pub fn has_averaged(&self, symbol: &SymbolId) -> bool {
        self.averaged.contains(symbol)
    }
}
