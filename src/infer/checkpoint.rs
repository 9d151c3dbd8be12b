//! Reading a variant of a link beside it, without changing what was found out about the link.

use crate::expr::Domain;
use crate::infer::sizes::Sizes;
use crate::infer::{Inference, Roles};

/// What a variant must leave as it is.
pub struct Checkpoint {
    roles: Roles,
    sizes: Sizes,
    domains: Vec<Domain>,
}

/// What a variant turned out to need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// A size that the link leaves open would have to be settled.
    OtherSizes,
    OtherRoles,
}

impl Inference {
    pub fn checkpoint(&self) -> Checkpoint {
        let domains = self.arena.symbols().map(|(_, it)| it.domain).collect();
        Checkpoint { roles: self.guessed.roles.clone(), sizes: self.sizes.clone(), domains }
    }

    pub fn needs_since(&self, earlier: &Checkpoint) -> Needs {
        match () {
            _ if !self.guessed.are_roles_settled() || self.guessed.roles != earlier.roles => {
                Needs::OtherRoles
            }
            _ if !self.sizes.only_adds_to(&earlier.sizes) => Needs::OtherSizes,
            _ => Needs::Nothing,
        }
    }

    /// A variant whose value `is_kept` keeps the sizes that it added.
    pub fn go_back_to(&mut self, earlier: Checkpoint, is_kept: bool) {
        self.guessed.go_back_to(earlier.roles);
        if !is_kept {
            self.sizes.go_back_to(earlier.sizes);
        }
        // A new symbol may have been narrowed for a shape that it has no longer.
        let symbols: Vec<_> =
            self.arena.symbols().map(|(id, it)| (id, it.shape.is_square())).collect();
        for (at, (id, is_square)) in symbols.into_iter().enumerate() {
            let domain = earlier.domains.get(at).copied();
            if let Some(domain) = domain.or((!is_square).then_some(Domain::Real)) {
                self.arena.symbol_mut(id).domain = domain;
            }
        }
    }
}
