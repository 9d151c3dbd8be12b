//! The signs that a scalar may have: from the kinds, and from the sides being defined.

use super::matrices::Definiteness;
use super::poly::{Atom, Factored, Letter, Monomial, Poly, is_negative, is_odd};
use super::{Algebra, Attempt, Call, Head, Matrix, Scalar};
use crate::expr::{Domain, Function, Rational};

/// How many bounded atoms of a sum are tried at the ends of their ranges.
const MOST_BOUNDS_TRIED: usize = 4;

/// A set of possible signs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signs {
    negative: bool,
    zero: bool,
    positive: bool,
}

impl Signs {
    pub const ANY: Self = Self { negative: true, zero: true, positive: true };
    pub const ZERO: Self = Self { negative: false, zero: true, positive: false };
    pub const POSITIVE: Self = Self { negative: false, zero: false, positive: true };
    pub const NOT_NEGATIVE: Self = Self { negative: false, ..Self::ANY };
    pub const NOT_ZERO: Self = Self { zero: false, ..Self::ANY };

    pub fn of(value: &Rational) -> Self {
        let (negative, zero) = (is_negative(value), value.is_zero());
        Self { negative, zero, positive: !negative && !zero }
    }

    pub fn within(self, other: Self) -> bool {
        self.meet(other) == self
    }

    pub fn negated(self) -> Self {
        Self { negative: self.positive, positive: self.negative, ..self }
    }

    pub fn meet(self, other: Self) -> Self {
        Self {
            negative: self.negative && other.negative,
            zero: self.zero && other.zero,
            positive: self.positive && other.positive,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let (negative, positive) =
            (self.negative || other.negative, self.positive || other.positive);
        Self { negative, zero: (self.zero && other.zero) || (negative && positive), positive }
    }

    pub fn times(self, other: Self) -> Self {
        Self {
            negative: (self.negative && other.positive) || (self.positive && other.negative),
            zero: self.zero || other.zero,
            positive: (self.negative && other.negative) || (self.positive && other.positive),
        }
    }

    fn absolute(self) -> Self {
        Self { zero: self.zero, ..Self::POSITIVE }
    }

    pub fn power(self, exponent: &Rational) -> Self {
        let signs = if is_odd(exponent) { self } else { self.absolute() };
        Self { zero: signs.zero && !is_negative(exponent), ..signs }
    }
}

impl Algebra<'_> {
    pub fn monomial_signs(&self, monomial: &Monomial) -> Signs {
        let powers = monomial.powers().map(|(atom, e)| self.facts(atom).signs.power(e));
        powers.fold(Signs::POSITIVE, Signs::times)
    }

    pub fn factored_signs(&self, value: &Factored) -> Signs {
        Signs::of(&value.coefficient).times(self.monomial_signs(&value.monomial))
    }

    /// Of a scalar, term by term and by the ranges of its atoms.
    pub fn signs(&self, scalar: &Poly) -> Signs {
        self.signs_at_ends(scalar, MOST_BOUNDS_TRIED)
    }

    pub fn is_positive(&self, scalar: &Poly) -> bool {
        self.signs(scalar).within(Signs::POSITIVE)
    }

    pub fn is_at_most(&self, low: &Poly, high: &Poly) -> bool {
        self.signs(&high.minus(low)).within(Signs::NOT_NEGATIVE)
    }

    pub fn is_between(&self, value: &Poly, low: &Poly, high: &Poly) -> bool {
        self.is_at_most(low, value) && self.is_at_most(value, high)
    }

    /// Of a scalar, term by term and factor by factor.
    pub fn signs_by_factors(&mut self, scalar: &Poly) -> Attempt<Signs> {
        let factored = self.factor(scalar)?;
        Ok(self.signs(scalar).meet(self.factored_signs(&factored)))
    }

    /// Whether a scalar is known not to be zero, so that it may be divided by.
    pub fn is_unit(&mut self, scalar: &Poly) -> Attempt<bool> {
        Ok(self.signs(scalar).within(Signs::NOT_ZERO)
            || self.signs_by_factors(scalar)?.within(Signs::NOT_ZERO))
    }

