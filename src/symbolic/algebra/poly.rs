//! The normal form: a sum of rational coefficient × commuting atoms × a word of matrices.
//!
//! The arithmetic here is formal. What atoms and letters mean is the [`Algebra`](super::Algebra)'s.

use smallvec::SmallVec;

pub use super::monomial::{Factored, Monomial};
use crate::expr::Rational;

/// An interned [`Scalar`](super::Scalar).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub u32);

/// An interned [`Matrix`](super::Matrix) that is not 1×1, or its transpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letter {
    pub id: u32,
    pub transposed: bool,
}

/// A product of letters, no part of which is 1×1. The empty word is the identity, or one.
pub type Word = SmallVec<[Letter; 4]>;

/// A scalar if all its words are empty. It does not know its shape.
///
/// The terms are sorted, and none is zero. Most sums are so short that a tree would cost more.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poly(Vec<((Word, Monomial), Rational)>);

impl Poly {
    pub fn zero() -> Self {
        Self::default()
    }

    pub fn one() -> Self {
        Self::constant(Rational::ONE)
    }

    pub fn integer(value: i64) -> Self {
        Self::constant(value.into())
    }

    pub fn constant(value: Rational) -> Self {
        Self::term(value, Monomial::default(), &[])
    }

    pub fn atom(atom: Atom) -> Self {
        Self::monomial(Monomial::of(atom))
    }

    pub fn monomial(monomial: Monomial) -> Self {
        Self::term(Rational::ONE, monomial, &[])
    }

    pub fn word(word: &[Letter]) -> Self {
        Self::term(Rational::ONE, Monomial::default(), word)
    }

