//! What atoms and letters stand for, and what can be known of them.

use super::matrices::Definiteness;
use super::poly::{Atom, Letter, Monomial, Word};
use super::signs::Signs;
use crate::expr::{Function, Id, Rational, SizeId, SymbolId};
use smallvec::SmallVec;
use std::rc::Rc;

/// An interned [`Poly`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kept(pub(super) u32);

/// A number of rows, columns or terms: whole, at least one, and free of bound indices.
pub type Extent = Kept;

pub const ONE: Extent = Kept(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub rows: Extent,
    pub cols: Extent,
}

impl Shape {
    pub const SCALAR: Self = Self::new(ONE, ONE);

    pub const fn new(rows: Extent, cols: Extent) -> Self {
        Self { rows, cols }
    }

    pub const fn transposed(self) -> Self {
        Self::new(self.cols, self.rows)
    }
}

/// A value with its shape, which an identity or a zero does not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operand {
    pub value: Kept,
    pub shape: Shape,
}

/// Something of which only this is known: equal arguments give equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub head: Head,
    pub arguments: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// Of a family's indices, if any.
    Symbol(SymbolId),
    /// The entry of a diagonal symbol: of a family's indices, then the position.
    DiagonalEntry(SymbolId),
    /// An arbitrary function's derivative of this order: of the arguments, then the directions.
    Apply(SymbolId, usize),
    Function(Function),
    /// Of a base and an exponent, which for a matrix is whole and not negative.
    Power,
    /// A node that is kept whole, as a function of its free variables.
    Node(Id),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Pi,
    /// A whole number with no small factor but itself, for the sake of its roots and logarithm.
    Prime(Rational),
    Size(SizeId),
    /// Runs from one to the extent. A binder takes the lowest level that its body leaves free.
    Index(Extent, u32),
    Call(Call),
    /// A word from a row to a column.
    Chain(Word),
    Trace(Word),
    Det(Operand),
    /// A sum as one factor: monic, without a common monomial, and with an exponent below one.
    Sum(Kept),
    Abs(Atom),
    /// The logarithm of the absolute value.
    Ln(Atom),
    Exp(Monomial),
    /// An atom of unknown sign, or minus one, to a whole exponent.
    WholePower(Kept, Kept),
    /// One where the argument is zero, and zero elsewhere.
    Delta(Kept),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Matrix {
    Call(Call),
    /// A column of ones.
    Ones,
    /// The unit column at a position.
    Unit(Kept),
    /// The columns of the identity that belong to one of these parts.
    Block(Vec<Extent>, usize),
    /// The diagonal matrix of the monomial's values as the index runs.
    Diag(Atom, Monomial),
    /// The column's values side by side.
    Columns(Atom, Letter),
    /// A sum over the index that is no product of matrices.
    Series(Atom, Kept),
    Inverse(Kept),
    /// The positive definite root of this degree.
    Root(Kept, u32),
    /// Of two words.
    Kronecker(Operand, Operand),
    Vec(Operand),
}

/// What a value depends on.
#[derive(Clone, Debug, Default)]
pub struct Support {
    /// Free indices, and whole-numbered symbols, which serve as indices too.
    pub indices: SmallVec<[Atom; 4]>,
    /// On a `wrt` symbol.
    pub varies: bool,
}

impl Support {
    pub fn join(mut self, other: &Self) -> Self {
        self.varies |= other.varies;
        for index in &other.indices {
            if !self.indices.contains(index) {
                self.indices.push(*index);
            }
        }
        self
    }

    pub fn without(mut self, index: Atom) -> Self {
        self.indices.retain(|other| *other != index);
        self
    }
}

/// Where an atom lies.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Kept,
    pub high: Option<Kept>,
    /// Whole with both ends included, or else strictly between them.
    pub whole: bool,
}

pub struct AtomFacts {
    pub kind: Rc<Scalar>,
    pub support: Support,
    pub signs: Signs,
    pub bounds: Option<Bounds>,
    pub square: Square,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Square {
    Unknown,
    One,
    Itself,
}

pub struct LetterFacts {
    pub kind: Rc<Matrix>,
    pub shape: Shape,
    pub support: Support,
    pub symmetric: bool,
    pub invertible: bool,
    pub definiteness: Definiteness,
    pub inverse: Option<Letter>,
}
