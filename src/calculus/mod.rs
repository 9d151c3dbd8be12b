//! Derivatives, integrals, distributions and their moments, as rewrites of typed expressions.

mod derivative;
mod formula;
mod functions;

pub use functions::make_concrete;

/// A result, or the reason why derivcheck cannot compute it.
pub type Outcome<T> = Result<T, String>;