    fn signs_at_ends(&self, scalar: &Poly, tries: usize) -> Signs {
        let terms = scalar.terms().map(|(c, m, _)| Signs::of(c).times(self.monomial_signs(m)));
        let termwise = terms.fold(Signs::ZERO, Signs::plus);
        if termwise != Signs::ANY || tries == 0 || scalar.len() > 2 * MOST_BOUNDS_TRIED {
            return termwise;
        }
        // The latest atom first, since its bounds may name earlier ones.
        let Some(atom) = scalar.atoms().filter(|&atom| self.facts(atom).bounds.is_some()).max()
        else {
            return termwise;
        };
        let (Some(bounds), Some((slope, rest))) = (self.facts(atom).bounds, scalar.linear_in(atom))
        else {
            return termwise;
        };
        let at = |end| {
            let mut value = rest.clone();
            self.poly(end).terms().for_each(|(c, m, _)| value.add(slope.shifted(c, m)));
            self.signs_at_ends(&value, tries - 1)
        };
        let low = at(bounds.low);
        match bounds.high.map(at) {
            None => low.plus(self.signs_at_ends(&slope, tries - 1).times(Signs::NOT_NEGATIVE)),
            Some(high) if bounds.whole => {
                let mean = low.plus(high);
                Signs { zero: mean.zero || low.zero || high.zero, ..mean }
            }
            Some(high) => low.plus(high),
        }
    }

    /// Whether the scalar is a whole number, whatever its atoms are.
    pub fn is_whole(&self, scalar: &Poly) -> bool {
        let is_whole = |(atom, exponent): (Atom, &Rational)| {
            exponent.is_int()
                && !is_negative(exponent)
                && self.facts(atom).bounds.is_some_and(|bounds| bounds.whole)
        };
        scalar.terms().all(|(c, monomial, _)| c.is_int() && monomial.powers().all(is_whole))
    }

    /// Learns from a value's being known to have one of these signs, which are not just negative.
    pub fn assume(&mut self, value: &Factored, signs: Signs) {
        if !signs.zero {
            value.monomial.atoms().for_each(|atom| self.narrow(atom, Signs::NOT_ZERO));
        }
        if signs.negative {
            return;
        }
        for (atom, _) in value.monomial.powers().filter(|(_, exponent)| is_odd(exponent)) {
            let others = value.monomial.split(|other| other != atom).0;
            let others = Signs::of(&value.coefficient).times(self.monomial_signs(&others));
            if !others.zero {
                self.narrow(atom, signs.times(others));
            }
        }
    }

    fn narrow(&mut self, atom: Atom, signs: Signs) {
        let known = &mut self.atoms[atom.0 as usize].signs;
        if known.within(signs) {
            return;
        }
        *known = known.meet(signs);
        self.has_learnt = true;
        match *self.scalar(atom) {
            Scalar::Abs(inner) if !signs.zero => self.narrow(inner, Signs::NOT_ZERO),
            Scalar::Det(matrix) if !signs.zero => {
                self.assume_invertible(&self.poly(matrix.value), matrix.shape.rows);
            }
            _ => {}
        }
    }

    /// Brings an atom's signs up to date with what is known of its parts.
    pub fn derive_signs(&mut self, atom: Atom) {
        let signs = self.signs_of_kind(&self.scalar(atom)).meet(self.signs_within(atom));
        let known = &mut self.atoms[atom.0 as usize].signs;
        *known = known.meet(signs);
    }

    fn signs_within(&self, atom: Atom) -> Signs {
        let Some(bounds) = self.facts(atom).bounds else { return Signs::ANY };
        let gap = if bounds.whole { Signs::NOT_NEGATIVE } else { Signs::POSITIVE };
        let below = |high| self.signs(&self.poly(high)).plus(gap.negated());
        self.signs(&self.poly(bounds.low)).plus(gap).meet(bounds.high.map_or(Signs::ANY, below))
    }

