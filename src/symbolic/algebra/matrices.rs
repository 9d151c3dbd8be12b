//! What is known of a matrix: whether it is definite, invertible or diagonal.

use super::poly::{Atom, Factored, Letter, Poly};
use super::signs::Signs;
use super::{Algebra, Attempt, Extent, Matrix, Operand, Shape};
use crate::expr::Domain;

/// The last two are symmetric, with no negative eigenvalue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Definiteness {
    Unknown,
    Semidefinite,
    Definite,
}

impl Definiteness {
    pub fn of_scalar(signs: Signs) -> Self {
        match signs {
            _ if signs.within(Signs::POSITIVE) => Self::Definite,
            _ if signs.within(Signs::NOT_NEGATIVE) => Self::Semidefinite,
            _ => Self::Unknown,
        }
    }

    /// The signs of such a matrix's trace or determinant.
    pub fn signs(self) -> Signs {
        match self {
            Self::Definite => Signs::POSITIVE,
            Self::Semidefinite => Signs::NOT_NEGATIVE,
            Self::Unknown => Signs::ANY,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        if self.min(other) == Self::Unknown { Self::Unknown } else { self.max(other) }
    }
}

impl Algebra<'_> {
    pub fn definiteness(&self, matrix: &Poly) -> Definiteness {
        let terms = matrix.by_word().into_iter().map(|(word, scalar)| {
            Definiteness::of_scalar(self.signs(&scalar)).min(self.word_definiteness(&word))
        });
        terms.fold(Definiteness::Semidefinite, Definiteness::plus)
    }

    /// `U C Uᵀ` is semidefinite if `C` is, and definite if `C` is and `U` is invertible.
    pub fn word_definiteness(&self, word: &[Letter]) -> Definiteness {
        if *self.flipped_word(word) != *word {
            return Definiteness::Unknown;
        }
        let (outer, rest) = word.split_at(word.len() / 2);
        let middle = match word.len() % 2 {
            1 => self.letter_facts(rest[0]).definiteness,
            _ => Definiteness::Definite,
        };
        if self.is_invertible_word(outer)
            || self.is_invertible_word(word) && middle == Definiteness::Definite
        {
            middle
        } else {
            middle.min(Definiteness::Semidefinite)
        }
    }

    /// Brings what is known of a letter up to date with what is known of its parts.
    pub fn derive_properties(&mut self, letter: Letter) {
        let definiteness = self.definiteness_of_kind(letter);
        let invertible = definiteness == Definiteness::Definite || self.is_invertible_kind(letter);
        let facts = self.letter_facts_mut(letter);
        facts.invertible |= invertible;
        facts.definiteness = match facts.definiteness.max(definiteness) {
            Definiteness::Semidefinite if facts.invertible => Definiteness::Definite,
            known => known,
        };
    }

    fn definiteness_of_kind(&self, letter: Letter) -> Definiteness {
        let of = |kept| self.definiteness(&self.poly(kept));
        match &*self.matrix(letter) {
            Matrix::Root(..) => Definiteness::Definite,
            Matrix::Diag(_, entry) => Definiteness::of_scalar(self.monomial_signs(entry)),
            Matrix::Series(_, body) => of(*body),
            Matrix::Kronecker(a, b) => of(a.value).min(of(b.value)),
            Matrix::Inverse(base) if of(*base) != Definiteness::Unknown => Definiteness::Definite,
            _ if self.domain(letter) == Some(Domain::Spd) => Definiteness::Definite,
            _ => Definiteness::Unknown,
        }
    }

    pub fn is_invertible_letter(&self, letter: Letter) -> bool {
        self.letter_facts(letter).invertible
    }

    fn is_invertible_kind(&self, letter: Letter) -> bool {
        let is_invertible = |operand: &Operand| {
            self.poly(operand.value).as_word().is_some_and(|word| self.is_invertible_word(word))
        };
        match &*self.matrix(letter) {
            Matrix::Inverse(_) => true,
            Matrix::Diag(_, entry) => self.monomial_signs(entry).within(Signs::NOT_ZERO),
            Matrix::Kronecker(a, b) => is_invertible(a) && is_invertible(b),
            _ => matches!(self.domain(letter), Some(Domain::Orthogonal | Domain::Lower)),
        }
    }

