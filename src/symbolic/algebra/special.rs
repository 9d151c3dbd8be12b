//! Odd functions, sines and cosines, and the gamma function's family.

use super::elementary::constant_part;
use super::poly::{Monomial, Poly, as_integer, floor, half, is_negative};
use super::{Algebra, Attempt, Head, Scalar, Shape};
use crate::expr::{Function, Rational};
use crate::symbolic::proof::Law;

/// The highest multiple of an angle, and the farthest shift of a gamma function, that is expanded.
const MOST_RECURRENCES: i64 = 8;

impl Algebra<'_> {
    fn uninterpreted(&mut self, function: Function, argument: Poly) -> Attempt<Poly> {
        self.call(Head::Function(function), vec![(argument, Shape::SCALAR)], Shape::SCALAR)
    }

    pub fn odd_function(&mut self, function: Function, argument: &Poly) -> Attempt<Poly> {
        let argument = self.simplify(argument)?;
        match argument {
            _ if argument.is_zero() => Ok(argument),
            _ if argument.leads_negative() => {
                Ok(self.odd_function(function, &argument.negated())?.negated())
            }
            _ if function != Function::Sign => self.uninterpreted(function, argument),
            _ if self.is_positive(&argument) => Ok(Poly::one()),
            _ if self.is_positive(&argument.negated()) => Ok(Poly::integer(-1)),
            _ if self.is_unit(&argument)? => {
                let absolute = self.function(Function::Abs, &argument)?;
                self.over(&absolute, &argument)
            }
            _ => self.uninterpreted(function, argument),
        }
    }

    pub fn sine_and_cosine(&mut self, angle: &Poly) -> Attempt<(Poly, Poly)> {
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
        if is_pi && let Some(twelfths) = as_integer(&(coefficient * Rational::from(12))) {
            let quarter = half() * half();
            let six = self.rational_power(&Poly::integer(6), &half())?.scaled(&quarter);
            let two = self.rational_power(&Poly::integer(2), &half())?.scaled(&quarter);
            return Ok((twelfths.rem_euclid(24), (six.minus(&two), six.plus(&two))));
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
    pub fn gamma_function(&mut self, function: Function, argument: &Poly) -> Attempt<Poly> {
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