    pub fn term(coefficient: Rational, monomial: Monomial, word: &[Letter]) -> Self {
        match coefficient.is_zero() {
            true => Self::zero(),
            false => Self(vec![((Word::from_slice(word), monomial), coefficient)]),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_one(&self) -> bool {
        self.as_constant().is_some_and(|value| value.is_one())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// In ascending order of word, then of monomial.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Rational, &Monomial, &Word)> {
        self.0.iter().map(|((word, monomial), coefficient)| (coefficient, monomial, word))
    }

    pub fn as_term(&self) -> Option<(&Rational, &Monomial, &Word)> {
        self.terms().next().filter(|_| self.len() == 1)
    }

    pub fn as_constant(&self) -> Option<Rational> {
        match self.as_term() {
            Some((value, monomial, word)) if monomial.is_one() && word.is_empty() => {
                Some(value.clone())
            }
            _ => self.is_zero().then_some(Rational::ZERO),
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        as_integer(&self.as_constant()?)
    }

    pub fn as_atom(&self) -> Option<Atom> {
        let (coefficient, monomial, word) = self.as_term()?;
        monomial.as_atom().filter(|_| coefficient.is_one() && word.is_empty())
    }

    pub fn as_word(&self) -> Option<&Word> {
        let (coefficient, monomial, word) = self.as_term()?;
        (coefficient.is_one() && monomial.is_one()).then_some(word)
    }

    pub fn as_letter(&self) -> Option<Letter> {
        self.as_word().filter(|word| word.len() == 1).map(|word| word[0])
    }

    /// With repeats, as are [`Self::words`] and [`Self::letters`].
    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms().flat_map(|(_, monomial, _)| monomial.atoms())
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.terms().map(|(_, _, word)| word)
    }

    pub fn letters(&self) -> impl Iterator<Item = Letter> {
        self.words().flatten().copied()
    }

    /// Each word with the scalar that multiplies it.
    pub fn by_word(&self) -> Vec<(Word, Self)> {
        let mut groups: Vec<(Word, Self)> = Vec::new();
        for (coefficient, monomial, word) in self.terms() {
            let term = Self::term(coefficient.clone(), monomial.clone(), &[]);
            match groups.last_mut() {
                Some((last, scalar)) if last == word => scalar.add(term),
                _ => groups.push((word.clone(), term)),
            }
        }
        groups
    }

    /// The scalar that multiplies a word.
    pub fn coefficient_of(&self, word: &[Letter]) -> Self {
        self.split(|_, w| w == word).0.with_word(&[])
    }

    /// The same scalars, all on one word.
    pub fn with_word(&self, word: &[Letter]) -> Self {
        let mut poly = Self::zero();
        for (coefficient, monomial, _) in self.terms() {
            poly.add_term(coefficient.clone(), monomial.clone(), Word::from_slice(word));
        }
        poly
    }

    /// The terms that pass the test, and the others.
    pub fn split(&self, test: impl Fn(&Monomial, &[Letter]) -> bool) -> (Self, Self) {
        let (passed, others) = self.0.iter().cloned().partition(|((w, m), _)| test(m, w));
        (Self(passed), Self(others))
    }

    /// Slope and rest, if the atom has no exponent but one.
    pub fn linear_in(&self, atom: Atom) -> Option<(Self, Self)> {
        let (with, rest) = self.split(|monomial, _| monomial.atoms().any(|a| a == atom));
        let slope = with.shifted(&Rational::ONE, &Monomial::of(atom).inverse());
        let is_linear = !slope.is_zero() && slope.atoms().all(|a| a != atom);
        is_linear.then_some((slope, rest))
    }

    /// The greatest monomial that divides every term.
    pub fn content(&self) -> Monomial {
        let mut monomials = self.terms().map(|(_, monomial, _)| monomial);
        let first = monomials.next().cloned().unwrap_or_default();
        monomials.fold(first, |common, monomial| common.meet(monomial))
    }

    pub fn leads_negative(&self) -> bool {
        self.terms().next_back().is_some_and(|(coefficient, ..)| is_negative(coefficient))
    }

    pub fn add_term(&mut self, coefficient: Rational, monomial: Monomial, word: Word) {
        if coefficient.is_zero() {
            return;
        }
        let key = (word, monomial);
        match self.0.binary_search_by(|(known, _)| known.cmp(&key)) {
            Err(at) => self.0.insert(at, (key, coefficient)),
            Ok(at) => {
                self.0[at].1 += coefficient;
                if self.0[at].1.is_zero() {
                    self.0.remove(at);
                }
            }
        }
    }

    pub fn add(&mut self, mut other: Self) {
        if self.len() < other.len() {
            std::mem::swap(self, &mut other);
        }
        for ((word, monomial), coefficient) in other.0 {
            self.add_term(coefficient, monomial, word);
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add(other.clone());
        sum
    }

    pub fn minus(&self, other: &Self) -> Self {
        let mut difference = self.clone();
        difference.add(other.negated());
        difference
    }

    pub fn negated(&self) -> Self {
        let mut negated = self.clone();
        negated.0.iter_mut().for_each(|(_, coefficient)| *coefficient = -&*coefficient);
        negated
    }

    pub fn scaled(&self, factor: &Rational) -> Self {
        self.shifted(factor, &Monomial::default())
    }

    /// The formal product with a scalar term.
    pub fn shifted(&self, factor: &Rational, shift: &Monomial) -> Self {
        let mut poly = Self::zero();
        for (coefficient, monomial, word) in self.terms() {
            poly.add_term(coefficient * factor, monomial.times(shift), word.clone());
        }
        poly
    }
}

pub fn as_integer(value: &Rational) -> Option<i64> {
    i64::try_from(value.numerator()).ok().filter(|_| value.is_int())
}

pub fn is_negative(value: &Rational) -> bool {
    value.sign() == dashu_base::Sign::Negative
}

pub fn is_odd(value: &Rational) -> bool {
    value.is_int() && !(value * half()).is_int()
}

pub fn floor(value: &Rational) -> Rational {
    value.floor().into()
}

pub fn half() -> Rational {
    Rational::from_parts(1.into(), 2u8.into())
}

pub fn bits(value: &Rational) -> usize {
    use dashu_base::BitTest;
    value.numerator().bit_len() + value.denominator().bit_len()
}
