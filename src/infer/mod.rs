//! What the terms leave open: which choices a reading takes, what each name is, and all sizes.
//!
//! These are constraints and questions, and none of them lowers a term. `lower` walks the tree and
//! posts each constraint as it meets it, so a clash is found before the rest is built.

mod caveats;
pub mod checkpoint;
pub mod choices;
pub mod constraints;
mod convention;
pub mod dependencies;
pub mod dialect;
pub mod entry;
mod env;
mod fault;
pub mod guesses;
pub mod meanings;
mod operators;
pub mod ranges;
pub mod scope;
mod settle;
pub mod shapes;
pub mod sizes;
pub mod spaces;
mod subject;
mod symbols;
mod unsettled;
pub mod whole_link;

use rustc_hash::FxHashMap;

use crate::expr::{Arena, SymbolId};
use crate::term::Name;

pub use dialect::{Dialect, Dimensions, Fourier, Usage, Usages};
pub use entry::{Binding, Definition, Entry, Undo};
pub use env::{Env, Ground, Local};
pub use fault::{Fault, FaultKind, Read};
pub use guesses::{ANY_INDEX, Class, Guess, Guesser, Nature, Roles};
pub use scope::{Approach, Scope};

/// What one reading of one link has found out so far, and the nodes that this is about.
pub struct Inference {
    pub arena: Arena,
    pub sizes: sizes::Sizes,
    pub guessed: guesses::Guessed,
    pub choices: choices::Choices,
    pub spaces: spaces::Spaces,
    pub caveats: caveats::Caveats,
    symbols: FxHashMap<Name, SymbolId>,
    ranged: Vec<ranges::Ranged>,
}

impl Inference {
    /// For the reading that takes these options at its first ambiguities.
    pub fn planned(env: &Env, plan: &[usize]) -> Self {
        let (sizes, guessed, spaces, caveats, symbols, ranged) = Default::default();
        let choices = choices::Choices::planned(plan.to_vec(), env.dialect.usages);
        Self { arena: Arena::roomy(), sizes, guessed, choices, spaces, caveats, symbols, ranged }
    }
}
