//! Inverses of matrices: in closed form where there is one, and else as new letters.

use std::collections::BTreeMap;

use super::blocks::Grid;
use super::poly::{Letter, Poly};
use super::signs::Signs;
use super::{Algebra, Attempt, Extent, Matrix, ONE, Shape, Stuck};
use crate::expr::Domain;
use crate::symbolic::proof::Law;

/// The most outer products in an update that is solved for.
const HIGHEST_UPDATE_RANK: usize = 3;

/// `A + Σ uᵢvᵢᵀ`, with an invertible `A`.
pub struct RankUpdate {
    pub base: Poly,
    base_inverse: Poly,
    columns: Vec<Poly>,
    rows: Vec<Poly>,
    /// The scalars `δᵢⱼ + vᵢᵀA⁻¹uⱼ`.
    pub capacitance: Grid,
}

impl Algebra<'_> {
    /// Of a matrix that the caller knows to be invertible.
    pub fn inverse(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Poly> {
        if extent == ONE {
            return self.reciprocal(matrix);
        }
        self.cite(Law::Inverses);
        let matrix = self.reduce(matrix)?;
        let matrix = self.simplify(&matrix)?;
        let inverse = self.nested(|this| this.inverse_of_simplified(&matrix, extent))?;
        self.reduce(&inverse)
    }

    fn inverse_of_simplified(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Poly> {
        self.assume_invertible(matrix, extent);
        match matrix.by_word().as_slice() {
            [] => return Err(Stuck),
            [(word, scalar)] => {
                self.assume_not_zero(scalar)?;
                let mut inverse = self.reciprocal(scalar)?;
                for part in self.square_parts(word) {
                    let factor = match part {
                        [letter] => self.inverse_of_letter(*letter)?,
                        _ => self.inverse_letter(&Poly::word(part), extent)?,
                    };
                    inverse = self.mul(&factor, &inverse)?;
                }
                return Ok(inverse);
            }
            _ => {}
        }
        if let Some((index, entry)) = self.as_diagonal(matrix, extent)? {
            self.assume_not_zero(&entry)?;
            let reciprocal = self.reciprocal(&entry)?;
            return self.diag(index, &reciprocal);
        }
        if let Some(inverse) = self.inverse_by_blocks(matrix)? {
            return Ok(inverse);
        }
        if let Some(update) = self.as_rank_update(matrix, extent)? {
            return self.inverse_of_update(&update);
        }
        if let Some([left, core, right]) = self.peeled(matrix)? {
            let core = self.inverse(&core, extent)?;
            return self.product(&[&right, &core, &left]);
        }
        self.inverse_letter(matrix, extent)
    }

    pub fn assume_not_zero(&mut self, scalar: &Poly) -> Attempt<()> {
        let factored = self.factor(scalar)?;
        self.assume(&factored, Signs::NOT_ZERO);
        Ok(())
    }

    pub fn inverse_of_letter(&mut self, letter: Letter) -> Attempt<Poly> {
        let (plain, shape) = (Letter { transposed: false, ..letter }, self.shape(letter));
        let inverse = match &*self.matrix(letter) {
            Matrix::Inverse(base) => (*self.poly(*base)).clone(),
            Matrix::Diag(index, entry) => {
                let reciprocal = self.reciprocal(&Poly::monomial(entry.clone()))?;
                self.diag(*index, &reciprocal)?
            }
            _ if self.domain(letter) == Some(Domain::Orthogonal) => {
                Poly::word(&[self.flipped(plain)])
            }
            _ if let Some([a, b]) = self.square_kronecker_factors(&[plain]) => {
                let left = self.inverse(&a.0, a.1.rows)?;
                let right = self.inverse(&b.0, b.1.rows)?;
                self.kronecker((&left, a.1), (&right, b.1))?
            }
            _ => {
                let kind = Matrix::Inverse(self.keep(Poly::word(&[plain])));
                let inverse = self.letter(kind, shape, self.letter_facts(letter).symmetric);
                self.letter_facts_mut(plain).inverse = Some(inverse);
                self.letter_facts_mut(inverse).inverse = Some(plain);
                Poly::word(&[inverse])
            }
        };
        Ok(self.oriented_like(letter, inverse))
    }

    /// The letter for an inverse, which serves every multiple of its matrix and of the transpose.
    fn inverse_letter(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Poly> {
        let transposed = self.transpose(matrix);
        for letter in self.all_letters() {
            let Matrix::Inverse(base) = *self.matrix(letter) else { continue };
            if !self.is_compound_inverse(letter) || self.shape(letter).rows != extent {
                continue;
            }
            let base = self.reduce(&self.poly(base))?;
            for (candidate, inverse) in [(matrix, letter), (&transposed, self.flipped(letter))] {
                if let Some(ratio) = self.ratio(candidate, &base)? {
                    self.rules.wanted.push(letter);
                    self.assume_not_zero(&ratio)?;
                    return self.over(&Poly::word(&[inverse]), &ratio);
                }
            }
        }
        let asymmetry = self.reduce(&matrix.minus(&transposed))?;
        let symmetric = self.simplify(&asymmetry)?.is_zero();
        let kind = Matrix::Inverse(self.keep(matrix.clone()));
        let letter = self.letter(kind, Shape::new(extent, extent), symmetric);
        self.rules.wanted.push(letter);
        Ok(Poly::word(&[letter]))
    }

    /// Invertible `L` and `R` around the matrix that make it shorter, as `L`, the product, `R`.
    pub fn peeled(&mut self, matrix: &Poly) -> Attempt<Option<[Poly; 3]>> {
        let longest = matrix.words().max_by_key(|word| word.len());
        let Some(&[first, .., last]) = longest.map(|word| word.as_slice()) else { return Ok(None) };
        let is_simple =
            |letter| self.is_invertible_letter(letter) && !self.is_compound_inverse(letter);
        if !is_simple(first) || !is_simple(last) {
            return Ok(None);
        }
        let (left, right) = (self.inverse_of_letter(first)?, self.inverse_of_letter(last)?);
        let core = self.product(&[&left, matrix, &right])?;
        Ok((core.letters().count() < matrix.letters().count()).then_some([left, core, right]))
    }

    pub fn as_rank_update(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Option<RankUpdate>> {
        let (outer, base) = matrix.split(|_, word| word.iter().any(|&l| self.shape(l).cols == ONE));
        if outer.is_zero() || !self.is_invertible(&base, extent)? {
            return Ok(None);
        }
        let (columns, rows): (Vec<_>, Vec<_>) = self.outer_products(&outer)?.into_iter().unzip();
        if columns.len() > HIGHEST_UPDATE_RANK {
            return Ok(None);
        }
        self.cite(Law::RankUpdate);
        let base_inverse = self.inverse(&base, extent)?;
        let mut capacitance = Grid::new();
        for (i, row) in rows.iter().enumerate() {
            let entries = columns.iter().enumerate().map(|(j, column)| {
                Ok(self
                    .product(&[row, &base_inverse, column])?
                    .plus(&Poly::integer((i == j).into())))
            });
            capacitance.push(entries.collect::<Attempt<_>>()?);
        }
        Ok(Some(RankUpdate { base, base_inverse, columns, rows, capacitance }))
    }

    /// Columns and rows, as few as can be seen.
    fn outer_products(&mut self, sum: &Poly) -> Attempt<Vec<(Poly, Poly)>> {
        let mut by_column = BTreeMap::<Poly, Poly>::new();
        for (word, scalar) in sum.by_word() {
            let at = word.iter().position(|&letter| self.shape(letter).rows == ONE).ok_or(Stuck)?;
            by_column
                .entry(Poly::word(&word[..at]))
                .or_default()
                .add(scalar.with_word(&word[at..]));
        }
        let mut products: Vec<(Poly, Poly)> = Vec::new();
        'columns: for (column, row) in by_column {
            for (known_column, known_row) in &mut products {
                if let Some(ratio) = self.ratio(&row, known_row)? {
                    known_column.add(self.mul(&ratio, &column)?);
                    continue 'columns;
                }
            }
            products.push((column, row));
        }
        Ok(products)
    }

    /// `X = A⁻¹ - Σ (Xuᵢ) vᵢᵀA⁻¹`. Times each `uⱼ`, that is a system in the columns `Xuᵢ` whose
    /// matrix is the capacitance.
    fn inverse_of_update(&mut self, update: &RankUpdate) -> Attempt<Poly> {
        let solution = self.inverse_of_scalars(&update.capacitance)?;
        let mut correction = Poly::zero();
        for (column, weights) in update.columns.iter().zip(&solution) {
            for (weight, row) in weights.iter().zip(&update.rows) {
                correction.add(self.product(&[weight, column, row])?);
            }
        }
        let correction =
            self.product(&[&update.base_inverse, &correction, &update.base_inverse])?;
        self.simplify(&update.base_inverse.minus(&correction))
    }
}
