//! What a document can say of an undeclared name.

use crate::infer::Dialect;
use crate::source::Values;
use crate::term::{Name, Stem};

/// Stands for each index in the name of a guessed family.
pub const ANY_INDEX: &str = "n";

/// What a document knows about its undeclared names.
pub trait Guesser: std::fmt::Debug + Send + Sync {
    /// A family is asked for with [`ANY_INDEX`] for each of its indices.
    fn guess(&self, name: &Name) -> Guess;
    /// Whether a bracket after the name holds its arguments.
    fn is_function(&self, name: &Name) -> bool;
    /// Whether a prime on this name is a transpose, and no label.
    fn prime_transposes(&self, name: &Name) -> bool;
    /// Whether a lone `t` in a superscript is a transpose, and no power.
    fn t_transposes(&self) -> bool;
    fn nature(&self, name: &Name) -> Option<Nature>;
    /// The letters that the text says it is a function of.
    fn variables(&self, name: &Name) -> Vec<Stem>;
    fn dialect(&self) -> Dialect;
}

/// What the text calls a name, where that is more than a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// It commutes only with those that have the same number here, if it has one.
    Operator(Option<usize>),
    Random,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guess {
    pub class: Class,
    pub values: Values,
    /// The sizes of its rows and columns, where the text names them.
    pub sizes: [Option<Name>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Scalar,
    Size,
    Vector,
    Row,
    Matrix,
    Identity,
}
