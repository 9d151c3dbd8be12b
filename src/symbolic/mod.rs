//! Normal forms, and the bounded search for a proof.

use crate::expr::{Arena, Claim};

#[derive(Clone, Debug, Default)]
pub struct Proof {
    /// The laws used, a readable line each.
    pub laws: Vec<String>,
    /// What was taken to be invertible or positive because the sides are defined.
    pub conditions: Vec<String>,
}

pub fn prove(_arena: &Arena, _claim: &Claim) -> Option<Proof> {
    None
}

/// Left minus right, simplified, if that is short.
pub fn difference(_arena: &Arena, _claim: &Claim) -> Option<String> {
    None
}
