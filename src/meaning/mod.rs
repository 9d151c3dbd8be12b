//! A written link and a scope become a typed claim: names, kinds, shapes, and what a bar, a prime
//! or a bracket means here. The grammar heads `terms.rs`.

mod brackets;
mod calculus;
mod choices;
mod claim;
mod constant;
mod conventions;
mod declare;
mod ellipsis;
mod entry;
mod extremes;
mod factor;
mod functions;
mod guessed;
mod index;
mod link;
mod matrices;
mod name;
mod premise;
mod reader;
mod respelling;
pub mod rows;
mod scope;
mod scripts;
mod series;
mod shapes;
mod sizes;
mod symbols;
mod terms;

pub use claim::{Attempt, attempt, canonical_name, declared_symbols, read, read_expression};
pub use constant::{implied_variables, is_constant_word};
pub use conventions::{is_expectation, is_operator, is_reserved};
pub use entry::{Binding, Definition, Entry, Undo};
pub use functions::is_normal;
pub use guessed::{
    ANY_INDEX, Class, Guess, Guesser, holds_arguments, is_index_letter, marked_label_length,
};
pub use link::*;
pub use name::{Head, Name, Stem};
pub use scope::Scope;

/// Operators that bind a variable or are no functions of numbers, so that no guess can stand for them.
fn is_unsupported_operator(word: &str) -> bool {
    matches!(
        word,
        "lim"
            | "liminf"
            | "limsup"
            | "sup"
            | "inf"
            | "arg"
            | "argmax"
            | "argmin"
            | "arg max"
            | "arg min"
            | "mod"
            | "span"
            | "ker"
            | "dim"
            | "rank"
    )
}
