//! The scalars that words close into: a word from a row to a column, and a trace.

use super::poly::{Letter, Poly, Word};
use super::{Algebra, Attempt, Extent, Matrix, ONE, Scalar, Stuck};
use crate::expr::Domain;
use crate::symbolic::proof::Law;

impl Algebra<'_> {
    /// The value of a word from a row to a column.
    pub fn chain(&mut self, word: Word) -> Attempt<Poly> {
        if let Some(known) = self.chains.get(&word) {
            return Ok(known.clone());
        }
        self.cite(Law::Transposes);
        let value = match self.least(vec![word.clone(), self.flipped_word(&word)])? {
            Least::Rewritten(value, _) => value,
            Least::Word(least) if self.is_above_diagonal(&least) => Poly::zero(),
            Least::Word(least) => match self.open_series(&least)? {
                Some((index, body)) => self.sum(index, &body)?,
                None => Poly::atom(self.atom(Scalar::Chain(least))),
            },
        };
        self.chains.insert(word, value.clone());
        Ok(value)
    }

    fn is_above_diagonal(&self, word: &[Letter]) -> bool {
        let &[row, matrix, col] = word else { return false };
        let (Matrix::Unit(row), Matrix::Unit(col)) = (&*self.matrix(row), &*self.matrix(col))
        else {
            return false;
        };
        let gap = self.poly(*col).minus(&self.poly(*row));
        self.domain(matrix) == Some(Domain::Lower)
            && self.is_positive(&if matrix.transposed { gap.negated() } else { gap })
    }

    pub fn trace(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Poly> {
        let mut result = Poly::zero();
        for (word, scalar) in matrix.by_word() {
            let trace = self.nested(|this| this.trace_of_word(&word, extent))?;
            result.add(self.mul(&scalar, &trace)?);
        }
        Ok(result)
    }

    fn trace_of_word(&mut self, word: &[Letter], extent: Extent) -> Attempt<Poly> {
        self.cite(Law::Traces);
        let [before @ .., last] = word else { return Ok((*self.poly(extent)).clone()) };
        if let Some(row) = word.iter().position(|&letter| self.shape(letter).rows == ONE) {
            return self.mul(&Poly::word(&word[row..]), &Poly::word(&word[..row]));
        }
        if let [first, inner @ ..] = before
            && let Some(fused) = self.fuse(*last, *first)?
        {
            let turned = self.between(&[], &fused, inner)?;
            return self.trace(&turned, self.shape(*last).rows);
        }
        if let Some((index, entry)) = self.as_diagonal(&Poly::word(word), extent)? {
            return self.sum(index, &entry);
        }
        if let Some([a, b]) = self.square_kronecker_factors(word) {
            let left = self.trace(&a.0, a.1.rows)?;
            let right = self.trace(&b.0, b.1.rows)?;
            return self.mul(&left, &right);
        }
        let turns = (0..word.len()).map(|at| Word::from([&word[at..], &word[..at]].concat()));
        let spellings = turns.flat_map(|turn| [self.flipped_word(&turn), turn]).collect();
        match self.least(spellings)? {
            Least::Rewritten(value, extent) => self.trace(&value, extent),
            Least::Word(least) => match self.open_series(&least)? {
                Some((index, body)) => {
                    let trace = self.trace(&body, self.word_shape(&least).rows)?;
                    self.sum(index, &trace)
                }
                None => Ok(Poly::atom(self.atom(Scalar::Trace(least)))),
            },
        }
    }

    /// Of words with one value, the least, or a rewriting of one that is less than them all.
    fn least(&mut self, spellings: Vec<Word>) -> Attempt<Least> {
        let mut least = spellings.iter().min_by_key(|word| self.rank(word)).ok_or(Stuck)?.clone();
        let mut rewritten = None;
        for word in &spellings {
            let Some(value) = self.rewrite_word(word)? else { continue };
            let greatest =
                value.words().max_by_key(|word| self.rank(word)).cloned().unwrap_or_default();
            if self.rank(&greatest) < self.rank(&least) {
                least = greatest;
                rewritten = Some(Least::Rewritten(value, self.word_shape(word).rows));
            }
        }
        Ok(rewritten.unwrap_or(Least::Word(least)))
    }
}
enum Least {
    Word(Word),
    /// With its number of rows.
    Rewritten(Poly, Extent),
}
