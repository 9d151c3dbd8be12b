//! Determinants. That of a sum is named after the simplest matrix that dividing by a term and
//! `|I + AB| = |I + BA|` lead to, so that the determinant lemma needs no rule of its own.

use super::matrices::Definiteness;
use super::poly::{Factored, Letter, Poly, Word};
use super::signs::Signs;
use super::{Algebra, Attempt, Extent, Matrix, ONE, Scalar, Shape};
use crate::expr::{Domain, Rational};
use crate::symbolic::proof::Law;

/// The most matrices that are tried as the name of one determinant.
const MOST_DETERMINANT_FORMS: usize = 40;

/// The determinant sought is this matrix's, times those of the factors to their powers.
#[derive(Clone)]
struct Form {
    matrix: Poly,
    extent: Extent,
    factors: Vec<(Poly, Extent, i64)>,
}

impl Algebra<'_> {
    pub fn determinant(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Poly> {
        if extent == ONE {
            return Ok(matrix.clone());
        }
        self.cite(Law::Determinants);
        let key = self.operand(matrix.clone(), Shape::new(extent, extent));
        if let Some(known) = self.determinants.get(&key) {
            return Ok(known.clone());
        }
        let simplified = self.simplify(matrix)?;
        let value = self.nested(|this| this.determinant_of_simplified(&simplified, extent))?;
        if self.is_invertible(&simplified, extent)? {
            let is_positive = self.definiteness(&simplified) != Definiteness::Unknown;
            let factored = self.factor(&value)?;
            self.assume(&factored, if is_positive { Signs::POSITIVE } else { Signs::NOT_ZERO });
        }
        self.determinants.insert(key, value.clone());
        Ok(value)
    }

    fn determinant_of_simplified(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Poly> {
        if let Some(value) = self.direct_determinant(matrix, extent)? {
            return Ok(value);
        }
        let (form, mut value) = self.simplest_form(matrix, extent)?;
        for (factor, extent, exponent) in form.factors {
            let factor = self.determinant(&factor, extent)?;
            let power = self.rational_power(&factor, &exponent.into())?;
            value = self.mul(&value, &power)?;
        }
        Ok(value)
    }

    /// The determinant, if no search is needed.
    fn direct_determinant(&mut self, matrix: &Poly, extent: Extent) -> Attempt<Option<Poly>> {
        if extent == ONE || matrix.is_zero() {
            return Ok(Some(matrix.clone()));
        }
        if let Some(value) = self.determinant_by_blocks(matrix)? {
            return Ok(Some(value));
        }
        if let Some((index, entry)) = self.as_diagonal(matrix, extent)? {
            let entry = self.factor(&entry)?;
            return self.product_over(index, &entry).map(Some);
        }
        if let [(word, scalar)] = matrix.by_word().as_slice() {
            let scalar = self.factor(scalar)?;
            let mut value = self.power_of_extent(&scalar, extent)?;
            for part in self.square_parts(word) {
                let factor = self.determinant_of_part(part, extent)?;
                value = self.mul(&value, &factor)?;
            }
            return Ok(Some(value));
        }
        let Some(update) = self.as_rank_update(matrix, extent)? else { return Ok(None) };
        self.cite(Law::Sylvester);
        let base = self.determinant(&update.base, extent)?;
        let capacitance = self.determinant_of_scalars(&update.capacitance)?;
        self.mul(&base, &capacitance).map(Some)
    }

    fn determinant_of_part(&mut self, part: &[Letter], extent: Extent) -> Attempt<Poly> {
        let whole = Poly::word(part);
        let &[letter] = part else { return Ok(self.determinant_atom(whole, extent)) };
        let (base, exponent) = match &*self.matrix(letter) {
            Matrix::Inverse(base) => (*base, Rational::NEG_ONE),
            Matrix::Root(base, degree) => (*base, Rational::ONE / Rational::from(*degree)),
            Matrix::Diag(index, entry) => {
                return self.product_over(*index, &Factored::new(Rational::ONE, entry.clone()));
            }
            _ if self.domain(letter) == Some(Domain::Lower) => {
                let index = self.free_index(extent, &self.support(&whole).indices);
                let unit = self.unit(extent, &Poly::atom(index));
                let entry = self.product(&[&self.transpose(&unit), &whole, &unit])?;
                let entry = self.factor(&entry)?;
                return self.product_over(index, &entry);
            }
            _ if let Some([a, b]) = self.square_kronecker_factors(part) => {
                let mut value = Poly::one();
                for (factor, other) in [(&a, &b), (&b, &a)] {
                    let base = self.determinant(&factor.0, factor.1.rows)?;
                    let power = self.power(&base, &self.poly(other.1.rows))?;
                    value = self.mul(&value, &power)?;
                }
                return Ok(value);
            }
            _ => return Ok(self.determinant_atom(whole, extent)),
        };
        let base = self.determinant(&self.poly(base), extent)?;
        self.rational_power(&base, &exponent)
    }

    fn determinant_atom(&mut self, matrix: Poly, extent: Extent) -> Poly {
        let matrix = self.operand(self.transpose(&matrix).min(matrix), Shape::new(extent, extent));
        Poly::atom(self.atom(Scalar::Det(matrix)))
    }

    /// The form, and the determinant of its matrix.
    fn simplest_form(&mut self, matrix: &Poly, extent: Extent) -> Attempt<(Form, Poly)> {
        let mut forms = vec![Form { matrix: matrix.clone(), extent, factors: Vec::new() }];
        let mut explored = 0;
        while explored < forms.len() && forms.len() < MOST_DETERMINANT_FORMS {
            for mut form in self.neighbours(&forms[explored])? {
                let reduced = self.reduce(&form.matrix)?;
                form.matrix = self.simplify(&reduced)?;
                if forms.iter().any(|known| known.matrix == form.matrix) {
                    continue;
                }
                if let Some(value) = self.direct_determinant(&form.matrix, form.extent)? {
                    return Ok((form, value));
                }
                forms.push(form);
            }
            explored += 1;
        }
        let cost = |form: &Form| {
            let letters: Word = form.matrix.letters().collect();
            let has_identity = form.matrix.coefficient_of(&[]).is_one();
            let name = self.transpose(&form.matrix).min(form.matrix.clone());
            (self.rank(&letters).inverses, !has_identity, letters.len(), name)
        };
        let simplest = (0..forms.len()).min_by_key(|&at| cost(&forms[at])).unwrap_or(0);
        let form = forms.swap_remove(simplest);
        let value = self.determinant_atom(form.matrix.clone(), form.extent);
        Ok((form, value))
    }

    fn neighbours(&mut self, form: &Form) -> Attempt<Vec<Form>> {
        let mut found = Vec::new();
        let with = |matrix, factor, exponent| {
            let factors = [&form.factors[..], &[(factor, form.extent, exponent)]].concat();
            Form { matrix, extent: form.extent, factors }
        };
        for (word, scalar) in form.matrix.by_word() {
            let term = scalar.with_word(&word);
            let is_plain = !word.iter().any(|&letter| self.is_compound_inverse(letter));
            if is_plain && !term.is_one() && self.is_invertible(&term, form.extent)? {
                let inverse = self.inverse(&term, form.extent)?;
                found.push(with(self.mul(&inverse, &form.matrix)?, term, 1));
            }
        }
        if let Some([left, core, right]) = self.peeled(&form.matrix)? {
            let mut peeled = with(core, left, -1);
            peeled.factors.push((right, form.extent, -1));
            found.push(peeled);
        }
        for side in [form.matrix.clone(), self.transpose(&form.matrix)] {
            let mut firsts: Vec<_> = side.words().map(|word| word.first().copied()).collect();
            firsts.dedup();
            for &first in firsts.iter().flatten() {
                let letter = Poly::word(&[first]);
                let (led, others) = side.split(|_, word| word.first() == Some(&first));
                let tails = without_first_letters(&led);
                if others.is_zero() && self.shape(first).cols == form.extent {
                    found.push(with(tails, letter, 1));
                    continue;
                }
                if self.is_compound_inverse(first) {
                    let base = self.inverse_of_letter(first)?;
                    found.push(with(self.mul(&base, &others)?.plus(&tails), base, -1));
                }
                // `|cI + AB| = |cI + BA|` needs `c = 1`, or square factors.
                let is_square = self.shape(first).cols == form.extent;
                if others.is_one() || is_square && others.letters().next().is_none() {
                    self.cite(Law::Sylvester);
                    let matrix = self.mul(&tails, &letter)?.plus(&others);
                    let matrix = self.transpose(&matrix).min(matrix);
                    found.push(Form {
                        matrix,
                        extent: self.shape(first).cols,
                        factors: form.factors.clone(),
                    });
                }
            }
        }
        Ok(found)
    }
}

fn without_first_letters(matrix: &Poly) -> Poly {
    let mut tails = Poly::zero();
    for (coefficient, monomial, word) in matrix.terms() {
        tails.add_term(coefficient.clone(), monomial.clone(), Word::from_slice(&word[1..]));
    }
    tails
}
