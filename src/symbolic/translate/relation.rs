//! Whether the normal forms of two sides show their relation.

use super::Translator;
use crate::expr::{Claim, Relation};
use crate::symbolic::algebra::Signs;
use crate::symbolic::algebra::poly::{Factored, Poly};
use crate::symbolic::algebra::{Attempt, Scalar};
use crate::symbolic::proof::Law;

impl Translator<'_> {
    pub fn shows(&mut self, claim: &Claim, [left, right]: &[Poly; 2]) -> Attempt<bool> {
        let difference = left.minus(right);
        let (law, is_shown) = match claim.relation {
            Relation::Equal => (Law::Ring, self.algebra.vanishes(&difference)?),
            Relation::EqualUpToConstant => (Law::Constant, self.is_constant(&difference)?),
            Relation::Proportional => {
                (Law::Proportional, self.are_proportional(claim, left, right)?)
            }
            Relation::Less => {
                (Law::Signs, self.has_signs(claim, &difference, Signs::POSITIVE.negated())?)
            }
            Relation::AtMost => {
                (Law::Signs, self.has_signs(claim, &difference, Signs::NOT_NEGATIVE.negated())?)
            }
            Relation::Greater => (Law::Signs, self.has_signs(claim, &difference, Signs::POSITIVE)?),
            Relation::AtLeast => {
                (Law::Signs, self.has_signs(claim, &difference, Signs::NOT_NEGATIVE)?)
            }
        };
        self.algebra.cite(Law::Ring);
        self.algebra.cite(law);
        Ok(is_shown)
    }

    /// The terms that depend on a `wrt` symbol, and the others.
    pub fn split_by_variation(&self, value: &Poly) -> (Poly, Poly) {
        value.split(|monomial, word| self.algebra.term_support(monomial, word).varies)
    }

    fn is_constant(&mut self, value: &Poly) -> Attempt<bool> {
        let varying = self.split_by_variation(value).0;
        // Fractions that vary may add up to one that does not.
        let simplified = self.algebra.simplify(&varying)?;
        self.algebra.vanishes(&self.split_by_variation(&simplified).0)
    }

    fn are_proportional(&mut self, claim: &Claim, left: &Poly, right: &Poly) -> Attempt<bool> {
        let (above, below) = if self.arena.is_scalar(claim.left) {
            (self.factored(claim.left)?, self.factored(claim.right)?)
        } else {
            let word = right.words().next().cloned().unwrap_or_default();
            (
                self.algebra.factor(&left.coefficient_of(&word))?,
                self.algebra.factor(&right.coefficient_of(&word))?,
            )
        };
        let Some(ratio) = below.inverse().map(|below| above.times(&below)) else {
            return Ok(false);
        };
        // Only a guess, from the parts of the ratio that are constant. It is checked below.
        let (exponent, others) = self.algebra.exponent_of(&ratio.monomial);
        let others = others.split(|atom| self.algebra.facts(atom).support.varies).1;
        let factor = Factored::new(ratio.coefficient, others);
        if !self.algebra.factored_signs(&factor).within(Signs::NOT_ZERO)
            || !factor
                .monomial
                .atoms()
                .all(|atom| self.algebra.facts(atom).signs.within(Signs::NOT_ZERO))
        {
            return Ok(false);
        }
        let (varying, constant) = self.split_by_variation(&exponent);
        let varying = self.algebra.simplify(&varying)?;
        let exponential = self.algebra.exp(&constant.plus(&self.split_by_variation(&varying).1))?;
        let factor = self.algebra.expand(&factor)?;
        let multiple = self.algebra.product(&[&factor, &exponential, right])?;
        self.algebra.vanishes(&left.minus(&multiple))
    }

    fn has_signs(&mut self, claim: &Claim, difference: &Poly, wanted: Signs) -> Attempt<bool> {
        let mut signs = self.signs(claim.left)?.plus(self.signs(claim.right)?.negated());
        signs = signs.meet(self.algebra.signs_by_factors(difference)?);
        if !signs.within(wanted)
            && difference.atoms().any(|atom| matches!(*self.algebra.scalar(atom), Scalar::Ln(_)))
        {
            // `d` has the sign of `exp d - 1`, which may be rid of the logarithms.
            let growth = self.algebra.exp(difference)?.minus(&Poly::one());
            signs = signs.meet(self.algebra.signs_by_factors(&growth)?);
        }
        Ok(signs.within(wanted)
            || Signs::ZERO.within(wanted) && self.algebra.vanishes(difference)?)
    }
}
