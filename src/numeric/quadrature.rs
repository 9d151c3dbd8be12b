//! One-dimensional integrals.

use super::{Ball, Trouble};

/// The integral of `body`, with the estimate of its error in the radius. A missing limit is infinite.
pub fn integrate<B: Ball>(
    _from: Option<B>,
    _to: Option<B>,
    _body: &mut dyn FnMut(B) -> Result<B, Trouble>,
) -> Result<B, Trouble> {
    Err(Trouble::NoConvergence)
}
