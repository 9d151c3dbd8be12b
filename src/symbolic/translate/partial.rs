//! The translation of operations that are not defined everywhere, and of the products under them,
//! whose factors would be lost by multiplying out.

use super::Translator;
use crate::expr::{Function, Id, Op, Rational};
use crate::symbolic::algebra::Definiteness;
use crate::symbolic::algebra::LONGEST_COEFFICIENT;
use crate::symbolic::algebra::Signs;
use crate::symbolic::algebra::poly::{Factored, Poly, as_integer, bits, is_negative};
use crate::symbolic::algebra::{Attempt, Shape, Stuck};
use crate::symbolic::proof::Law;

/// The highest degree of a root of a matrix.
const HIGHEST_MATRIX_ROOT: u32 = 4;

impl<'a> Translator<'a> {
    /// Takes a condition from the sides' being defined.
    fn assume(&mut self, id: Id, condition: &'static str) -> Attempt<()> {
        if self.unguarded {
            return Err(Stuck);
        }
        if !self.conditions.contains(&(id, condition)) {
            self.conditions.push((id, condition));
        }
        Ok(())
    }

    fn require(&mut self, id: Id, value: &Factored, signs: Signs) -> Attempt<()> {
        if !self.algebra.factored_signs(value).within(signs) {
            let condition = match signs {
                Signs::POSITIVE => "is positive",
                Signs::NOT_ZERO => "is not zero",
                _ => "is not negative",
            };
            self.assume(id, condition)?;
        }
        self.algebra.assume(value, signs);
        Ok(())
    }

    fn require_invertible(&mut self, id: Id) -> Attempt<Poly> {
        let (matrix, extent) = (self.value(id)?, self.shape(id)?.rows);
        let matrix = self.algebra.simplify(&matrix)?;
        if !self.algebra.is_invertible(&matrix, extent)? {
            self.assume(id, "is invertible")?;
            self.algebra.assume_invertible(&matrix, extent);
        }
        Ok(matrix)
    }