    /// The shortest square words whose product is this square word.
    pub fn square_parts<'w>(&self, word: &'w [Letter]) -> Vec<&'w [Letter]> {
        let Some(&first) = word.first() else { return Vec::new() };
        let extent = self.shape(first).rows;
        word.split_inclusive(|&letter| self.shape(letter).cols == extent).collect()
    }

    pub fn is_invertible_word(&self, word: &[Letter]) -> bool {
        self.square_parts(word).into_iter().all(|part| match part {
            [letter] => self.is_invertible_letter(*letter),
            _ => self.inverted.iter().any(|matrix| {
                let known = self.poly(matrix.value);
                known.as_word().is_some_and(|w| **w == *part || *self.flipped_word(w) == *part)
            }),
        })
    }

    pub fn is_invertible(&mut self, matrix: &Poly, extent: Extent) -> Attempt<bool> {
        match matrix.by_word().as_slice() {
            [] => return Ok(false),
            [(word, scalar)] => return Ok(self.is_invertible_word(word) && self.is_unit(scalar)?),
            _ if self.definiteness(matrix) == Definiteness::Definite => return Ok(true),
            _ => {}
        }
        for known in self.inverted.clone().into_iter().filter(|known| known.shape.rows == extent) {
            let known = self.poly(known.value);
            for candidate in [self.transpose(&known), (*known).clone()] {
                if let Some(ratio) = self.ratio(matrix, &candidate)? {
                    return self.is_unit(&ratio);
                }
            }
        }
        Ok(false)
    }

    /// Learns that a matrix is invertible, and so is each square factor of it.
    pub fn assume_invertible(&mut self, matrix: &Poly, extent: Extent) {
        let groups = matrix.by_word();
        let [(word, _)] = groups.as_slice() else {
            return self.note_inverted(matrix.clone(), extent);
        };
        for part in self.square_parts(word) {
            match *part {
                [letter] if self.is_invertible_letter(letter) => {}
                [letter] => self.note_invertible_letter(letter),
                _ => self.note_inverted(Poly::word(part), extent),
            }
        }
    }

    fn note_invertible_letter(&mut self, letter: Letter) {
        self.letter_facts_mut(letter).invertible = true;
        self.has_learnt = true;
        if let Matrix::Diag(_, entry) = &*self.matrix(letter) {
            let entry = Factored::new(1.into(), entry.clone());
            self.assume(&entry, Signs::NOT_ZERO);
        }
    }

    fn note_inverted(&mut self, matrix: Poly, extent: Extent) {
        let matrix = self.operand(matrix, Shape::new(extent, extent));
        if !self.inverted.contains(&matrix) {
            self.inverted.push(matrix);
            self.has_learnt = true;
        }
    }

    /// An index, and the entry at it, if the matrix is made of diagonal letters alone.
    pub fn as_diagonal(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Option<(Atom, Poly)>> {
        self.as_diagonal_beside(matrix, extent, &Poly::zero())
    }

    /// The same, with an index that is not free in `other` either.
    pub fn as_diagonal_beside(
        &mut self,
        matrix: &Poly,
        extent: Extent,
        other: &Poly,
    ) -> Attempt<Option<(Atom, Poly)>> {
        let is_diagonal = |letter| matches!(*self.matrix(letter), Matrix::Diag(..));
        if matrix.letters().next().is_none() || !matrix.letters().all(is_diagonal) {
            return Ok(None);
        }
        let taken = self.support(matrix).join(&self.support(other));
        let index = self.free_index(extent, &taken.indices);
        let unit = self.unit(extent, &Poly::atom(index));
        let entry = self.product(&[&self.transpose(&unit), matrix, &unit])?;
        Ok(Some((index, entry)))
    }
}
