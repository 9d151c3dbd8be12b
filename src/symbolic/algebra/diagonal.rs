//! Diagonal matrices, which hold a scalar's values as an index runs, and products over an index,
//! which are their determinants.

use super::poly::{Atom, Factored, Letter, Monomial, Poly, is_negative};
use super::signs::Signs;
use super::{Algebra, Attempt, Extent, Matrix, ONE, Scalar, Shape};
use crate::expr::Rational;
use crate::symbolic::proof::Law;

impl Algebra<'_> {
    /// The diagonal matrix of a scalar's values as the index runs.
    pub fn diag(&mut self, index: Atom, entry: &Poly) -> Attempt<Poly> {
        let extent = self.extent_of(index);
        let mut result = Poly::zero();
        for (coefficient, monomial, _) in self.with_proper_fractions(index, entry)?.terms() {
            let (moving, fixed) = monomial.split(|atom| self.mentions(atom, index));
            let body = Poly::monomial(moving.clone());
            let name = self.binder_name(index, &body);
            let diagonal = if moving.is_one() {
                Poly::one()
            } else if name == index {
                Poly::word(&[self.letter(
                    Matrix::Diag(index, moving),
                    Shape::new(extent, extent),
                    true,
                )])
            } else {
                let renamed = self.substitute(&body, index, &Poly::atom(name))?;
                self.nested(|this| this.diag(name, &renamed))?
            };
            result.add(self.mul(&Poly::term(coefficient.clone(), fixed, &[]), &diagonal)?);
        }
        Ok(result)
    }

    /// A diagonal letter times the next, if a law gives it.
    pub fn fuse_diagonal(
        &mut self,
        index: Atom,
        entry: &Monomial,
        next: Letter,
    ) -> Attempt<Option<Poly>> {
        let value = Poly::monomial(entry.clone());
        match &*self.matrix(next) {
            Matrix::Unit(position) => {
                Ok(Some(self.substitute(&value, index, &self.poly(*position))?.with_word(&[next])))
            }
            Matrix::Ones if !self.arms(index, entry).is_empty() => {
                let unit = self.unit(self.extent_of(index), &Poly::atom(index));
                let column = self.mul(&value, &unit)?;
                self.sum(index, &column).map(Some)
            }
            _ if self.shape(next).cols == ONE && self.divides_by_entry(index, entry, next) => {
                let unit = self.unit(self.extent_of(index), &Poly::atom(index));
                let weight = self.mul(&self.transpose(&unit), &Poly::word(&[next]))?;
                let column = self.product(&[&value, &weight, &unit])?;
                self.sum(index, &column).map(Some)
            }
            Matrix::Diag(other_index, other) => {
                self.cite(Law::Diagonal);
                let taken =
                    self.support(&value).without(index).join(&self.letter_facts(next).support);
                let name = self.free_index(self.extent_of(index), &taken.indices);
                let left = self.substitute(&value, index, &Poly::atom(name))?;
                let right = self.substitute(
                    &Poly::monomial(other.clone()),
                    *other_index,
                    &Poly::atom(name),
                )?;
                let product = self.mul(&left, &right)?;
                self.diag(name, &product).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Whether a diagonal's entry has the matching entry of the column in its denominator.
    fn divides_by_entry(&self, index: Atom, entry: &Monomial, column: Letter) -> bool {
        let is_unit = |letter| match *self.matrix(letter) {
            Matrix::Unit(at) => self.poly(at).as_atom() == Some(index),
            _ => false,
        };
        let is_entry = |atom| match &*self.scalar(atom) {
            Scalar::Chain(word) => [word.clone(), self.flipped_word(word)]
                .iter()
                .any(|word| matches!(**word, [unit, last] if last == column && is_unit(unit))),
            _ => false,
        };
        !self.word_mentions(&[column], index)
            && entry.powers().any(|(atom, power)| is_negative(power) && is_entry(atom))
    }

    /// The product of a scalar's values as the index runs.
    pub fn product_over(&mut self, index: Atom, factor: &Factored) -> Attempt<Poly> {
        self.cite(Law::Products);
        let extent = self.extent_of(index);
        let (moving, fixed) = factor.monomial.split(|atom| self.mentions(atom, index));
        let (positive, others) =
            moving.split(|atom| self.facts(atom).signs.within(Signs::POSITIVE));
        let logarithm = self.logarithm(&Factored::new(Rational::ONE, positive))?;
        let logarithm = self.sum(index, &logarithm)?;
        let mut product = self.exp(&logarithm)?;
        for (atom, exponent) in others.powers() {
            let power = self.product_of_atom(index, atom, extent, exponent)?;
            product = self.mul(&product, &power)?;
        }
        let fixed =
            self.power_of_extent(&Factored::new(factor.coefficient.clone(), fixed), extent)?;
        self.mul(&product, &fixed)
    }

    pub fn power_of_extent(&mut self, base: &Factored, extent: Extent) -> Attempt<Poly> {
        let exponent = self.poly(extent);
        match exponent.as_constant() {
            Some(exponent) => {
                let power = self.factored_power(base, &exponent)?;
                self.expand(&power)
            }
            None => self.symbolic_power(base, &exponent),
        }
    }

    fn product_of_atom(
        &mut self,
        index: Atom,
        atom: Atom,
        extent: Extent,
        exponent: &Rational,
    ) -> Attempt<Poly> {
        let name = self.binder_name(index, &Poly::atom(atom));
        if name != index {
            let renamed = self.substitute(&Poly::atom(atom), index, &Poly::atom(name))?;
            let renamed = self.factor(&renamed)?;
            let product = self.nested(|this| this.product_over(name, &renamed))?;
            return self.rational_power(&product, exponent);
        }
        let shape = Shape::new(extent, extent);
        let diagonal =
            Poly::word(&[self.letter(Matrix::Diag(index, Monomial::of(atom)), shape, true)]);
        let diagonal = self.operand(diagonal, shape);
        Ok(Poly::monomial(Monomial::power_of(self.atom(Scalar::Det(diagonal)), exponent.clone())))
    }
}
