//! Roots of matrices, and powers whose exponent is no number.

use super::matrices::Definiteness;
use super::poly::{Letter, Poly, as_integer};
use super::{Algebra, Attempt, Call, Extent, Head, Matrix, Shape, Stuck};
use crate::expr::{Domain, Rational};
use crate::symbolic::proof::Law;

/// The most factors that are split off a power, as in `A^(N + 1) = A A A^(N - 1)`.
const MOST_SPLIT_FACTORS: i64 = 8;

impl Algebra<'_> {
    /// Of a matrix that the caller knows to be positive definite. The root is the one positive
    /// definite matrix with the right power, so any such matrix that can be seen is it.
    pub fn root(&mut self, matrix: &Poly, extent: Extent, degree: u32) -> Attempt<Poly> {
        self.cite(Law::Roots);
        let exponent = Rational::ONE / Rational::from(degree);
        if let Some((index, entry)) = self.as_diagonal(matrix, extent)? {
            let root = self.rational_power(&entry, &exponent)?;
            return self.diag(index, &root);
        }
        if let [(word, scalar)] = matrix.by_word().as_slice()
            && (word.is_empty() || self.is_positive(scalar))
        {
            let root = self.nested(|this| this.root_of_word(word, extent, degree))?;
            let scale = self.rational_power(scalar, &exponent)?;
            return self.mul(&scale, &root);
        }
        Ok(self.root_letter(matrix.clone(), extent, degree))
    }

    fn root_of_word(&mut self, word: &[Letter], extent: Extent, degree: u32) -> Attempt<Poly> {
        let part = &word[..word.len() / degree as usize];
        if part.repeat(degree as usize) == word
            && self.word_definiteness(part) == Definiteness::Definite
        {
            return Ok(Poly::word(part));
        }
        if let Some((first, inner, last)) = self.as_similar(word)
            && self.domain(first) == Some(Domain::Orthogonal)
        {
            let root = self.root(&Poly::word(inner), extent, degree)?;
            return self.between(&[first], &root, &[last]);
        }
        if let &[letter] = word
            && let Matrix::Inverse(base) = *self.matrix(letter)
        {
            let root = self.root(&self.poly(base), extent, degree)?;
            return self.inverse(&root, extent);
        }
        if let Some([a, b]) = self.square_kronecker_factors(word)
            && self.definiteness(&a.0).min(self.definiteness(&b.0)) == Definiteness::Definite
        {
            let left = self.root(&a.0, a.1.rows, degree)?;
            let right = self.root(&b.0, b.1.rows, degree)?;
            return self.kronecker((&left, a.1), (&right, b.1));
        }
        Ok(self.root_letter(Poly::word(word), extent, degree))
    }

    fn root_letter(&mut self, matrix: Poly, extent: Extent, degree: u32) -> Poly {
        let kind = Matrix::Root(self.keep(matrix), degree);
        let letter = self.letter(kind, Shape::new(extent, extent), true);
        self.rules.wanted.push(letter);
        Poly::word(&[letter])
    }

    /// The word as `L C L⁻¹`.
    fn as_similar<'w>(&self, word: &'w [Letter]) -> Option<(Letter, &'w [Letter], Letter)> {
        let [first, inner @ .., last] = word else { return None };
        let inverse = match self.letter_facts(*first).inverse {
            _ if self.domain(*first) == Some(Domain::Orthogonal) => self.flipped(*first),
            Some(inverse) if first.transposed => self.flipped(inverse),
            inverse => inverse?,
        };
        (inverse == *last).then_some((*first, inner, *last))
    }

    /// The caller knows that the exponent is whole, and not negative.
    pub fn whole_matrix_power(
        &mut self,
        base: &Poly,
        extent: Extent,
        exponent: &Poly,
    ) -> Attempt<Poly> {
        if let Some(times) = exponent.as_constant() {
            return self.natural_power(base, as_integer(&times).ok_or(Stuck)?);
        }
        self.cite(Law::MatrixPowers);
        if let Some((index, entry)) = self.as_diagonal_beside(base, extent, exponent)? {
            let power = self.power(&entry, exponent)?;
            return self.diag(index, &power);
        }
        let groups = base.by_word();
        let [(word, scalar)] = groups.as_slice() else {
            return self.power_letter(base, extent, exponent);
        };
        let power = if word.is_empty() {
            Poly::one()
        } else if let Some((first, inner, last)) = self.as_similar(word) {
            let inner = Poly::word(inner);
            let power = self.nested(|this| this.whole_matrix_power(&inner, extent, exponent))?;
            self.between(&[first], &power, &[last])?
        } else {
            self.power_letter(&Poly::word(word), extent, exponent)?
        };
        let scale = self.power(scalar, exponent)?;
        self.mul(&scale, &power)
    }

    /// A letter with the least exponent that is never negative, and the factors that are left.
    fn power_letter(&mut self, base: &Poly, extent: Extent, exponent: &Poly) -> Attempt<Poly> {
        let fits = |times: &i64| self.is_at_most(&Poly::integer(*times), exponent);
        let times = (1..=MOST_SPLIT_FACTORS).take_while(fits).last().unwrap_or(0);
        let (shape, flipped) = (Shape::new(extent, extent), self.transpose(base));
        let (symmetric, transposed) = (flipped == *base, flipped < *base);
        let arguments = vec![
            self.operand(flipped.min(base.clone()), shape),
            self.operand(exponent.minus(&Poly::integer(times)), Shape::SCALAR),
        ];
        let kind = Matrix::Call(Call { head: Head::Power, arguments });
        let letter = self.letter(kind, shape, symmetric);
        self.rules.wanted.push(letter);
        let factors = self.natural_power(base, times)?;
        self.mul(&factors, &Poly::word(&[Letter { transposed, ..letter }]))
    }
}
