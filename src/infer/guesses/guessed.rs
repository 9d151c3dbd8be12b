//! What one reading has found out about its undeclared names.

use rustc_hash::FxHashMap;

use crate::expr::{Dim, Id, SymbolId};
use crate::infer::{Env, Inference};
use crate::term::{Label, Name, Stem};

/// Passes over one link, each with what the one before learnt.
const MOST_PASSES: usize = 4;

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
    pub(super) containers: Vec<Name>,
    pub(super) sizes: Vec<Name>,
    pub(super) indices: Vec<Name>,
    pub(super) functions: Vec<Name>,
    pub(super) complex: Vec<Stem>,
}

impl Roles {
    /// The result of the first pass that learns nothing which bears on a part that it had read. The
    /// roles are kept for the link's further readings.
    pub fn settle<T>(
        &mut self,
        env: &Env,
        plan: &[usize],
        pass: impl Fn(Inference) -> T,
        inference_of: impl Fn(&mut T) -> &mut Inference,
    ) -> T {
        let mut passes = 0;
        loop {
            let mut infer = Inference::planned(env, plan);
            infer.guessed.roles = std::mem::take(self);
            let mut result = pass(infer);
            let guessed = &mut inference_of(&mut result).guessed;
            (*self, passes) = (std::mem::take(&mut guessed.roles), passes + 1);
            if !guessed.is_stale || passes == MOST_PASSES {
                return result;
            }
        }
    }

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
    pub(in crate::infer) roles: Roles,

    /// Something was read before the roles that bears on it.
    pub(super) is_stale: bool,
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
    pub fn are_roles_settled(&self) -> bool {
        !self.is_stale
    }

    pub(in crate::infer) fn go_back_to(&mut self, roles: Roles) {
        (self.roles, self.is_stale) = (roles, false);
    }

    pub fn is_index(&self, name: &Name) -> bool {
        self.roles.indices.contains(name)
    }

    pub fn is_container(&self, name: &Name) -> bool {
        self.roles.containers.contains(name)
    }
}
