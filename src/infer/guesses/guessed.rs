//! What one reading has found out about its undeclared names.

use rustc_hash::FxHashMap;

use crate::expr::{Dim, Id, SymbolId};
use crate::infer::guesses::opinions::Opinions;
use crate::term::{Label, Name, Stem};

/// The form that the members of one family have.
#[derive(Clone, Debug, PartialEq)]
pub struct Members {
    pub(super) stem: Stem,
    /// The parts of the subscript: a label, or none for an index.
    pub(super) parts: Vec<Option<Label>>,
    /// The superscript's label, or none for an index as in `x^{(i)}`.
    pub(super) sup: Option<Label>,
}

/// What each undeclared name has turned out to be. A link is read until nothing is added here
/// that bears on a part already read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    pub(super) families: Vec<Members>,
    pub containers: Vec<Name>,
    pub(super) sizes: Vec<Name>,
    pub indices: Vec<Name>,
    pub(super) functions: Vec<Name>,
    pub(super) complex: Vec<Stem>,
}

impl Roles {
    /// Whether the link itself makes the name a size or an index.
    pub fn counts(&self, name: &Name) -> bool {
        self.sizes.contains(name) || self.indices.contains(name)
    }

    pub fn has_container(&self, stem: &Stem) -> bool {
        self.containers.iter().any(|name| name.stem == *stem)
    }
}

#[derive(Debug, Default)]
pub struct Guessed {
    pub roles: Roles,
    pub opinions: Opinions,
    /// Something was read before the roles that bears on it.
    pub is_stale: bool,
    /// Each name that the guesser was asked about, in order.
    pub asked: Vec<Name>,
    /// The symbols made for them.
    pub symbols: Vec<(Name, SymbolId)>,
    pub free_indices: Vec<(Name, Id)>,
    pub ranges: FxHashMap<Name, Dim>,
    /// Families that are used beyond the range that they were first used in.
    pub stretched: Vec<SymbolId>,
    /// The guesses behind the latest clash of shapes, where those are known.
    pub suspects: Option<Vec<Name>>,
}

impl Guessed {
    /// Swaps what outlives one pass over a link.
    pub fn trade(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.roles, &mut other.roles);
        std::mem::swap(&mut self.opinions, &mut other.opinions);
    }
}
