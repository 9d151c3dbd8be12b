//! Products of normal forms, and the scalars that words close into.

use super::algebra::{Algebra, Attempt, Extent, Head, Matrix, ONE, Scalar, Shape, Square, Stuck};
use super::law::Law;
use super::poly::{
    Atom, Factored, Letter, Monomial, Poly, Word, as_integer, bits, floor, half, is_negative,
};
use super::signs::Signs;
use crate::expr::{Domain, Function, Rational};

/// The most matrices in one product.
const LONGEST_WORD: usize = 32;
/// The most bits in a coefficient.
pub const LONGEST_COEFFICIENT: usize = 2048;
/// The highest power of a sum or a matrix that is multiplied out.
const HIGHEST_EXPANDED_POWER: i64 = 16;

impl Algebra<'_> {
    pub fn mul(&mut self, left: &Poly, right: &Poly) -> Attempt<Poly> {
        self.spend(left.len() * right.len())?;
        let mut result = Poly::zero();
        for (a, x, u) in left.terms() {
            for (b, y, v) in right.terms() {
                let (coefficient, monomial) = (a * b, x.times(y));
                if bits(&coefficient) > LONGEST_COEFFICIENT || u.len() + v.len() > LONGEST_WORD {
                    return Err(Stuck);
                }
                match self.join(u, v)? {
                    None => self.add_settled(
                        &mut result,
                        coefficient,
                        monomial,
                        [&u[..], v].concat().into(),
                    )?,
                    Some(joined) => {
                        for (c, z, word) in joined.terms() {
                            self.add_settled(
                                &mut result,
                                &coefficient * c,
                                monomial.times(z),
                                word.clone(),
                            )?;
                        }
                    }
                }
            }
        }
        Ok(result)
    }

    pub fn product(&mut self, factors: &[&Poly]) -> Attempt<Poly> {
        let mut factors = factors.iter().filter(|factor| !factor.is_one());
        let first = factors.next().map_or_else(Poly::one, |&first| first.clone());
        factors.try_fold(first, |product, factor| self.mul(&product, factor))
    }

    /// `middle` between two words.
    pub fn between(&mut self, left: &[Letter], middle: &Poly, right: &[Letter]) -> Attempt<Poly> {
        self.product(&[&Poly::word(left), middle, &Poly::word(right)])
    }

    pub fn natural_power(&mut self, base: &Poly, exponent: i64) -> Attempt<Poly> {
        if exponent > HIGHEST_EXPANDED_POWER {
            return Err(Stuck);
        }
        self.product(&vec![base; exponent as usize])
    }

    pub fn expand(&mut self, value: &Factored) -> Attempt<Poly> {
        let mut result = Poly::zero();
        self.add_settled(
            &mut result,
            value.coefficient.clone(),
            value.monomial.clone(),
            Word::new(),
        )?;
        Ok(result)
    }

    /// Adds a term, with the powers of its atoms brought into their ranges.
    pub fn add_settled(
        &mut self,
        sum: &mut Poly,
        coefficient: Rational,
        monomial: Monomial,
        word: Word,
    ) -> Attempt<()> {
        let excess = monomial.powers().find_map(|(atom, e)| Some((atom, self.excess(atom, e)?)));
        let Some((atom, excess)) = excess else {
            sum.add_term(coefficient, monomial, word);
            return Ok(());
        };
        self.nested(|this| {
            let value = this.value_of_excess(atom, &excess)?;
            let rest = monomial.over(&Monomial::power_of(atom, excess));
            this.spend(value.len())?;
            for (c, m, _) in value.terms() {
                this.add_settled(sum, &coefficient * c, rest.times(m), word.clone())?;
            }
            Ok(())
        })
    }

    /// The part of an atom's exponent that has a simpler value.
    fn excess(&self, atom: Atom, exponent: &Rational) -> Option<Rational> {
        let facts = self.facts(atom);
        let even_part = || floor(&(exponent * half())) * Rational::from(2);
        let excess = match (&*facts.kind, facts.square) {
            (_, Square::One) => even_part(),
            (_, Square::Itself) if !is_negative(exponent) => exponent - Rational::ONE,
            (Scalar::Prime(_), _) => floor(exponent),
            (Scalar::Sum(_), _) if !is_negative(exponent) => floor(exponent),
            (Scalar::Abs(inner), _) => match self.facts(*inner).signs {
                signs if signs.within(Signs::NOT_NEGATIVE) => exponent.clone(),
                signs if signs.negated().within(Signs::NOT_NEGATIVE) => floor(exponent),
                _ => even_part(),
            },
            _ if self.is_cosine(atom) && !is_negative(exponent) => even_part(),
            _ => return None,
        };
        (!excess.is_zero()).then_some(excess)
    }

    fn value_of_excess(&mut self, atom: Atom, excess: &Rational) -> Attempt<Poly> {
        let whole = || as_integer(excess).ok_or(Stuck);
        match &*self.scalar(atom) {
            _ if self.facts(atom).square != Square::Unknown => Ok(Poly::one()),
            Scalar::Prime(prime) => Ok(Poly::constant(whole_power(prime, whole()?)?)),
            Scalar::Sum(value) => self.natural_power(&self.poly(*value), whole()?),
            Scalar::Abs(inner) => {
                let is_flipped = !self.facts(*inner).signs.within(Signs::NOT_NEGATIVE);
                let sign = if is_flipped {
                    whole_power(&Rational::NEG_ONE, whole()?)?
                } else {
                    Rational::ONE
                };
                Ok(Poly::term(sign, Monomial::power_of(*inner, excess.clone()), &[]))
            }
            Scalar::Call(cosine) => {
                let sine =
                    super::algebra::Call { head: Head::Function(Function::Sin), ..cosine.clone() };
                let square = Monomial::power_of(self.atom(Scalar::Call(sine)), 2.into());
                self.natural_power(&Poly::one().minus(&Poly::monomial(square)), whole()? / 2)
            }
            _ => Err(Stuck),
        }
    }

    pub fn is_cosine(&self, atom: Atom) -> bool {
        matches!(&*self.facts(atom).kind, Scalar::Call(call) if call.head == Head::Function(Function::Cos))
    }

    /// The product of two words, if that is more than one after the other.
    fn join(&mut self, left: &[Letter], right: &[Letter]) -> Attempt<Option<Poly>> {
        let ([before @ .., last], [first, after @ ..]) = (left, right) else { return Ok(None) };
        self.nested(|this| {
            if let Some(fused) = this.fuse(*last, *first)? {
                return this.between(before, &fused, after).map(Some);
            }
            let row = left.iter().position(|&letter| this.shape(letter).rows == ONE);
            let column = right.iter().position(|&letter| this.shape(letter).cols == ONE);
            let (Some(row), Some(column)) = (row, column) else { return Ok(None) };
            let scalar = this.chain([&left[row..], &right[..=column]].concat().into())?;
            this.between(&left[..row], &scalar, &right[column + 1..]).map(Some)
        })
    }

    /// The product of two neighbours, if a law gives it.
    fn fuse(&mut self, a: Letter, b: Letter) -> Attempt<Option<Poly>> {
        if let Some(fused) = self.fuse_as_written(a, b)? {
            return Ok(Some(fused));
        }
        let fused = self.fuse_as_written(self.flipped(b), self.flipped(a))?;
        Ok(fused.map(|fused| self.transpose(&fused)))
    }

    fn fuse_as_written(&mut self, a: Letter, b: Letter) -> Attempt<Option<Poly>> {
        let is_inner_product = a.transposed && !b.transposed;
        let (law, fused) = match (&*self.matrix(a), &*self.matrix(b)) {
            _ if !a.transposed && self.letter_facts(a).inverse == Some(b) => {
                (Law::Inverses, Poly::one())
            }
            _ if self.flipped(a) == b && self.domain(a) == Some(Domain::Orthogonal) => {
                (Law::Orthogonal, Poly::one())
            }
            (Matrix::Diag(index, entry), _) => return self.fuse_diagonal(*index, entry, b),
            (Matrix::Kronecker(..) | Matrix::Vec(_), _) => return self.fuse_kronecker(a, b),
            (Matrix::Columns(index, column), Matrix::Unit(position))
                if !a.transposed && !b.transposed =>
            {
                (
                    Law::Sums,
                    self.substitute(&Poly::word(&[*column]), *index, &self.poly(*position))?,
                )
            }
            _ if !is_inner_product => return Ok(None),
            (Matrix::Ones, Matrix::Ones) => (Law::Sums, (*self.poly(self.shape(b).rows)).clone()),
            (Matrix::Ones, Matrix::Unit(_)) => (Law::Ring, Poly::one()),
            (Matrix::Ones, _) if self.is_simplex(b) => (Law::Simplex, Poly::one()),
            (Matrix::Ones, Matrix::Columns(_, column)) if self.is_simplex(*column) => {
                (Law::Simplex, self.row_of_ones(self.shape(b).cols))
            }
            (Matrix::Ones, Matrix::Block(..)) => {
                (Law::Blocks, self.row_of_ones(self.shape(b).cols))
            }
            (Matrix::Unit(i), Matrix::Unit(j)) => {
                (Law::Ring, self.delta(&self.poly(*i).minus(&self.poly(*j))))
            }
            (Matrix::Block(parts, i), Matrix::Block(others, j)) if parts == others => {
                (Law::Blocks, Poly::integer((i == j).into()))
            }
            _ => return Ok(None),
        };
        self.cite(law);
        Ok(Some(fused))
    }

    fn is_simplex(&self, letter: Letter) -> bool {
        self.domain(letter) == Some(Domain::Simplex) && self.shape(letter).cols == ONE
    }

    fn row_of_ones(&mut self, extent: Extent) -> Poly {
        let ones = self.ones(extent);
        self.transpose(&ones)
    }

    pub fn ones(&mut self, extent: Extent) -> Poly {
        self.column(Matrix::Ones, extent)
    }

    pub fn unit(&mut self, extent: Extent, position: &Poly) -> Poly {
        let position = self.keep(position.clone());
        self.column(Matrix::Unit(position), extent)
    }

    fn column(&mut self, kind: Matrix, extent: Extent) -> Poly {
        if extent == ONE {
            Poly::one()
        } else {
            Poly::word(&[self.letter(kind, Shape::new(extent, ONE), false)])
        }
    }

    /// One where the scalar is zero, and zero elsewhere.
    pub fn delta(&mut self, value: &Poly) -> Poly {
        if value.is_zero() || self.signs(value).within(Signs::NOT_ZERO) {
            return Poly::integer(value.is_zero().into());
        }
        let value = self.keep(if value.leads_negative() { value.negated() } else { value.clone() });
        Poly::atom(self.atom(Scalar::Delta(value)))
    }

    /// The value of a word from a row to a column.
    fn chain(&mut self, word: Word) -> Attempt<Poly> {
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

pub fn whole_power(base: &Rational, exponent: i64) -> Attempt<Rational> {
    let times = usize::try_from(exponent.unsigned_abs()).map_err(|_| Stuck)?;
    if base.is_one() || *base == Rational::NEG_ONE {
        return Ok(if times % 2 == 0 { Rational::ONE } else { base.clone() });
    }
    if bits(base).saturating_mul(times) > LONGEST_COEFFICIENT || (base.is_zero() && exponent < 0) {
        return Err(Stuck);
    }
    let power = Rational::from_parts(base.numerator().pow(times), base.denominator().pow(times));
    Ok(if exponent < 0 { Rational::ONE / power } else { power })
}
