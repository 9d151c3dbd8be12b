//! Exponentials, logarithms and powers of a scalar.
//!
//! A logarithm is kept as `ln |x|`, which it equals wherever it is defined, and which splits over
//! every product. An exponential is a product over the terms of its exponent.

use std::collections::BTreeMap;

use super::poly::{Atom, Factored, Monomial, Poly, as_integer, is_negative, is_odd};
use super::product::whole_power;
use super::signs::Signs;
use super::{Algebra, Attempt, Head, Matrix, Scalar, Shape, Square, Stuck};
use crate::expr::{Function, Rational};
use crate::symbolic::proof::Law;

/// Numbers are searched for prime factors up to this.
const LARGEST_TRIAL_DIVISOR: u64 = 256;

impl Algebra<'_> {
    /// The caller knows that it is defined.
    pub fn function(&mut self, function: Function, argument: &Poly) -> Attempt<Poly> {
        match function {
            Function::Exp => self.exp(argument),
            Function::Ln => {
                let factored = self.factor(argument)?;
                self.logarithm(&factored)
            }
            Function::Abs => {
                let factored = self.factor(argument)?;
                let absolute = self.absolute_power(&factored, &Rational::ONE)?;
                self.expand(&absolute)
            }
            Function::Sin => Ok(self.sine_and_cosine(argument)?.0),
            Function::Cos => Ok(self.sine_and_cosine(argument)?.1),
            Function::Sign | Function::Atan | Function::Erf => {
                self.odd_function(function, argument)
            }
            Function::LnGamma | Function::Polygamma(_) => self.gamma_function(function, argument),
        }
    }

    pub fn exp(&mut self, exponent: &Poly) -> Attempt<Poly> {
        self.cite(Law::Powers);
        let mut product = Monomial::default();
        for (coefficient, monomial, _) in self.simplify_by_logarithms(exponent)?.terms() {
            let base = match monomial.as_atom().map(|atom| self.scalar(atom)).as_deref() {
                Some(Scalar::Ln(inner)) => self.absolute(*inner),
                _ => self.atom(Scalar::Exp(monomial.clone())),
            };
            product = product.times(&Monomial::power_of(base, coefficient.clone()));
        }
        self.expand(&Factored::new(Rational::ONE, product))
    }

    /// In lowest terms, with the multiples of each logarithm apart: over one denominator with the
    /// rest, `ln x` could not become the factor `x`.
    fn simplify_by_logarithms(&mut self, exponent: &Poly) -> Attempt<Poly> {
        let mut groups = BTreeMap::<Monomial, Poly>::new();
        for (coefficient, monomial, _) in exponent.terms() {
            let logarithms = monomial.split(|atom| matches!(*self.scalar(atom), Scalar::Ln(_))).0;
            groups.entry(logarithms).or_default().add(Poly::term(
                coefficient.clone(),
                monomial.clone(),
                &[],
            ));
        }
        let mut sum = Poly::zero();
        for group in groups.values() {
            sum.add(self.simplify(group)?);
        }
        Ok(sum)
    }

    fn absolute(&mut self, atom: Atom) -> Atom {
        match self.facts(atom).signs.within(Signs::NOT_NEGATIVE) {
            true => atom,
            false => self.atom(Scalar::Abs(atom)),
        }
    }

    /// The absolute value of a number that is not zero.
    fn primes(&mut self, value: &Rational) -> Monomial {
        let mut product = Monomial::default();
        let parts = [
            (dashu_base::UnsignedAbs::unsigned_abs(value.numerator()), 1),
            (value.denominator().clone(), -1),
        ];
        for (mut rest, exponent) in parts {
            let mut take = |prime: Rational| {
                let power = Monomial::power_of(self.atom(Scalar::Prime(prime)), exponent.into());
                product = product.times(&power);
            };
            for divisor in 2..=LARGEST_TRIAL_DIVISOR {
                if rest.is_one() {
                    break;
                }
                while &rest % divisor == 0 {
                    rest /= divisor;
                    take(divisor.into());
                }
            }
            if !rest.is_one() {
                take(rest.into());
            }
        }
        product
    }

    /// The logarithm of the absolute value of what the caller knows is not zero.
    pub fn logarithm(&mut self, value: &Factored) -> Attempt<Poly> {
        if value.coefficient.is_zero() {
            return Err(Stuck);
        }
        self.cite(Law::Logarithms);
        let mut sum = Poly::zero();
        for (atom, exponent) in self.primes(&value.coefficient).times(&value.monomial).powers() {
            sum.add(self.nested(|this| this.logarithm_of_atom(atom))?.scaled(exponent));
        }
        Ok(sum)
    }

    pub fn logarithm_of_atom(&mut self, atom: Atom) -> Attempt<Poly> {
        match &*self.scalar(atom) {
            _ if self.facts(atom).square != Square::Unknown => Ok(Poly::zero()),
            Scalar::Exp(exponent) => Ok(Poly::monomial(exponent.clone())),
            Scalar::Abs(inner) => self.logarithm_of_atom(*inner),
            Scalar::WholePower(base, exponent)
                if self.is_unit(&self.poly(*base))?
                    || self.signs(&self.poly(*exponent)).within(Signs::NOT_ZERO) =>
            {
                let logarithm = self.function(Function::Ln, &self.poly(*base))?;
                self.mul(&logarithm, &self.poly(*exponent))
            }
            Scalar::Det(matrix)
                if let Some(letter) = self.poly(matrix.value).as_letter()
                    && let Matrix::Diag(index, entry) = &*self.matrix(letter) =>
            {
                let logarithm = self.logarithm(&Factored::new(Rational::ONE, entry.clone()))?;
                self.sum(*index, &logarithm)
            }
            _ => Ok(Poly::atom(self.atom(Scalar::Ln(atom)))),
        }
    }

    pub fn absolute_power(&mut self, base: &Factored, exponent: &Rational) -> Attempt<Factored> {
        if base.coefficient.is_zero() {
            return if is_negative(exponent) { Err(Stuck) } else { Ok(base.clone()) };
        }
        let mut product = Monomial::default();
        for (atom, power) in self.primes(&base.coefficient).times(&base.monomial).powers() {
            if self.facts(atom).square != Square::One {
                product = product.times(&Monomial::power_of(self.absolute(atom), power * exponent));
            }
        }
        Ok(Factored::new(Rational::ONE, product))
    }

    /// The caller knows that it is defined, so that a base under a root is not negative.
    pub fn factored_power(&mut self, base: &Factored, exponent: &Rational) -> Attempt<Factored> {
        if !exponent.is_int() {
            self.cite(Law::Powers);
            return self.absolute_power(base, exponent);
        }
        let coefficient = whole_power(&base.coefficient, as_integer(exponent).ok_or(Stuck)?)?;
        Ok(Factored::new(coefficient, base.monomial.map(|_, power| power * exponent)))
    }

    pub fn rational_power(&mut self, base: &Poly, exponent: &Rational) -> Attempt<Poly> {
        match as_integer(exponent) {
            Some(times @ 0..) if times == 1 || base.len() > 1 => self.natural_power(base, times),
            _ => {
                let base = self.factor(base)?;
                let power = self.factored_power(&base, exponent)?;
                self.expand(&power)
            }
        }
    }

    pub fn power(&mut self, base: &Poly, exponent: &Poly) -> Attempt<Poly> {
        if let Some(exponent) = exponent.as_constant() {
            return self.rational_power(base, &exponent);
        }
        let base = self.factor(base)?;
        self.symbolic_power(&base, exponent)
    }

    pub fn symbolic_power(&mut self, base: &Factored, exponent: &Poly) -> Attempt<Poly> {
        if self.factored_signs(base).within(Signs::POSITIVE) {
            let logarithm = self.logarithm(base)?;
            let exponent = self.mul(&logarithm, exponent)?;
            return self.exp(&exponent);
        }
        // A part of the exponent may be taken alone unless that could divide by zero.
        let (constant, parts) = self.exponent_parts(exponent);
        let is_natural = |(part, times): &(Poly, Rational)| {
            !is_negative(times) && self.is_at_most(&Poly::zero(), part)
        };
        let splits = self.factored_signs(base).within(Signs::NOT_ZERO)
            || !is_negative(&constant) && parts.iter().all(is_natural);
        if !splits || !self.is_whole(exponent) || base.coefficient.is_zero() {
            let arguments =
                vec![(self.expand(base)?, Shape::SCALAR), (exponent.clone(), Shape::SCALAR)];
            return self.call(Head::Power, arguments, Shape::SCALAR);
        }
        let (mut positive, signed) =
            base.monomial.split(|atom| self.facts(atom).signs.within(Signs::POSITIVE));
        positive = positive.times(&self.primes(&base.coefficient));
        let mut product = self.symbolic_power(&Factored::new(Rational::ONE, positive), exponent)?;
        if is_negative(&base.coefficient) {
            let sign = self.power_by_parts(Poly::integer(-1), &parts);
            product = self.times_monomial(&product, &sign)?;
            product = if is_odd(&constant) { product.negated() } else { product };
        }
        for (atom, power) in signed.powers() {
            let powers = self.power_by_parts(Poly::atom(atom), &parts);
            let powers = powers.times(&Monomial::power_of(atom, constant.clone()));
            product = self.times_monomial(&product, &powers.map(|_, e| e * power))?;
        }
        Ok(product)
    }

    /// A constant, and multiples of parts that start from zero where they can. With `N` as
    /// `1 + (N - 1)`, `x^N` and `x · x^(N - 1)` look alike even where `x` may be zero.
    fn exponent_parts(&self, exponent: &Poly) -> (Rational, Vec<(Poly, Rational)>) {
        let (mut constant, mut parts) = (constant_part(exponent), Vec::new());
        for (times, monomial, _) in exponent.terms().filter(|(_, monomial, _)| !monomial.is_one()) {
            let bounds = monomial.as_atom().and_then(|atom| self.facts(atom).bounds);
            let least = bounds.and_then(|bounds| self.poly(bounds.low).as_integer()).unwrap_or(0);
            constant += times * Rational::from(least);
            let part = Poly::monomial(monomial.clone()).minus(&Poly::integer(least));
            parts.push((part, times.clone()));
        }
        (constant, parts)
    }

    fn power_by_parts(&mut self, base: Poly, parts: &[(Poly, Rational)]) -> Monomial {
        let base = self.keep(base);
        parts.iter().fold(Monomial::default(), |product, (part, times)| {
            let power = Scalar::WholePower(base, self.keep(part.clone()));
            product.times(&Monomial::power_of(self.atom(power), times.clone()))
        })
    }
}

pub fn constant_part(scalar: &Poly) -> Rational {
    let constant = scalar.terms().find(|(_, monomial, _)| monomial.is_one());
    constant.map_or(Rational::ZERO, |(coefficient, ..)| coefficient.clone())
}
