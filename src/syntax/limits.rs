//! How large a formula may be.

use super::{Span, SyntaxError};

/// The longest formula, in bytes.
pub const MAX_LENGTH: usize = 50_000;
/// How deeply brackets, braces and scripts may nest.
pub const MAX_NESTING: usize = 64;

pub fn too_deep(span: Span) -> SyntaxError {
    let message = format!("the formula is past the nesting limit of {MAX_NESTING} levels");
    SyntaxError::past_limit(message, span)
}
