//! What the declared kinds say of atoms and letters: domains, ranges and sizes.

use super::poly::{Letter, Monomial, Poly};
use super::{Algebra, Bounds, Call, Head, Matrix, ONE, Scalar, Square};
use crate::expr::{Dim, Domain, Rational, SymbolId};

impl Algebra<'_> {
    pub fn domain_of_head(&self, head: Head) -> Option<Domain> {
        match head {
            Head::Symbol(symbol) | Head::DiagonalEntry(symbol) | Head::Apply(symbol, 0) => {
                Some(self.arena.symbol(symbol).domain)
            }
            _ => None,
        }
    }

    pub fn domain(&self, letter: Letter) -> Option<Domain> {
        match &*self.letter_facts(letter).kind {
            Matrix::Call(call) => self.domain_of_head(call.head),
            _ => None,
        }
    }

    /// The symbol of which the scalar is the value or an entry.
    fn symbol_behind(&self, kind: &Scalar) -> Option<SymbolId> {
        let symbol = |call: &Call| match call.head {
            Head::Symbol(symbol) => Some(symbol),
            _ => None,
        };
        match kind {
            Scalar::Call(call) => symbol(call),
            Scalar::Chain(word) => {
                let mut others =
                    word.iter().filter(|&&l| !matches!(*self.matrix(l), Matrix::Unit(_)));
                match (&*self.matrix(*others.next()?), others.next()) {
                    (Matrix::Call(call), None) => symbol(call),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn declared_bounds(&mut self, kind: &Scalar) -> Option<Bounds> {
        match *kind {
            Scalar::Index(extent, _) => Some(Bounds { low: ONE, high: Some(extent), whole: true }),
            Scalar::Size(size) => {
                let low = self.dimension(self.arena.size(size).low);
                Some(Bounds { low: self.keep(low), high: None, whole: true })
            }
            _ => self.symbol_bounds.get(&self.symbol_behind(kind)?).copied(),
        }
    }

    /// A size that its range fixes is that number.
    pub fn dimension(&mut self, dim: Dim) -> Poly {
        let arena = self.arena;
        let mut value = Poly::zero();
        for (sizes, coefficient) in arena.polynomial(dim).terms() {
            let (mut coefficient, mut monomial) =
                (Rational::from(coefficient), Monomial::default());
            for &size in sizes {
                let range = arena.size(size);
                match arena.polynomial(range.low).as_constant() {
                    Some(fixed) if fixed > 1 && range.low == range.high => {
                        coefficient *= Rational::from(fixed);
                    }
                    _ => monomial = monomial.times(&Monomial::of(self.atom(Scalar::Size(size)))),
                }
            }
            value.add(Poly::term(coefficient, monomial, &[]));
        }
        value
    }

    pub fn square_of(&self, kind: &Scalar, bounds: Option<Bounds>) -> Square {
        let is_binary = |bounds: Bounds| {
            bounds.whole && self.poly(bounds.low).is_zero() && bounds.high == Some(ONE)
        };
        let is_orthogonal = |letter| self.domain(letter) == Some(Domain::Orthogonal);
        match kind {
            Scalar::Delta(_) => Square::Itself,
            Scalar::WholePower(base, _) if self.poly(*base).as_integer() == Some(-1) => Square::One,
            Scalar::Det(matrix)
                if self.poly(matrix.value).as_letter().is_some_and(is_orthogonal) =>
            {
                Square::One
            }
            _ if bounds.is_some_and(is_binary) => Square::Itself,
            _ => Square::Unknown,
        }
    }
}
