//! A written link and a scope become a typed claim.

mod link;

pub use link::*;

use crate::source::{Declarations, Problem};

#[derive(Clone, Debug, Default)]
pub struct Scope {}

impl Scope {
    /// Adds the tables, overriding what they name. Returns what is wrong with them: a name that is none, a circular definition, an empty size range.
    pub fn declare(&mut self, _declarations: &Declarations) -> Vec<Problem> {
        todo!()
    }
    /// Every declared or defined name, as its author spelled it.
    pub fn spellings(&self) -> Vec<String> {
        todo!()
    }
    /// The scope in which the definition with this body has another.
    pub fn with_body(&self, _old: &Side, _new: Side) -> Self {
        todo!()
    }
    /// The scope in which two sizes are one.
    pub fn with_equal_sizes(&self, _a: &str, _b: &str) -> Self {
        todo!()
    }
    /// The names of the sizes.
    pub fn size_names(&self) -> Vec<String> {
        todo!()
    }
}

/// Every reading of a link, the most usual first; never none. The link holds if one does.
pub fn read(_link: &Link, _scope: &Scope) -> Result<Vec<Reading>, Fault> {
    todo!()
}

/// One formula by itself, with the symbols that it uses in its arena.
pub fn read_expression(
    _side: &Side,
    _scope: &Scope,
) -> Result<(crate::expr::Arena, crate::expr::Id), Fault> {
    todo!()
}

/// An arena that holds every declared symbol and size.
pub fn declared_symbols(_scope: &Scope) -> Result<crate::expr::Arena, Fault> {
    todo!()
}

/// The name that a symbol written as `latex` has in an arena, whatever its spelling.
pub fn canonical_name(_latex: &str) -> Option<String> {
    todo!()
}