    /// The operation, unless the node is folded.
    pub fn unfolded(&self, id: Id) -> Option<&'a Op> {
        (!self.folded.contains(&id)).then(|| self.arena.op(id))
    }

    /// A scalar with the factors that it was written in.
    pub fn factored(&mut self, id: Id) -> Attempt<Factored> {
        self.nested(|this| match this.unfolded(id) {
            Some(&Op::Scale(a, b)) => {
                let product = this.factored(a)?.times(&this.factored(b)?);
                if bits(&product.coefficient) > LONGEST_COEFFICIENT {
                    return Err(Stuck);
                }
                Ok(product)
            }
            Some(&Op::Neg(a)) => {
                this.factored(a).map(|f| Factored::new(-f.coefficient, f.monomial))
            }
            Some(&Op::Inverse(a)) => this.factored_power(a, &Rational::NEG_ONE),
            Some(&Op::Power(base, exponent))
                if let Some(exponent) = this.value(exponent)?.as_constant() =>
            {
                this.factored_power(base, &exponent)
            }
            _ => {
                let value = this.value(id)?;
                this.algebra.factor(&value)
            }
        })
    }

    fn factored_power(&mut self, id: Id, exponent: &Rational) -> Attempt<Factored> {
        let base = self.factored(id)?;
        let signs = match (exponent.is_int(), is_negative(exponent)) {
            (true, false) => Signs::ANY,
            (true, true) => Signs::NOT_ZERO,
            (false, false) => Signs::NOT_NEGATIVE,
            (false, true) => Signs::POSITIVE,
        };
        self.require(id, &base, signs)?;
        self.algebra.factored_power(&base, exponent)
    }

    /// The two factors of a product of square matrices or scalars.
    fn square_factors(&self, id: Id) -> Option<(Id, Id)> {
        match *self.unfolded(id)? {
            Op::Scale(a, b) | Op::Mul(a, b) if self.arena.shape(a).is_square() => Some((a, b)),
            _ => None,
        }
    }

    pub fn inverse(&mut self, id: Id) -> Attempt<Poly> {
        if self.arena.is_scalar(id) {
            let reciprocal = self.factored_power(id, &Rational::NEG_ONE)?;
            return self.algebra.expand(&reciprocal);
        }
        self.algebra.cite(Law::Inverses);
        self.nested(|this| match (this.unfolded(id), this.square_factors(id)) {
            (Some(&Op::Inverse(inner)), _) => this.require_invertible(inner),
            (Some(&Op::Transpose(inner)), _) => {
                this.inverse(inner).map(|x| this.algebra.transpose(&x))
            }
            (_, Some((a, b))) => {
                let (left, right) = (this.inverse(a)?, this.inverse(b)?);
                let product = this.algebra.mul(&right, &left)?;
                this.algebra.reduce(&product)
            }
            _ => {
                let (matrix, extent) = (this.require_invertible(id)?, this.shape(id)?.rows);
                this.algebra.inverse(&matrix, extent)
            }
        })
    }

    pub fn determinant(&mut self, id: Id) -> Attempt<Poly> {
        let extent = self.shape(id)?.rows;
        self.algebra.cite(Law::Determinants);
        self.nested(|this| match (this.unfolded(id), this.square_factors(id)) {
            (Some(&Op::Inverse(inner)), _) => {
                this.value(id)?;
                let determinant = this.determinant(inner)?;
                this.algebra.assume_not_zero(&determinant)?;
                this.algebra.reciprocal(&determinant)
            }
            (_, Some((a, b))) => {
                let left = if this.arena.is_scalar(a) {
                    let scale = this.factored(a)?;
                    this.algebra.power_of_extent(&scale, extent)?
                } else {
                    this.determinant(a)?
                };
                let right = this.determinant(b)?;
                this.algebra.mul(&left, &right)
            }
            _ => {
                let matrix = this.value(id)?;
                this.algebra.determinant(&matrix, extent)
            }
        })
    }

    pub fn power(&mut self, id: Id, base: Id, exponent: Id) -> Attempt<Poly> {
        let exponent = self.value(exponent)?;
        let exponent = self.algebra.simplify(&exponent)?;
        match (exponent.as_constant(), self.arena.is_scalar(base)) {
            (Some(exponent), false) => self.matrix_power(base, &exponent),
            (None, false) => self.symbolic_matrix_power(id, base, &exponent),
            (Some(exponent), true) if exponent.is_int() && !is_negative(&exponent) => {
                let base = self.value(base)?;
                self.algebra.rational_power(&base, &exponent)
            }
            (Some(exponent), true) => {
                let power = self.factored_power(base, &exponent)?;
                self.algebra.expand(&power)
            }
            (None, true) => {
                let base = self.factored(base)?;
                let signs = self.algebra.factored_signs(&base);
                let is_defined = signs.within(Signs::POSITIVE)
                    || self.algebra.is_whole(&exponent)
                        && (signs.within(Signs::NOT_ZERO)
                            || self.algebra.is_at_most(&Poly::zero(), &exponent));
                if self.unguarded && !is_defined {
                    return Err(Stuck);
                }
                self.algebra.symbolic_power(&base, &exponent)
            }
        }
    }

    fn symbolic_matrix_power(&mut self, id: Id, base: Id, exponent: &Poly) -> Attempt<Poly> {
        let (extent, signs) = (self.shape(id)?.rows, self.algebra.signs(exponent));
        let (base, exponent) = match self.algebra.is_whole(exponent) {
            true if signs.within(Signs::NOT_NEGATIVE) => (self.value(base)?, exponent.clone()),
            true if signs.negated().within(Signs::POSITIVE) => {
                (self.inverse(base)?, exponent.negated())
            }
            _ => return self.kept_whole(id),
        };
        let power = self.algebra.whole_matrix_power(&base, extent, &exponent)?;
        self.algebra.reduce(&power)
    }

    fn matrix_power(&mut self, id: Id, exponent: &Rational) -> Attempt<Poly> {
        let times = as_integer(&exponent.numerator().clone().into()).ok_or(Stuck)?;
        let degree =
            u32::try_from(exponent.denominator()).ok().filter(|&d| d <= HIGHEST_MATRIX_ROOT);
        let base = match (degree.ok_or(Stuck)?, times < 0) {
            (1, false) => self.value(id)?,
            (1, true) => self.inverse(id)?,
            (degree, is_inverted) => {
                let (matrix, extent) = (self.value(id)?, self.shape(id)?.rows);
                if self.algebra.definiteness(&matrix) != Definiteness::Definite {
                    self.assume(id, "is positive definite")?;
                    self.algebra.assume_invertible(&matrix, extent);
                }
                let root = self.algebra.root(&matrix, extent, degree)?;
                if is_inverted { self.algebra.inverse(&root, extent)? } else { root }
            }
        };
        let power = self.algebra.natural_power(&base, times.saturating_abs())?;
        self.algebra.reduce(&power)
    }

    pub fn map(&mut self, function: Function, id: Id, shape: Shape) -> Attempt<Poly> {
        let needs_positive =
            matches!(function, Function::Ln | Function::LnGamma | Function::Polygamma(_));
        if shape == Shape::SCALAR && matches!(function, Function::Ln | Function::Abs) {
            let argument = self.factored(id)?;
            if function == Function::Abs {
                let absolute = self.algebra.absolute_power(&argument, &Rational::ONE)?;
                return self.algebra.expand(&absolute);
            }
            self.require(id, &argument, Signs::POSITIVE)?;
            return self.algebra.logarithm(&argument);
        }
        let matrix = self.value(id)?;
        self.tabulate(shape, |this, at| {
            let entry = this.entry(&matrix, shape, at)?;
            if needs_positive {
                let factored = this.algebra.factor(&entry)?;
                this.require(id, &factored, Signs::POSITIVE)?;
            }
            this.algebra.function(function, &entry)
        })
    }
}