    fn signs_of_kind(&self, kind: &Scalar) -> Signs {
        match kind {
            Scalar::Pi | Scalar::Prime(_) | Scalar::Exp(_) => Signs::POSITIVE,
            Scalar::Ln(inner) if matches!(*self.scalar(*inner), Scalar::Pi | Scalar::Prime(_)) => {
                Signs::POSITIVE
            }
            Scalar::Size(_) | Scalar::Index(..) | Scalar::Ln(_) => Signs::ANY,
            Scalar::Call(call) => self.signs_of_call(call),
            Scalar::Chain(word) => self.signs_of_chain(word),
            Scalar::Trace(word) => self.word_definiteness(word).signs(),
            Scalar::Det(matrix) => self.signs_of_determinant(&self.poly(matrix.value)),
            Scalar::Sum(value) => self.signs(&self.poly(*value)),
            Scalar::Abs(inner) => self.facts(*inner).signs.absolute(),
            Scalar::WholePower(base, _) => match self.signs(&self.poly(*base)) {
                signs if signs.negative => Signs { zero: signs.zero, ..Signs::ANY },
                signs => signs.absolute(),
            },
            Scalar::Delta(_) => Signs::NOT_NEGATIVE,
        }
    }

    fn signs_of_call(&self, call: &Call) -> Signs {
        match (call.head, self.domain_of_head(call.head)) {
            (Head::Function(Function::Atan | Function::Erf | Function::Sign), _) => {
                self.signs(&self.poly(call.arguments[0].value))
            }
            (_, Some(Domain::Orthogonal)) => Signs::NOT_ZERO,
            (
                _,
                Some(
                    Domain::Positive
                    | Domain::Spd
                    | Domain::PositiveDiagonal
                    | Domain::Lower
                    | Domain::Simplex,
                ),
            ) => Signs::POSITIVE,
            _ => Signs::ANY,
        }
    }

    pub fn signs_of_determinant(&self, matrix: &Poly) -> Signs {
        let signs = self.definiteness(matrix).signs();
        let is_invertible = matrix.as_word().is_some_and(|word| self.is_invertible_word(word));
        if is_invertible { signs.meet(Signs::NOT_ZERO) } else { signs }
    }

    fn signs_of_chain(&self, word: &[Letter]) -> Signs {
        let (first, last, inner) = (word[0], word[word.len() - 1], &word[1..word.len() - 1]);
        if self.flipped(first) == last {
            let is_not_zero = matches!(*self.matrix(last), Matrix::Unit(_))
                || self.entry_signs(last).within(Signs::NOT_ZERO);
            let is_cholesky_diagonal = matches!(*self.matrix(last), Matrix::Unit(_))
                && matches!(inner, [only] if self.domain(*only) == Some(Domain::Lower));
            match self.word_definiteness(inner) {
                Definiteness::Definite if is_not_zero => return Signs::POSITIVE,
                Definiteness::Unknown if is_cholesky_diagonal => return Signs::POSITIVE,
                Definiteness::Unknown => {}
                _ => return Signs::NOT_NEGATIVE,
            }
        }
        let is_unit = |letter: &Letter| matches!(*self.matrix(*letter), Matrix::Unit(_));
        let entries = word.iter().filter(|letter| !is_unit(letter)).map(|&l| self.entry_signs(l));
        match entries.fold(Signs::POSITIVE, Signs::times) {
            signs if signs.negative && signs.positive => Signs::ANY,
            signs => signs,
        }
    }

    /// For a diagonal matrix, of the diagonal: that stands between dense letters in a chain.
    fn entry_signs(&self, letter: Letter) -> Signs {
        match &*self.matrix(letter) {
            Matrix::Ones => Signs::POSITIVE,
            Matrix::Diag(_, entry) => self.monomial_signs(entry),
            Matrix::Columns(_, column) => self.entry_signs(*column),
            _ if matches!(self.domain(letter), Some(Domain::Positive | Domain::Simplex)) => {
                Signs::POSITIVE
            }
            _ => Signs::ANY,
        }
    }
}
