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
use crate::expr::SymbolId;
use crate::lower::probability::density::Density;
use crate::lower::probability::undefined::Conditional;
use crate::term::Term;

/// What one reading has learnt about its random variables.
#[derive(Debug, Default)]
pub struct Chance {
    /// Each named density that has been read.
    pub densities: Vec<Density>,
    /// A distribution is being read, which needs no variable.
    in_law: bool,
    pub joint: Joint,
    /// The variables on each side of the bar of each undefined density.
    terms: Vec<Conditional>,
    /// How each of those variables is written.
    variables: BTreeMap<Slot, Term>,
    /// A sequence stands as its first few members.
    is_written_out: bool,
    pub worlds: Worlds,
    /// The hidden symbols that say which outcome of their model has come about.
    pub states: Vec<SymbolId>,
    /// What stands under each expectation whose distribution is not known.
    pub subscripts: Vec<(Averaging, Term)>,
    /// The parameters of the declared distributions that were used.
    parameters: BTreeSet<SymbolId>,
    /// The variables that those distributions averaged out.
    pub averaged: BTreeSet<SymbolId>,
}

impl Chance {
    pub fn is_used(&self) -> bool {
        !(self.variables.is_empty() && self.worlds.is_empty() && self.averaged.is_empty())
    }
}
