//! Derivatives, integrals, distributions and their moments, as rewrites of typed expressions.

mod complex;
mod derivative;
mod distribution;
pub mod elementary;
mod expectation;
pub mod exponentials;
mod families;
mod folding;
mod formula;
mod functions;
mod gaussian;
mod guards;
pub mod integral;
mod joint;
pub mod jumps;
pub mod limit;
mod moments;
mod polynomial;
mod provided;
pub mod signals;
pub mod special;
pub mod taylor;
mod terms;
mod variable;
mod worlds;

pub use complex::{make_real, needs_making_real, real_roots};
pub use derivative::{Motion, directional};
pub use distribution::Distribution;
pub use expectation::Independent;
pub(crate) use formula::formula;
pub use formula::{
    hidden_symbol, if_positive, mentions, replace_members, required_definite, unstack,
};
pub use functions::make_concrete;
pub use guards::constant_conditions;
pub use joint::{Joint, Slot};
pub use polynomial::degree;
pub use provided::{Provided, Proviso};
pub use variable::{Variable, gradient, jacobian};
pub use worlds::{Averaging, Source, Uses, Worlds};

/// A result, or the reason why derivcheck cannot compute it.
pub type Outcome<T> = Result<T, String>;

#[cfg(test)]
mod tests;
