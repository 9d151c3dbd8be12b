//! Signs that show in how a value is written, and that multiplying out would hide:
//! `(x - m)ᵀ S⁻¹ (x - m)` and a sum of squares are not negative.

use super::Translator;
use crate::expr::{Id, Op, Series};
use crate::symbolic::algebra::Attempt;
use crate::symbolic::algebra::Definiteness;
use crate::symbolic::algebra::Signs;
use crate::symbolic::algebra::poly::Poly;

/// A factor of a product, and whether it is transposed.
type Factor = (Id, bool);

impl Translator<'_> {
    /// The signs of a scalar, by how it is written as well as by its normal form.
    pub fn signs(&mut self, id: Id) -> Attempt<Signs> {
        let written = self.nested(|this| {
            Ok(match this.unfolded(id) {
                Some(&Op::Add(a, b)) => this.signs(a)?.plus(this.signs(b)?),
                Some(&Op::Neg(a)) => this.signs(a)?.negated(),
                Some(&Op::Scale(a, b)) => this.signs(a)?.times(this.signs(b)?),
                Some(&Op::Inverse(a)) => this.signs(a)?.meet(Signs::NOT_ZERO),
                Some(&Op::Mul(..)) => this.sandwich(id)?.signs(),
                Some(&Op::Trace(a) | &Op::Det(a)) => this.definiteness(a)?.signs(),
                Some(&Op::Sum(series)) => {
                    let signs = this.of_each_term(series, Self::signs)?.unwrap_or(Signs::ANY);
                    signs.plus(signs)
                }
                _ => Signs::ANY,
            })
        })?;
        let factored = self.factored(id)?;
        Ok(written.meet(self.algebra.factored_signs(&factored)))
    }

    /// The same for a square matrix.
    fn definiteness(&mut self, id: Id) -> Attempt<Definiteness> {
        let written = self.nested(|this| {
            Ok(match this.unfolded(id) {
                Some(&Op::Add(a, b)) => this.definiteness(a)?.plus(this.definiteness(b)?),
                Some(&Op::Scale(a, b)) => {
                    Definiteness::of_scalar(this.signs(a)?).min(this.definiteness(b)?)
                }
                Some(&Op::Inverse(a)) if this.definiteness(a)? != Definiteness::Unknown => {
                    Definiteness::Definite
                }
                Some(&Op::Mul(..)) => this.sandwich(id)?,
                Some(&Op::Sum(series)) => {
                    this.of_each_term(series, Self::definiteness)?.unwrap_or(Definiteness::Unknown)
                }
                _ => Definiteness::Unknown,
            })
        })?;
        let value = self.value(id)?;
        Ok(written.max(self.algebra.definiteness(&value)))
    }

    /// What `property` says of a general term, if the series is never empty.
    pub fn of_each_term<T>(
        &mut self,
        series: Series,
        property: fn(&mut Self, Id) -> Attempt<T>,
    ) -> Attempt<Option<T>> {
        let before = self.value(series.from)?.minus(&Poly::one());
        let count = self.value(series.to)?.minus(&before);
        if self.require_extent(&count).is_err() || count.is_one() {
            return Ok(None);
        }
        let extent = self.algebra.keep(count);
        let (_, found) = self.with_index(extent, |this, at| {
            this.with_variable(series.var, &at.plus(&before), |this| property(this, series.body))
        })?;
        Ok(Some(found))
    }

    /// `U C Uᵀ` is semidefinite if `C` is.
    fn sandwich(&mut self, id: Id) -> Attempt<Definiteness> {
        let mut factors = Vec::new();
        let scale = self.flatten((id, false), &mut factors)?;
        let mut factors = factors.as_slice();
        while let [first, inner @ .., last] = factors {
            let (left, right) = (self.oriented(*first)?, self.oriented(*last)?);
            if left != self.algebra.transpose(&right) {
                return Ok(Definiteness::Unknown);
            }
            factors = inner;
        }
        let middle = match factors {
            [(middle, _)] => self.definiteness(*middle)?,
            _ => Definiteness::Semidefinite,
        };
        Ok(middle.min(Definiteness::Semidefinite).min(Definiteness::of_scalar(scale)))
    }

    /// Adds the factors that are no scalars, and gives the signs of the others' product.
    fn flatten(&mut self, (id, transposed): Factor, factors: &mut Vec<Factor>) -> Attempt<Signs> {
        self.nested(|this| match this.unfolded(id) {
            Some(&Op::Mul(a, b)) => {
                let (first, second) = if transposed { (b, a) } else { (a, b) };
                let signs = this.flatten((first, transposed), factors)?;
                Ok(signs.times(this.flatten((second, transposed), factors)?))
            }
            Some(&Op::Scale(a, b)) => {
                Ok(this.signs(a)?.times(this.flatten((b, transposed), factors)?))
            }
            Some(&Op::Transpose(a)) => this.flatten((a, !transposed), factors),
            _ => {
                factors.push((id, transposed));
                Ok(Signs::POSITIVE)
            }
        })
    }

    fn oriented(&mut self, (id, transposed): Factor) -> Attempt<Poly> {
        let value = self.value(id)?;
        Ok(if transposed { self.algebra.transpose(&value) } else { value })
    }
}
