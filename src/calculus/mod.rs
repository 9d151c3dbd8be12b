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
mod independences;
pub mod integral;
mod joint;
pub mod jumps;
pub mod limit;
mod moments;
mod outcomes;
pub mod path;
mod polynomial;
mod provided;
pub mod signals;
pub mod special;
mod stated;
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
    hidden_symbol, if_positive, if_positive_definite, mentions, replace_members, required_definite,
    sum_of_entries, unstack,
};
pub use functions::{Lambda, make_concrete, replace_calls};
pub use guards::{constant_conditions, lost_conditions, rate_at, singular_where_zero};
pub use independences::{Atoms, Graphoid, Independences, MAX_ATOMS};
pub use joint::{Joint, MAX_VARIABLES, Slot};
pub use polynomial::degree;
pub use provided::{Provided, Proviso};
pub use stated::{Described, Known, Setting};
pub use variable::{Variable, gradient, jacobian};
pub use worlds::{Averaging, Source, Uses, Worlds};

use crate::obstacle::Obstacle;
/// A result, or the reason why derivcheck cannot compute it.
pub type Rewritten<T> = Result<T, Obstacle>;

#[cfg(test)]
mod tests;
