//! What the terms leave open: which choices a reading takes, what each name is, and all sizes.
//!
//! These are constraints and questions, and none of them lowers a term. `lower` walks the tree and
//! posts each constraint as it meets it, so a clash is found before the rest is built.

pub mod bindings;
mod caveats;
pub mod choices;
pub mod constraints;
mod convention;
pub mod dependencies;
pub mod dialect;
pub mod entry;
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
mod unsettled;
pub mod whole_link;

use std::sync::Arc;

use crate::expr::Arena;
use crate::source::Snippet;

pub use dialect::{Dialect, Dimensions, Fourier, Usage, Usages};
pub use entry::{Binding, Definition, Entry, Undo};
pub use fault::{Fault, FaultKind, Read};
pub use guesses::{ANY_INDEX, Class, Guess, Guesser, Nature};
pub use scope::{Approach, Scope};

/// What is known so far of one reading of one link.
pub struct Inference<'s> {
    pub scope: &'s Scope,
    pub dialect: Dialect,
    pub arena: Arena,
    pub sizes: sizes::Sizes,
    pub bindings: bindings::Bindings,
    pub guessed: guesses::Guessed,
    pub choices: choices::Choices,
    pub spaces: spaces::Spaces,
    pub link: whole_link::WholeLink,
    pub caveats: caveats::Caveats,
    /// What messages quote just now: the link's text, or a definition's.
    pub snippet: Arc<Snippet>,
}

impl<'s> Inference<'s> {
    pub fn new(scope: &'s Scope, snippet: &Arc<Snippet>) -> Self {
        let dialect = scope.guesser.as_ref().map(|guesser| guesser.dialect()).unwrap_or_default();
        let arena = Arena::roomy();
        let (sizes, bindings, guessed, choices, spaces, link, caveats) = Default::default();
        Self {
            scope,
            dialect,
            arena,
            sizes,
            bindings,
            guessed,
            choices,
            spaces,
            link,
            caveats,
            snippet: snippet.clone(),
        }
    }
}
