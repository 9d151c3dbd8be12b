//! Products of powers of scalars.

use std::cmp::Ordering;

use super::poly::Atom;
use crate::expr::Rational;

/// Atoms in descending order, each with an exponent that is not zero.
///
/// An exponent is negative only on an atom that is not zero, and fractional only on one that is
/// not negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Monomial(Vec<(Atom, Rational)>);

impl Monomial {
    pub fn power_of(atom: Atom, exponent: Rational) -> Self {
        Self(if exponent.is_zero() { Vec::new() } else { vec![(atom, exponent)] })
    }

    pub fn of(atom: Atom) -> Self {
        Self::power_of(atom, Rational::ONE)
    }

    pub fn is_one(&self) -> bool {
        self.0.is_empty()
    }

    pub fn powers(&self) -> impl Iterator<Item = (Atom, &Rational)> {
        self.0.iter().map(|(atom, exponent)| (*atom, exponent))
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().map(|(atom, _)| *atom)
    }

    pub fn as_atom(&self) -> Option<Atom> {
        match self.0.as_slice() {
            [(atom, exponent)] if exponent.is_one() => Some(*atom),
            _ => None,
        }
    }

    pub fn exponent(&self, atom: Atom) -> Rational {
        self.powers().find(|(a, _)| *a == atom).map_or(Rational::ZERO, |(_, e)| e.clone())
    }

    /// Each atom of either, in descending order, with its two exponents.
    fn zip<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (Atom, &'a Rational, &'a Rational)> {
        static ZERO: Rational = Rational::ZERO;
        let (mut left, mut right) = (self.0.iter().peekable(), other.0.iter().peekable());
        std::iter::from_fn(move || {
            let atom = left.peek().map(|p| p.0).max(right.peek().map(|p| p.0))?;
            let a = left.next_if(|p| p.0 == atom).map_or(&ZERO, |p| &p.1);
            let b = right.next_if(|p| p.0 == atom).map_or(&ZERO, |p| &p.1);
            Some((atom, a, b))
        })
    }

    fn combine(&self, other: &Self, how: impl Fn(&Rational, &Rational) -> Rational) -> Self {
        let powers = self.zip(other).map(|(atom, a, b)| (atom, how(a, b)));
        Self(powers.filter(|(_, exponent)| !exponent.is_zero()).collect())
    }

    pub fn times(&self, other: &Self) -> Self {
        if self.is_one() || other.is_one() {
            return if self.is_one() { other.clone() } else { self.clone() };
        }
        self.combine(other, |a, b| match () {
            _ if a.is_zero() => b.clone(),
            _ if b.is_zero() => a.clone(),
            _ => a + b,
        })
    }

    pub fn over(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a - b)
    }

    /// The lesser exponent of each atom.
    pub fn meet(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a.min(b).clone())
    }

    /// The monomial with each exponent replaced.
    pub fn map(&self, exponent: impl Fn(Atom, &Rational) -> Rational) -> Self {
        let powers = self.powers().map(|(atom, old)| (atom, exponent(atom, old)));
        Self(powers.filter(|(_, exponent)| !exponent.is_zero()).collect())
    }

    pub fn inverse(&self) -> Self {
        self.map(|_, exponent| -exponent)
    }

    pub fn is_multiple_of(&self, other: &Self) -> bool {
        other.powers().all(|(atom, exponent)| self.exponent(atom) >= *exponent)
    }

    /// The atoms that pass the test, and the others.
    pub fn split(&self, test: impl Fn(Atom) -> bool) -> (Self, Self) {
        let (passed, others) = self.0.iter().cloned().partition(|(atom, _)| test(*atom));
        (Self(passed), Self(others))
    }
}

/// Lexicographic in the exponents, so that multiplication keeps the order, as division needs.
impl Ord for Monomial {
    fn cmp(&self, other: &Self) -> Ordering {
        self.zip(other).find(|(_, a, b)| a != b).map_or(Ordering::Equal, |(_, a, b)| a.cmp(b))
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A scalar as a product, in which powers of sums stay unexpanded.
#[derive(Clone, Debug)]
pub struct Factored {
    pub coefficient: Rational,
    pub monomial: Monomial,
}

impl Factored {
    pub fn new(coefficient: Rational, monomial: Monomial) -> Self {
        Self { coefficient, monomial }
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::new(&self.coefficient * &other.coefficient, self.monomial.times(&other.monomial))
    }

    pub fn inverse(&self) -> Option<Self> {
        (!self.coefficient.is_zero())
            .then(|| Self::new(Rational::ONE / &self.coefficient, self.monomial.inverse()))
    }
}
