//! Sums that have a value without a sum in it.

use super::poly::{Atom, Monomial, Poly, as_integer, is_negative};
use super::{Algebra, Attempt, Scalar, Stuck};
use crate::expr::{Function, Rational};
use crate::symbolic::proof::Law;

/// The highest power of the index that is summed in closed form.
const HIGHEST_SUMMED_POWER: i64 = 6;

impl Algebra<'_> {
    /// `Σ nᵏ`, `Σ ln n`, and `Σ rⁿ` for a ratio that is not one.
    pub fn closed_form(&mut self, index: Atom, term: &Monomial) -> Attempt<Option<Poly>> {
        let count = self.poly(self.extent_of(index));
        if term.atoms().all(|atom| atom == index) {
            return match as_integer(&term.exponent(index)) {
                Some(power @ 0..=HIGHEST_SUMMED_POWER) => {
                    self.sum_of_powers(&count, power).map(Some)
                }
                _ => Ok(None),
            };
        }
        if term.as_atom().is_some_and(|atom| *self.scalar(atom) == Scalar::Ln(index)) {
            self.cite(Law::Gamma);
            return self.function(Function::LnGamma, &count.plus(&Poly::one())).map(Some);
        }
        let Some(ratio) = self.geometric_ratio(index, term)? else { return Ok(None) };
        let gap = ratio.minus(&Poly::one());
        if !self.is_unit(&gap)? {
            return Ok(None);
        }
        self.cite(Law::ClosedForms);
        let term = Poly::monomial(term.clone());
        let first = self.substitute(&term, index, &Poly::one())?;
        let last = self.substitute(&term, index, &count)?;
        let rise = self.mul(&last, &ratio)?.minus(&first);
        self.over(&rise, &gap).map(Some)
    }

    /// What the term is multiplied by when the index grows by one, if that is always the same.
    fn geometric_ratio(&mut self, index: Atom, term: &Monomial) -> Attempt<Option<Poly>> {
        let mut ratio = Poly::one();
        for (atom, power) in term.powers() {
            let base = match &*self.scalar(atom) {
                Scalar::Exp(exponent)
                    if exponent.split(|a| self.mentions(a, index)).0.as_atom() == Some(index) =>
                {
                    self.substitute(&Poly::atom(atom), index, &Poly::one())?
                }
                Scalar::WholePower(base, exponent)
                    if self.poly(*exponent).plus(&Poly::one()).as_atom() == Some(index)
                        && !self.support(&self.poly(*base)).indices.contains(&index)
                        && (self.is_unit(&self.poly(*base))?
                            || power.is_int() && !is_negative(power)) =>
                {
                    (*self.poly(*base)).clone()
                }
                _ => return Ok(None),
            };
            if !power.is_int() && !self.is_positive(&base) {
                return Ok(None);
            }
            let factor = self.rational_power(&base, power)?;
            ratio = self.mul(&ratio, &factor)?;
        }
        Ok(Some(ratio))
    }

    /// From the telescoping of `(n + 1)ᵏ⁺¹ - nᵏ⁺¹`.
    fn sum_of_powers(&mut self, count: &Poly, power: i64) -> Attempt<Poly> {
        let mut sums = vec![count.clone()];
        for degree in 2..=power + 1 {
            self.cite(Law::ClosedForms);
            let mut rest =
                self.natural_power(&count.plus(&Poly::one()), degree)?.minus(&Poly::one());
            let mut binomial = 1;
            for (lower, sum) in (0..).zip(&sums) {
                rest.add(sum.scaled(&Rational::from(-binomial)));
                binomial = binomial * (degree - lower) / (lower + 1);
            }
            sums.push(rest.scaled(&(Rational::ONE / Rational::from(degree))));
        }
        sums.pop().ok_or(Stuck)
    }
}
