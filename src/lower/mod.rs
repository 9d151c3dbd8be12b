//! A link's terms and a scope become a typed claim. Each family of notation is a module of
//! functions over the tree; what is not plain from a term is asked of `infer`.

mod algebra;
mod analysis;
mod builtin;
mod claim;
mod complex;
mod draft;
#[cfg(test)]
pub mod fixtures;
mod given;
mod names;
mod notations;
mod opaque;
mod operators;

mod probability;
mod reading;
mod stated;
#[cfg(test)]
mod tests;
mod variants;

pub use claim::{
    attempt_at_most, attempt_until, check_declared_kind, check_declared_size, check_function_kind,
    declared_symbols, read_expression, read_hypothesis, with_variants,
};

pub use given::extend_to_all_outcomes;
pub use reading::Reading;
pub use stated::Condition;
pub use variants::{Variant, Variants};
