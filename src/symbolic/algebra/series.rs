//! Sums over an index, as matrix products wherever they can be.
//!
//! With `eₙ` the unit column, `tₙ` is `tᵀeₙ` and `xₙ` is `Xeₙ`, so `Σ A eₙ f(n) eₙᵀ B` is
//! `A diag(f) B`. That is how `Σ φₙφₙᵀ` and `ΦᵀΦ` come to be one word.

use super::poly::{Atom, Letter, Monomial, Poly, Word, is_negative};
use super::signs::Signs;
use super::{Algebra, Attempt, Matrix, ONE, Scalar, Shape, Stuck};
use crate::expr::Rational;
use crate::symbolic::proof::Law;

impl Algebra<'_> {
    pub fn sum(&mut self, index: Atom, body: &Poly) -> Attempt<Poly> {
        self.cite(Law::Sums);
        let mut total = Poly::zero();
        for (coefficient, monomial, word) in self.with_proper_fractions(index, body)?.terms() {
            let (moving, fixed) = monomial.split(|atom| self.mentions(atom, index));
            let sum = self.nested(|this| this.sum_term(index, moving, word))?;
            total.add(self.mul(&Poly::term(coefficient.clone(), fixed, &[]), &sum)?);
        }
        Ok(total)
    }

    fn sum_term(&mut self, index: Atom, moving: Monomial, word: &[Letter]) -> Attempt<Poly> {
        let term = Poly::term(Rational::ONE, moving.clone(), word);
        if let Some((_, value)) =
            moving.atoms().find_map(|atom| self.solve_delta(atom, |i| i == index))
        {
            return self.substitute(&term, index, &value);
        }
        let moves = |letter: &Letter| self.word_mentions(&[*letter], index);
        let (Some(first), Some(last)) = (word.iter().position(moves), word.iter().rposition(moves))
        else {
            let sum = self.sum_scalar(index, moving)?;
            return Ok(sum.with_word(word));
        };
        let is_column = |letter| self.shape(letter).cols == ONE;
        let is_row = |letter| self.shape(letter).rows == ONE;
        let middle = match word[first..=last] {
            [column, row] if is_column(column) => {
                let (left, right) =
                    (self.spread(index, column)?, self.spread(index, self.flipped(row))?);
                let diagonal = self.diag(index, &Poly::monomial(moving))?;
                self.between(&left, &diagonal, &self.flipped_word(&right))?
            }
            [column] if is_column(column) => self.sum_column(index, moving, column)?,
            [row] if is_row(row) => {
                let sum = self.sum_column(index, moving, self.flipped(row))?;
                self.transpose(&sum)
            }
            _ => self.series(index, moving, &word[first..=last])?,
        };
        self.between(&word[..first], &middle, &word[last + 1..])
    }

    /// An index that a delta fixes, and its value, if that is in its range.
    pub fn solve_delta(&self, atom: Atom, wanted: impl Fn(Atom) -> bool) -> Option<(Atom, Poly)> {
        let Scalar::Delta(argument) = *self.scalar(atom) else { return None };
        let argument = self.poly(argument);
        argument
            .atoms()
            .filter(|&index| self.mentions(index, index) && wanted(index))
            .filter_map(|index| {
                let (slope, rest) = argument.linear_in(index)?;
                let value = rest.scaled(&(Rational::NEG_ONE / slope.as_constant()?));
                let bounds = self.facts(index).bounds?;
                let is_in_range = self.is_whole(&value)
                    && !self.support(&value).indices.contains(&index)
                    && self.is_between(&value, &self.poly(bounds.low), &self.poly(bounds.high?));
                is_in_range.then_some((index, value))
            })
            .last()
    }

    /// The word whose columns are the values of a column letter.
    fn spread(&mut self, index: Atom, column: Letter) -> Attempt<Word> {
        let (extent, rows) = (self.extent_of(index), self.shape(column).rows);
        if let Matrix::Unit(position) = *self.matrix(column)
            && rows == extent
            && self.poly(position).as_atom() == Some(index)
        {
            return Ok(Word::new());
        }
        let body = Poly::word(&[column]);
        let name = self.binder_name(index, &body);
        let column = self.substitute(&body, index, &Poly::atom(name))?.as_letter().ok_or(Stuck)?;
        Ok(Word::from_slice(&[self.letter(
            Matrix::Columns(name, column),
            Shape::new(rows, extent),
            false,
        )]))
    }

    /// The chains of the monomial that have the index at one end only, longest first, each as a
    /// word that ends in that end.
    pub fn arms(&self, index: Atom, monomial: &Monomial) -> Vec<(Atom, Word)> {
        let mut arms = Vec::new();
        for (atom, word) in self.chains_in(monomial) {
            let ends_moving = |word: &Word| !self.word_mentions(&word[..word.len() - 1], index);
            arms.extend(
                [self.flipped_word(&word), word].into_iter().find(ends_moving).map(|w| (atom, w)),
            );
        }
        arms.sort_by_key(|(_, word)| (std::cmp::Reverse(word.len()), word.clone()));
        arms
    }

    fn chains_in(&self, monomial: &Monomial) -> Vec<(Atom, Word)> {
        let whole = monomial.powers().filter(|(_, e)| e.is_int() && !is_negative(e));
        whole
            .filter_map(|(atom, _)| match &*self.scalar(atom) {
                Scalar::Chain(word) => Some((atom, word.clone())),
                _ => None,
            })
            .collect()
    }

    /// Takes from the monomial a factor that is an entry of some column, and gives that column.
    fn take_column(&mut self, index: Atom, monomial: &mut Monomial) -> Attempt<Poly> {
        let Some((atom, word)) = self.arms(index, monomial).into_iter().next() else {
            return Ok(self.ones(self.extent_of(index)));
        };
        *monomial = monomial.over(&Monomial::of(atom));
        let spread = self.spread(index, word[word.len() - 1])?;
        Ok(Poly::word(&self.flipped_word(&[&word[..word.len() - 1], &spread].concat())))
    }

    fn sum_column(&mut self, index: Atom, mut weight: Monomial, column: Letter) -> Attempt<Poly> {
        let columns = self.spread(index, column)?;
        let weights = self.take_column(index, &mut weight)?;
        let diagonal = self.diag(index, &Poly::monomial(weight))?;
        self.product(&[&Poly::word(&columns), &diagonal, &weights])
    }

    fn sum_scalar(&mut self, index: Atom, mut term: Monomial) -> Attempt<Poly> {
        if let Some(sum) = self.closed_form(index, &term)? {
            return Ok(sum);
        }
        let is_loop =
            |(_, word): &(Atom, Word)| !self.word_mentions(&word[1..word.len() - 1], index);
        if self.arms(index, &term).is_empty()
            && let Some((atom, word)) = self.chains_in(&term).into_iter().find(is_loop)
        {
            let left = self.spread(index, self.flipped(word[0]))?;
            let right = self.spread(index, word[word.len() - 1])?;
            let matrix = self.between(
                &self.flipped_word(&left),
                &Poly::word(&word[1..word.len() - 1]),
                &right,
            )?;
            let diagonal = self.diag(index, &Poly::monomial(term.over(&Monomial::of(atom))))?;
            let weighted = self.mul(&matrix, &diagonal)?;
            return self.trace(&weighted, self.extent_of(index));
        }
        let left = self.take_column(index, &mut term)?;
        let right = self.take_column(index, &mut term)?;
        let diagonal = self.diag(index, &Poly::monomial(term))?;
        self.product(&[&self.transpose(&left), &diagonal, &right])
    }

    fn series(&mut self, index: Atom, moving: Monomial, word: &[Letter]) -> Attempt<Poly> {
        let body = Poly::term(Rational::ONE, moving, word);
        let name = self.binder_name(index, &body);
        if name != index {
            let renamed = self.substitute(&body, index, &Poly::atom(name))?;
            return self.sum(name, &renamed);
        }
        let (shape, flipped) = (self.word_shape(word), self.transpose(&body));
        let (symmetric, transposed) = (flipped == body, flipped < body);
        let (body, shape) = if transposed { (flipped, shape.transposed()) } else { (body, shape) };
        let kind = Matrix::Series(index, self.keep(body));
        Ok(Poly::word(&[Letter { transposed, ..self.letter(kind, shape, symmetric) }]))
    }

    /// A word with a series in it, as the term of that series.
    pub fn open_series(&mut self, word: &[Letter]) -> Attempt<Option<(Atom, Poly)>> {
        for (at, &letter) in word.iter().enumerate() {
            if let Matrix::Series(index, body) = *self.matrix(letter) {
                let taken = self.term_support(&Monomial::default(), word);
                let name = self.free_index(self.extent_of(index), &taken.indices);
                let body = self.substitute(&self.poly(body), index, &Poly::atom(name))?;
                let body = self.oriented_like(letter, body);
                return Ok(Some((name, self.between(&word[..at], &body, &word[at + 1..])?)));
            }
        }
        Ok(None)
    }

    /// Divides out denominators that move with the index, as in `x/(x + 1) = 1 - 1/(x + 1)`:
    /// once the terms are summed apart, they can no longer be brought together.
    pub fn with_proper_fractions(&mut self, index: Atom, value: &Poly) -> Attempt<Poly> {
        let (mut proper, mut open) = (Poly::zero(), value.clone());
        while !open.is_zero() {
            self.spend(open.len())?;
            for (coefficient, monomial, word) in std::mem::take(&mut open).terms() {
                let term = Poly::term(coefficient.clone(), monomial.clone(), word);
                match monomial.atoms().find_map(|atom| self.division_step(index, atom, monomial)) {
                    Some(one) => open.add(self.mul(&term, &one)?),
                    None => proper.add(term),
                }
            }
        }
        Ok(proper)
    }

    /// One, written as `(sum - rest) / lead`, if the monomial has `lead / sum` in it.
    fn division_step(&self, index: Atom, atom: Atom, monomial: &Monomial) -> Option<Poly> {
        let Scalar::Sum(sum) = *self.facts(atom).kind else { return None };
        if !self.mentions(atom, index) || monomial.exponent(atom) > Rational::NEG_ONE {
            return None;
        }
        let sum = self.poly(sum);
        let parts = |monomial: &Monomial| monomial.split(|atom| self.mentions(atom, index));
        let (coefficient, lead, _) =
            sum.terms().max_by_key(|(_, monomial, _)| parts(monomial).0)?;
        let (moving, fixed) = parts(lead);
        let divides = monomial.is_multiple_of(&moving)
            && self.monomial_signs(&fixed).within(Signs::NOT_ZERO)
            && sum.terms().filter(|(_, other, _)| parts(other).0 == moving).count() == 1;
        divides.then(|| {
            let rest = sum.minus(&Poly::term(coefficient.clone(), lead.clone(), &[]));
            Poly::atom(atom).minus(&rest).shifted(&(Rational::ONE / coefficient), &lead.inverse())
        })
    }
}
