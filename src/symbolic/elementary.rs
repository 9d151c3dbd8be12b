//! Exponentials, logarithms, powers and the other functions of a scalar.
//!
//! A logarithm is kept as `ln |x|`, which it equals wherever it is defined, and which splits over
//! every product. An exponential is a product over the terms of its exponent.

use super::algebra::{Algebra, Attempt, Head, Matrix, Scalar, Shape, Stuck};
use super::law::Law;
use super::poly::{Atom, Factored, Monomial, Poly, as_integer, floor, half, is_negative, is_odd};
use super::product::whole_power;
use super::signs::Signs;
use crate::expr::{Function, Rational};

/// Numbers are searched for prime factors up to this.
const LARGEST_TRIAL_DIVISOR: u64 = 256;
/// The highest multiple of an angle, and the farthest shift of a gamma function, that is expanded.
const MOST_RECURRENCES: i64 = 8;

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

    fn uninterpreted(&mut self, function: Function, argument: Poly) -> Attempt<Poly> {
        self.call(Head::Function(function), vec![(argument, Shape::SCALAR)], Shape::SCALAR)
    }

    pub fn exp(&mut self, exponent: &Poly) -> Attempt<Poly> {
        self.cite(Law::Powers);
        let mut product = Monomial::default();
        for (coefficient, monomial, _) in self.simplify(exponent)?.terms() {
            let base = match monomial.as_atom().map(|atom| self.scalar(atom)).as_deref() {
                Some(Scalar::Ln(inner)) => self.absolute(*inner),
                _ => self.atom(Scalar::Exp(monomial.clone())),
            };
            product = product.times(&Monomial::power_of(base, coefficient.clone()));
        }
        self.expand(&Factored::new(Rational::ONE, product))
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

    fn logarithm_of_atom(&mut self, atom: Atom) -> Attempt<Poly> {
        match &*self.scalar(atom) {
            _ if self.facts(atom).square != super::algebra::Square::Unknown => Ok(Poly::zero()),
            Scalar::Exp(exponent) => Ok(Poly::monomial(exponent.clone())),
            Scalar::Abs(inner) => self.logarithm_of_atom(*inner),
            Scalar::WholePower(base, exponent)
                if self.is_unit(&self.poly(*base))?
                    || self.monomial_signs(exponent).within(Signs::NOT_ZERO) =>
            {
                let logarithm = self.function(Function::Ln, &self.poly(*base))?;
                self.times_monomial(&logarithm, exponent)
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
            if self.facts(atom).square != super::algebra::Square::One {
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
        // A term of the exponent may be taken alone unless that could divide by zero.
        let splits = self.factored_signs(base).within(Signs::NOT_ZERO)
            || exponent.terms().all(|(c, m, _)| {
                !is_negative(c) && self.monomial_signs(m).within(Signs::NOT_NEGATIVE)
            });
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
            let sign = self.power_by_terms(None, exponent);
            product = self.times_monomial(&product, &sign)?;
            product = product.scaled(&if is_odd(&constant_part(exponent)) {
                Rational::NEG_ONE
            } else {
                Rational::ONE
            });
        }
        for (atom, power) in signed.powers() {
            let powers = self.power_by_terms(Some(atom), exponent);
            let powers = powers.times(&Monomial::power_of(atom, constant_part(exponent)));
            product = self.times_monomial(&product, &powers.map(|_, e| e * power))?;
        }
        Ok(product)
    }

    /// An atom, or minus one, to the terms of a whole exponent that are not constant.
    fn power_by_terms(&mut self, base: Option<Atom>, exponent: &Poly) -> Monomial {
        let base = self.keep(base.map_or(Poly::integer(-1), Poly::atom));
        let terms = exponent.terms().filter(|(_, monomial, _)| !monomial.is_one());
        terms.fold(Monomial::default(), |product, (coefficient, monomial, _)| {
            let atom = self.atom(Scalar::WholePower(base, monomial.clone()));
            product.times(&Monomial::power_of(atom, coefficient.clone()))
        })
    }

    fn odd_function(&mut self, function: Function, argument: &Poly) -> Attempt<Poly> {
        let argument = self.simplify(argument)?;
        match argument {
            _ if argument.is_zero() => Ok(argument),
            _ if argument.leads_negative() => {
                Ok(self.odd_function(function, &argument.negated())?.negated())
            }
            _ if function != Function::Sign => self.uninterpreted(function, argument),
            _ if self.is_positive(&argument) => Ok(Poly::one()),
            _ if self.is_positive(&argument.negated()) => Ok(Poly::integer(-1)),
            _ => self.uninterpreted(function, argument),
        }
    }

    fn sine_and_cosine(&mut self, angle: &Poly) -> Attempt<(Poly, Poly)> {
        self.cite(Law::Trigonometry);
        let (mut sine, mut cosine) = (Poly::zero(), Poly::one());
        for (coefficient, monomial, _) in self.simplify(angle)?.terms() {
            let (times, (step_sine, step_cosine)) = self.angle_step(coefficient, monomial)?;
            let step_sine = if times < 0 { step_sine.negated() } else { step_sine };
            for _ in 0..times.abs() {
                (sine, cosine) = (
                    self.mul(&sine, &step_cosine)?.plus(&self.mul(&cosine, &step_sine)?),
                    self.mul(&cosine, &step_cosine)?.minus(&self.mul(&sine, &step_sine)?),
                );
            }
        }
        Ok((sine, cosine))
    }

    /// An angle as a multiple of a step, with the step's sine and cosine.
    fn angle_step(
        &mut self,
        coefficient: &Rational,
        monomial: &Monomial,
    ) -> Attempt<(i64, (Poly, Poly))> {
        let is_pi = monomial.as_atom().is_some_and(|atom| *self.scalar(atom) == Scalar::Pi);
        if is_pi && let Some(quarters) = as_integer(&(coefficient / half())) {
            return Ok((quarters.rem_euclid(4), (Poly::one(), Poly::zero())));
        }
        let known = self.angle_parts.get(monomial).copied().unwrap_or(1);
        let finer =
            i64::try_from((coefficient * Rational::from(known)).denominator()).unwrap_or(i64::MAX);
        let parts = known.saturating_mul(finer);
        let (times, step) = match as_integer(&(coefficient * Rational::from(parts))) {
            Some(times) if times.saturating_abs().max(parts) <= MOST_RECURRENCES => {
                self.has_learnt |= parts != known;
                self.angle_parts.insert(monomial.clone(), parts);
                (times, Rational::ONE / Rational::from(parts))
            }
            _ if is_negative(coefficient) => (-1, -coefficient),
            _ => (1, coefficient.clone()),
        };
        let step = Poly::term(step, monomial.clone(), &[]);
        Ok((
            times,
            (
                self.uninterpreted(Function::Sin, step.clone())?,
                self.uninterpreted(Function::Cos, step)?,
            ),
        ))
    }

    /// Steps down by the recurrence for as long as the argument stays positive.
    fn gamma_function(&mut self, function: Function, argument: &Poly) -> Attempt<Poly> {
        let (mut argument, mut sum) = (self.simplify(argument)?, Poly::zero());
        for _ in 0..MOST_RECURRENCES {
            let lower = argument.minus(&Poly::one());
            if is_negative(&floor(&constant_part(&argument))) || !self.is_positive(&lower) {
                break;
            }
            self.cite(Law::Gamma);
            sum.add(match function {
                Function::Polygamma(order) => {
                    let factorial =
                        (1..=i64::from(order)).fold(Rational::ONE, |f, k| f * Rational::from(-k));
                    self.rational_power(&lower, &(-1 - i64::from(order)).into())?.scaled(&factorial)
                }
                _ => self.function(Function::Ln, &lower)?,
            });
            argument = lower;
        }
        sum.add(match argument.as_constant() {
            Some(one) if function == Function::LnGamma && one.is_one() => Poly::zero(),
            Some(value) if function == Function::LnGamma && value == half() => {
                let pi = self.atom(Scalar::Pi);
                self.logarithm_of_atom(pi)?.scaled(&half())
            }
            _ => self.uninterpreted(function, argument)?,
        });
        Ok(sum)
    }
}

pub fn constant_part(scalar: &Poly) -> Rational {
    let constant = scalar.terms().find(|(_, monomial, _)| monomial.is_one());
    constant.map_or(Rational::ZERO, |(coefficient, ..)| coefficient.clone())
}
