//! A written link and a scope become a typed claim: names, kinds, shapes, and what a bar, a prime
//! or a bracket means here. The grammar heads `grammar/terms.rs`.

mod builtin;
mod calculus;
mod choices;
mod claim;
mod complex;
mod dialect;
#[cfg(test)]
pub mod fixtures;
mod grammar;
mod guessed;
mod identity;
mod link;
mod names;
mod notations;
mod operators;
mod reader;
mod resolved;
mod scope;
mod shapes;
mod sizes;
mod stated;
#[cfg(test)]
mod tests;
mod written;

pub use calculus::{
    Approach, is_derivative, is_moment, is_moment_of_a_name, is_remainder, is_worked_series,
};
pub use claim::{attempt_at_most, canonical_name, declared_symbols, read_expression, resolve};
pub use complex::unit::{LetterUse, UNIT_LETTERS};
pub use dialect::{Dialect, Dimensions, Fourier, Usage, Usages};
pub use grammar::constant::{implied_variables, is_constant_word};
pub use grammar::normal::is_normal;
pub use grammar::numerals::PERCENT;
pub use guessed::{
    ANY_INDEX, Class, Guess, Guesser, Nature, holds_arguments, is_index_letter, marked_label_length,
};
pub use link::*;
pub use names::conventions::{is_expectation, is_operator, is_reserved};
pub use names::entry::{Binding, Definition, Entry, Undo};
pub use operators::fields::starts_curl;
pub use resolved::Role;
pub use scope::Scope;
pub use written::name::{Head, Name, Stem};
pub use written::rows;

use builtin::is_unsupported_operator;
