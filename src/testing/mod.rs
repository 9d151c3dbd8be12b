//! Property tests for numerical Rust code: does it match the formula, or another implementation?
//!
//! A [`Model`] reads a step file's symbols, and draws [`Inputs`] of their kinds.
//!
//! ```
//! use derivcheck::testing::Model;
//!
//! let model = Model::parse(r#"
//!     [symbols]
//!     'A' = "spd(M)"
//!     'x' = "vector(M)"
//! "#)?;
//! model.check_formula(r"x^\top A^{-1} x", |at| {
//!     let x = at.vector("x");
//!     x.dot(&at.matrix("A").cholesky().unwrap().solve(&x))
//! })?;
//! # Ok::<(), derivcheck::testing::Error>(())
//! ```
//!
//! The functions of this module are proptest strategies for the same kinds, for tests of your own.

mod inputs;
mod model;
mod strategies;
#[cfg(test)]
mod tests;
mod trial;

use std::fmt;

pub use inputs::{Inputs, Output};
pub use model::Model;
pub use strategies::*;

/// Why a model could not be read, or a check did not pass.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `?` in a test read well.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The step file or the formula could not be read.
    Invalid(String),
    /// The two sides differ. The text gives the inputs and both values.
    Mismatch(String),
    /// Too few trials said anything, as when both sides are always NaN or always underflow.
    Inconclusive(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Invalid(text) | Self::Mismatch(text) | Self::Inconclusive(text)) = self;
        formatter.write_str(text)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
