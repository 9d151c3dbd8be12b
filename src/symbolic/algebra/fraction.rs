//! Scalar fractions. Sums are factored by trial division by the sums met so far, which is all
//! that a derivation needs: its denominators are written down in it.

use super::poly::{Atom, Factored, Monomial, Poly, floor, half, is_negative};
use super::signs::Signs;
use super::{Algebra, Attempt, Scalar, Stuck};
use crate::expr::Rational;
use crate::symbolic::proof::Law;

impl Algebra<'_> {
    pub fn is_sum(&self, atom: Atom) -> bool {
        matches!(*self.facts(atom).kind, Scalar::Sum(_))
    }

    /// The least monomial that frees a value of sums and cosines in denominators.
    fn denominator(&self, value: &Poly) -> Monomial {
        let lowest =
            value.terms().fold(Monomial::default(), |low, (_, monomial, _)| low.meet(monomial));
        lowest.map(|atom, exponent| match self.is_sum(atom) || self.is_cosine(atom) {
            true => -floor(exponent),
            false => Rational::ZERO,
        })
    }

    pub fn times_monomial(&mut self, value: &Poly, factor: &Monomial) -> Attempt<Poly> {
        if factor.is_one() {
            Ok(value.clone())
        } else {
            self.mul(value, &Poly::monomial(factor.clone()))
        }
    }

    /// Numerator and denominator.
    pub fn together(&mut self, value: &Poly) -> Attempt<(Poly, Monomial)> {
        let denominator = self.denominator(value);
        if !denominator.is_one() {
            self.cite(Law::Fractions);
        }
        Ok((self.times_monomial(value, &denominator)?, denominator))
    }

    /// The value with the scalar of each word in lowest terms.
    pub fn simplify(&mut self, value: &Poly) -> Attempt<Poly> {
        if !value.atoms().any(|atom| self.is_sum(atom)) {
            return Ok(value.clone());
        }
        let mut result = Poly::zero();
        for (word, scalar) in value.by_word() {
            let (mut numerator, mut denominator) = self.together(&scalar)?;
            for atom in denominator.clone().atoms() {
                let Scalar::Sum(divisor) = *self.scalar(atom) else { continue };
                while !denominator.exponent(atom).is_zero()
                    && let Some(quotient) = self.divide(&numerator, &self.poly(divisor))?
                {
                    numerator = quotient;
                    denominator = denominator.over(&Monomial::of(atom));
                }
            }
            result.add(self.times_monomial(&numerator, &denominator.inverse())?.with_word(&word));
        }
        Ok(result)
    }

    /// The formal quotient by a monic sum, if it leaves no remainder.
    fn divide(&mut self, dividend: &Poly, divisor: &Poly) -> Attempt<Option<Poly>> {
        self.spend(1)?;
        let ends = |poly: &Poly| {
            let mut monomials = poly.terms().map(|(_, monomial, _)| monomial.clone());
            monomials.next().zip(monomials.next_back())
        };
        let (Some((lowest, _)), Some((trailing, leading))) = (ends(dividend), ends(divisor)) else {
            return Ok(None);
        };
        if !divisor.atoms().all(|atom| dividend.atoms().any(|other| other == atom)) {
            return Ok(None);
        }
        // No term of an exact quotient lies below these.
        let (last, content) = (lowest.over(&trailing), dividend.content());
        let (mut remainder, mut quotient) = (dividend.clone(), Poly::zero());
        loop {
            let Some((coefficient, monomial, _)) = remainder.terms().next_back() else {
                return Ok(Some(quotient));
            };
            let (coefficient, step) = (coefficient.clone(), monomial.over(&leading));
            if step < last || step.meet(&content) != content {
                return Ok(None);
            }
            self.spend(divisor.len())?;
            remainder.add(divisor.shifted(&-&coefficient, &step));
            quotient.add(Poly::term(coefficient, step, &[]));
        }
    }

    pub fn factor(&mut self, scalar: &Poly) -> Attempt<Factored> {
        if let Some((coefficient, monomial, _)) = scalar.as_term() {
            return Ok(Factored::new(coefficient.clone(), monomial.clone()));
        }
        let (numerator, denominator) = self.together(scalar)?;
        let Some((leading, ..)) = numerator.terms().next_back() else {
            return Ok(Factored::new(Rational::ZERO, Monomial::default()));
        };
        let content = numerator.content();
        let mut rest = numerator.shifted(&(Rational::ONE / leading), &content.inverse());
        let mut monomial = content.over(&denominator);
        for (atom, divisor) in self.factors.clone() {
            while let Some(quotient) = self.divide(&rest, &divisor)? {
                rest = quotient;
                monomial = monomial.times(&Monomial::of(atom));
            }
        }
        if !rest.is_one() {
            monomial = monomial.times(&self.new_factor(rest)?);
        }
        Ok(Factored::new(leading.clone(), monomial))
    }

    /// A sum that no known one divides, which may be a square.
    fn new_factor(&mut self, sum: Poly) -> Attempt<Monomial> {
        let (sum, exponent) = match self.square_root(&sum)? {
            Some(root) => (root, 2),
            None => (sum, 1),
        };
        let is_a_divisor = |known: &Poly| known.len() >= sum.len();
        let at = self.factors.iter().position(|(_, known)| is_a_divisor(known));
        let kept = self.keep(sum);
        let atom = self.atom(Scalar::Sum(kept));
        self.factors.insert(at.unwrap_or(self.factors.len()), (atom, self.poly(kept)));
        self.has_learnt = true;
        Ok(Monomial::power_of(atom, exponent.into()))
    }

    /// The formal square root of a monic sum, with whole exponents on atoms that may be negative.
    fn square_root(&mut self, sum: &Poly) -> Attempt<Option<Poly>> {
        let half = half();
        let Some((_, leading, _)) = sum.terms().next_back() else { return Ok(None) };
        let leading = leading.map(|_, exponent| exponent * &half);
        let mut root = Poly::monomial(leading.clone());
        let mut remainder = sum.minus(&root.shifted(&Rational::ONE, &leading));
        let is_allowed = |this: &Self, monomial: &Monomial| {
            monomial.powers().all(|(atom, e)| {
                !is_negative(e)
                    && (e.is_int() || this.facts(atom).signs.within(Signs::NOT_NEGATIVE))
            })
        };
        while root.len() < sum.len() && is_allowed(self, &leading) {
            let Some((coefficient, monomial, _)) = remainder.terms().next_back() else {
                return Ok(Some(root));
            };
            let (coefficient, step) = (coefficient * &half, monomial.over(&leading));
            if !is_allowed(self, &step) {
                break;
            }
            self.spend(root.len())?;
            let next = root.plus(&Poly::term(coefficient.clone(), step.clone(), &[]));
            remainder.add(next.plus(&root).shifted(&-coefficient, &step));
            root = next;
        }
        Ok(None)
    }

    /// One over a scalar that the caller knows is not zero.
    pub fn reciprocal(&mut self, scalar: &Poly) -> Attempt<Poly> {
        let inverse = self.factor(scalar)?.inverse().ok_or(Stuck)?;
        self.expand(&inverse)
    }

    /// Anything over a scalar that the caller knows is not zero.
    pub fn over(&mut self, value: &Poly, scalar: &Poly) -> Attempt<Poly> {
        let reciprocal = self.reciprocal(scalar)?;
        let quotient = self.mul(value, &reciprocal)?;
        self.simplify(&quotient)
    }

    /// The scalar that `base` must be multiplied by to give `value`, if there is one.
    pub fn ratio(&mut self, value: &Poly, base: &Poly) -> Attempt<Option<Poly>> {
        if value == base {
            return Ok(Some(Poly::one()));
        }
        let (ours, theirs) = (value.by_word(), base.by_word());
        if ours.is_empty() || !ours.iter().map(|(w, _)| w).eq(theirs.iter().map(|(w, _)| w)) {
            return Ok(None);
        }
        let Some(divisor) = self.factor(&theirs[0].1)?.inverse() else { return Ok(None) };
        let ratio = self.factor(&ours[0].1)?.times(&divisor);
        let is_defined = |(atom, exponent)| {
            !is_negative(exponent) || self.facts(atom).signs.within(Signs::NOT_ZERO)
        };
        if !ratio.monomial.powers().all(is_defined) {
            return Ok(None);
        }
        let ratio = self.expand(&ratio)?;
        let gap = self.mul(&ratio, base)?.minus(value);
        Ok(self.simplify(&gap)?.is_zero().then_some(ratio))
    }
}
