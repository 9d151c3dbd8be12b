//! Built-in functions. Each is one row of [`rules::BUILTINS`]: what it takes, and how it is lowered.
//! Its spellings are in `term::words`.

pub mod bracketed;
pub mod rules;
pub mod shaped;
pub mod spectra;

use crate::expr::{Arena, Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Read};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::functions;
use crate::lower::draft::Draft;
use crate::lower::operators;
use crate::term::words;

pub struct Builtin {
    pub name: &'static str,
    /// Letters that name it where nothing declares them, and what a result then calls it.
    letters: &'static str,
    meaning: &'static str,
    /// The word for what `f^{-1}` means, if anything.
    inverse: &'static str,
    pub rule: Rule,
}

pub type OfValue = fn(&mut Arena, Id) -> Id;

/// What a function takes, and what it makes of that.
#[derive(Clone, Copy)]
pub enum Rule {
    /// One that the judges know, of a scalar or of each entry of a vector.
    Entrywise(Function),
    /// A formula in a scalar, or in each entry of a vector.
    Scalar(OfValue),
    /// Of a square matrix, with what a message calls the result.
    Square(&'static str, OfValue),
    /// It checks its argument's shape itself.
    Whole(fn(&Env, &mut Draft, Typed) -> Read),
    /// Of a list of values, or of a vector's entries.
    Extremum(Extreme),
    /// Of a list of blocks, a vector or a matrix.
    Diagonal,
    /// Its name is a function only before a bracket.
    Bracketed(bracketed::Signature),
}

impl Builtin {
    fn named(name: &str) -> Option<&'static Self> {
        rules::BUILTINS.iter().find(|row| !name.is_empty() && row.name == name)
    }

    fn lettered(letter: char) -> Option<&'static Self> {
        rules::BUILTINS.iter().find(|row| row.letters.contains(letter))
    }

    /// The function of this word that needs no bracket.
    pub fn prefix(word: &str) -> Option<&'static Self> {
        Self::named(words::prefix_function(word)?)
    }

    pub fn inverse_function(&self) -> Option<&'static Self> {
        Self::named(self.inverse)
    }

    pub fn apply(&self, env: &Env, out: &mut Draft, argument: Typed) -> Read {
        match self.rule {
            Rule::Entrywise(Function::Exp) => {
                operators::exponential(env, &mut out.infer, argument, false).unwrap_or_else(|| {
                    functions::entrywise(env, &mut out.infer, Function::Exp, argument)
                })
            }
            Rule::Entrywise(function) => {
                functions::entrywise(env, &mut out.infer, function, argument)
            }
            Rule::Scalar(lower) => {
                let value = functions::entrywise_argument(env, &mut out.infer, argument)?;
                Ok(of_each_entry(&mut out.infer.arena, value, lower))
            }
            Rule::Square(result, lower) => {
                let square = out.infer.as_square(
                    env,
                    argument,
                    &format!("only a square matrix has {result}"),
                )?;
                Ok(lower(&mut out.infer.arena, square))
            }
            Rule::Whole(lower) => lower(env, out, argument),
            Rule::Diagonal => shaped::diagonal(env, &mut out.infer, argument),
            Rule::Extremum(_) | Rule::Bracketed(_) => Err(env.unreadable(argument.span)),
        }
    }
}

/// Of a scalar, a column or a row.
fn of_each_entry(arena: &mut Arena, value: Id, lower: OfValue) -> Id {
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
    fn each_word_has_its_rule() {
        for (spellings, is_bracketed) in [(words::PREFIX, false), (words::BRACKETED, true)] {
            for row in spellings {
                let function = Builtin::named(row[0]).unwrap_or_else(|| panic!("{row:?}"));
                assert_eq!(matches!(function.rule, Rule::Bracketed(_)), is_bracketed, "{row:?}");
                assert_eq!(function.inverse_function().is_none(), function.inverse.is_empty());
            }
        }
    }
}
