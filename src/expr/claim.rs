//! What one link asserts.

use super::{Id, SymbolId};

/// Two sides of one shape, and the relation between them.
#[derive(Clone, Debug)]
pub struct Claim {
    pub left: Id,
    pub relation: Relation,
    pub right: Id,
    /// What `+ const` and `\propto` are relative to; a family counts with all its members.
    pub wrt: Vec<SymbolId>,
    /// A finite model stands in for something more general, so a proof would promise too much.
    pub modelled: bool,
}

impl Claim {
    pub fn new(left: Id, relation: Relation, right: Id) -> Self {
        Self { left, relation, right, wrt: Vec::new(), modelled: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    /// The difference of the sides does not depend on the `wrt` symbols.
    EqualUpToConstant,
    /// One side is the other times a non-zero scalar that does not depend on the `wrt` symbols.
    Proportional,
    // The four orders compare scalars.
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    pub fn needs_wrt(self) -> bool {
        matches!(self, Self::EqualUpToConstant | Self::Proportional)
    }

    pub fn is_order(self) -> bool {
        !self.needs_wrt() && self != Self::Equal
    }
}
