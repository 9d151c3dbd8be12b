//! Built-in functions. Each is one row of [`table::BUILTINS`]: its spellings, what it takes, and
//! how it is lowered. `grammar/functions.rs` decides how far one reaches.

pub mod bracketed;
pub mod matrices;
pub mod spectra;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::grammar::extremes::Extreme;
use super::reader::{Read, Reader};
use super::shapes::Typed;
use crate::expr::{Arena, Function, Id};

pub struct Builtin {
    /// In small letters.
    words: &'static [&'static str],
    /// Letters that name it where nothing declares them, and what a result then calls it.
    letters: &'static str,
    meaning: &'static str,
    /// The word for what `f^{-1}` means, if anything.
    inverse: &'static str,
    pub rule: Rule,
}

pub type Lowering = fn(&mut Arena, Id) -> Id;

/// What a function takes, and what it makes of that.
#[derive(Clone, Copy)]
pub enum Rule {
    /// One that the judges know, of a scalar or of each entry of a vector.
    Entrywise(Function),
    /// A formula in a scalar, or in each entry of a vector.
    Scalar(Lowering),
    /// Of a square matrix, with what a message calls the result.
    Square(&'static str, Lowering),
    /// It checks its argument's shape itself.
    Whole(fn(&mut Reader, Typed) -> Read),
    /// Of a list of values, or of a vector's entries.
    Extremum(Extreme),
    /// Of a list of blocks, a vector or a matrix.
    Diagonal,
    /// Its name is a function only before a bracket.
    Bracketed(bracketed::Signature),
    /// It binds a variable or is no function of numbers, so no guess can stand for it.
    Unread,
}

impl Builtin {
    /// In any case.
    fn worded(word: &str) -> Option<&'static Self> {
        static BY_WORD: LazyLock<FxHashMap<&str, &Builtin>> = LazyLock::new(|| {
            let rows = table::BUILTINS.iter();
            rows.flat_map(|row| row.words.iter().map(move |&word| (word, row))).collect()
        });
        BY_WORD.get(word.to_ascii_lowercase().as_str()).copied()
    }

    fn lettered(letter: char) -> Option<&'static Self> {
        table::BUILTINS.iter().find(|row| row.letters.contains(letter))
    }

    /// The function of this name that needs no bracket.
    pub fn prefix(word: &str) -> Option<&'static Self> {
        // Capitals side by side are matrices: `TR` is a product, and `Exp` a distribution.
        let is_name =
            word != "Exp" && (word == "ReLU" || !word.chars().skip(1).any(char::is_uppercase));
        Self::worded(word)
            .filter(|row| is_name && !matches!(row.rule, Rule::Bracketed(_) | Rule::Unread))
    }

    pub fn inverse_function(&self) -> Option<&'static Self> {
        Self::worded(self.inverse)
    }

    /// Whether this is the function whose first spelling is one of these.
    pub fn is_one_of(&self, words: &[&str]) -> bool {
        self.words.first().is_some_and(|word| words.contains(word))
    }

    pub fn apply(&self, reader: &mut Reader, argument: Typed) -> Read {
        match self.rule {
            Rule::Entrywise(Function::Exp) => {
                super::operators::exponential(reader, argument, false)
                    .unwrap_or_else(|| reader.entrywise(Function::Exp, argument))
            }
            Rule::Entrywise(function) => reader.entrywise(function, argument),
            Rule::Scalar(lower) => {
                let value = reader.entrywise_argument(argument)?;
                Ok(of_each_entry(&mut reader.arena, value, lower))
            }
            Rule::Square(result, lower) => {
                let need = format!("only a square matrix has {result}");
                let square = reader.as_square(argument, &need)?;
                Ok(lower(&mut reader.arena, square))
            }
            Rule::Whole(lower) => lower(reader, argument),
            Rule::Diagonal => matrices::diagonal(reader, argument),
            Rule::Extremum(_) | Rule::Bracketed(_) | Rule::Unread => {
                Err(reader.unreadable(argument.span))
            }
        }
    }
}

pub fn is_function_name(word: &str) -> bool {
    Builtin::prefix(word).is_some()
}

pub fn is_bracketed_function(word: &str) -> bool {
    Builtin::worded(word).is_some_and(|row| matches!(row.rule, Rule::Bracketed(_)))
}

pub fn is_unsupported_operator(word: &str) -> bool {
    Builtin::worded(word)
        .is_some_and(|row| matches!(row.rule, Rule::Unread) && row.words.contains(&word))
}

/// Of a scalar, a column or a row.
fn of_each_entry(arena: &mut Arena, value: Id, lower: Lowering) -> Id {
    if arena.is_scalar(value) {
        return lower(arena, value);
    }
    let (column, var) = (arena.vec(value), arena.fresh_var());
    let index = arena.var(var);
    let entry = arena.component(column, index);
    let entry = lower(arena, entry);
    let mapped = arena.column_of(var, arena.shape(column).rows, entry);
    if column == value { mapped } else { arena.transpose(mapped) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_finds_its_own_row() {
        for row in table::BUILTINS {
            let is_own = |found: Option<&Builtin>| found.is_some_and(|it| std::ptr::eq(it, row));
            assert!(row.words.iter().all(|word| is_own(Builtin::worded(word))), "{:?}", row.words);
            assert!(row.letters.chars().all(|letter| is_own(Builtin::lettered(letter))));
            assert_eq!(row.inverse_function().is_none(), row.inverse.is_empty());
        }
    }
}
