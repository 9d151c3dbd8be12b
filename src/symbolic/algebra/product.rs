//! Products of normal forms, and the laws by which neighbouring letters fuse.

use super::poly::{
    Atom, Factored, Letter, Monomial, Poly, Word, as_integer, bits, floor, half, is_negative,
};
use super::signs::Signs;
use super::{Algebra, Attempt, Call, Extent, Head, Matrix, ONE, Scalar, Shape, Square, Stuck};
use crate::expr::{Domain, Function, Rational};
use crate::symbolic::proof::Law;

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
        if !(0..=HIGHEST_EXPANDED_POWER).contains(&exponent) {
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
                let sine = Call { head: Head::Function(Function::Sin), ..cosine.clone() };
                let square = Monomial::power_of(self.atom(Scalar::Call(sine)), 2.into());
                self.natural_power(&Poly::one().minus(&Poly::monomial(square)), whole()? / 2)
            }
            _ => Err(Stuck),
        }
    }

    pub fn is_cosine(&self, atom: Atom) -> bool {
        let cosine = Head::Function(Function::Cos);
        matches!(&*self.facts(atom).kind, Scalar::Call(call) if call.head == cosine)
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
    pub fn fuse(&mut self, a: Letter, b: Letter) -> Attempt<Option<Poly>> {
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
