//! The typed expression: the only language that the judges speak.
//!
//! Expressions live in a hash-consed [`Arena`]. Every value is a matrix whose [`Shape`] is made of
//! symbolic sizes; a scalar is 1×1. A node's children always have smaller ids than the node.

mod arena;
mod build;
mod claim;
mod complex;
mod dim;
mod display;
mod given;
mod op;
mod rewrite;
mod structure;
mod symbol;

pub use arena::Arena;
pub use claim::{Claim, Relation};
pub use dashu_ratio::RBig as Rational;
pub use dim::{Dim, Polynomial, Shape, Size, SizeId};
pub use given::{Class, Comparison, Given, Hypothesis, Origin, Trait};
pub use op::{Application, Function, Id, Integral, Op, Part, Routine, Series, VarId};
pub use structure::Structure;
pub use symbol::{Domain, Symbol, SymbolId};
