//! Values are put in the place of indices.

use super::poly::{Atom, Letter, Poly};
use super::{Algebra, Attempt, Call, Head, Kept, Matrix, Scalar, Shape, Stuck, Support};
use crate::expr::Function;
use rustc_hash::FxHashMap;

/// Indices with their values, all to be put in at once.
struct Substitution {
    values: Vec<(Atom, Poly)>,
    atoms: FxHashMap<Atom, Poly>,
}

impl Algebra<'_> {
    /// Puts `value`, which must lie in the index's range, in its place.
    pub fn substitute(&mut self, poly: &Poly, index: Atom, value: &Poly) -> Attempt<Poly> {
        if value.as_atom() == Some(index) {
            return Ok(poly.clone());
        }
        self.substitute_all(poly, vec![(index, value.clone())])
    }

    pub fn substitute_all(&mut self, poly: &Poly, values: Vec<(Atom, Poly)>) -> Attempt<Poly> {
        let atoms = values.iter().cloned().collect();
        self.image(poly, &mut Substitution { values, atoms })
    }

    fn image(&mut self, poly: &Poly, with: &mut Substitution) -> Attempt<Poly> {
        let mut result = Poly::zero();
        for (coefficient, monomial, word) in poly.terms() {
            let (moving, fixed) = monomial.split(|atom| with.touches(&self.facts(atom).support));
            let mut term = Poly::term(coefficient.clone(), fixed, &[]);
            for (atom, exponent) in moving.powers() {
                let image = self.nested(|this| this.image_of_atom(atom, with))?;
                let power = self.rational_power(&image, exponent)?;
                term = self.mul(&term, &power)?;
            }
            let matrix = self.image_of_word(word, with)?;
            result.add(self.mul(&term, &matrix)?);
        }
        Ok(result)
    }

    /// What is defined for a running index is defined at all its values. A whole-numbered symbol
    /// has just one: that `A_k` is invertible must teach nothing of `A_l`.
    fn require_running(&self, with: &Substitution) -> Attempt<()> {
        let is_running = |(index, _): &(Atom, Poly)| self.is_running(*index);
        if with.values.iter().all(is_running) { Ok(()) } else { Err(Stuck) }
    }

    fn image_of_kept(&mut self, kept: Kept, with: &mut Substitution) -> Attempt<Poly> {
        self.image(&self.poly(kept), with)
    }

    fn image_of_word(&mut self, word: &[Letter], with: &mut Substitution) -> Attempt<Poly> {
        let moves = |letter: &Letter| with.touches(&self.letter_facts(*letter).support);
        let Some(first) = word.iter().position(moves) else { return Ok(Poly::word(word)) };
        let image = self.nested(|this| this.image_of_matrix(word[first], with))?;
        let image = self.oriented_like(word[first], image);
        let rest = self.image_of_word(&word[first + 1..], with)?;
        self.product(&[&Poly::word(&word[..first]), &image, &rest])
    }

    fn image_of_call(
        &mut self,
        call: &Call,
        shape: Shape,
        with: &mut Substitution,
    ) -> Attempt<Poly> {
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            arguments.push((self.image_of_kept(argument.value, with)?, argument.shape));
        }
        match call.head {
            Head::Function(function) => self.function(function, &arguments[0].0),
            Head::Power if shape == Shape::SCALAR => self.power(&arguments[0].0, &arguments[1].0),
            Head::Power => self.whole_matrix_power(&arguments[0].0, shape.rows, &arguments[1].0),
            head => self.call(head, arguments, shape),
        }
    }

    fn image_of_atom(&mut self, atom: Atom, with: &mut Substitution) -> Attempt<Poly> {
        if let Some(image) = with.atoms.get(&atom) {
            return Ok(image.clone());
        }
        let image = match &*self.scalar(atom) {
            Scalar::Pi | Scalar::Prime(_) | Scalar::Size(_) | Scalar::Index(..) => Poly::atom(atom),
            Scalar::Call(call) => self.image_of_call(call, Shape::SCALAR, with)?,
            Scalar::Chain(word) => self.image_of_word(word, with)?,
            Scalar::Trace(word) => {
                let matrix = self.image_of_word(word, with)?;
                self.trace(&matrix, self.word_shape(word).rows)?
            }
            Scalar::Det(operand) => {
                self.require_running(with)?;
                let matrix = self.image_of_kept(operand.value, with)?;
                self.determinant(&matrix, operand.shape.rows)?
            }
            Scalar::Sum(value) => self.image_of_kept(*value, with)?,
            Scalar::Delta(value) => {
                let value = self.image_of_kept(*value, with)?;
                self.delta(&value)
            }
            Scalar::Abs(inner) => {
                let inner = self.image_of_atom(*inner, with)?;
                self.function(Function::Abs, &inner)?
            }
            Scalar::Ln(inner) => {
                let inner = self.image_of_atom(*inner, with)?;
                self.function(Function::Ln, &inner)?
            }
            Scalar::Exp(exponent) => {
                let exponent = self.image(&Poly::monomial(exponent.clone()), with)?;
                self.exp(&exponent)?
            }
            Scalar::WholePower(base, exponent) => {
                let base = self.image_of_kept(*base, with)?;
                let exponent = self.image_of_kept(*exponent, with)?;
                self.power(&base, &exponent)?
            }
        };
        with.atoms.insert(atom, image.clone());
        Ok(image)
    }

    /// The body's image under a new name for its index, which captures nothing.
    fn image_of_body(
        &mut self,
        index: Atom,
        body: &Poly,
        with: &Substitution,
    ) -> Attempt<(Atom, Poly)> {
        let mut values = with.values.clone();
        values.retain(|(other, _)| *other != index);
        let free = self.support(body).without(index);
        let taken = values.iter().fold(free, |all, (_, value)| all.join(&self.support(value)));
        let renamed = self.free_index(self.extent_of(index), &taken.indices);
        values.push((index, Poly::atom(renamed)));
        Ok((renamed, self.substitute_all(body, values)?))
    }

    /// The image of the letter untransposed.
    fn image_of_matrix(&mut self, letter: Letter, with: &mut Substitution) -> Attempt<Poly> {
        let shape = self.letter_facts(letter).shape;
        match &*self.matrix(letter) {
            Matrix::Ones | Matrix::Block(..) => {
                Ok(Poly::word(&[Letter { transposed: false, ..letter }]))
            }
            Matrix::Call(call) => self.image_of_call(call, shape, with),
            Matrix::Unit(position) => {
                let position = self.image_of_kept(*position, with)?;
                Ok(self.unit(shape.rows, &position))
            }
            Matrix::Diag(index, entry) => {
                let (index, entry) =
                    self.image_of_body(*index, &Poly::monomial(entry.clone()), with)?;
                self.diag(index, &entry)
            }
            Matrix::Columns(index, column) => {
                let (index, column) = self.image_of_body(*index, &Poly::word(&[*column]), with)?;
                let unit = self.unit(shape.cols, &Poly::atom(index));
                let placed = self.mul(&column, &self.transpose(&unit))?;
                self.sum(index, &placed)
            }
            Matrix::Series(index, body) => {
                let (index, body) = self.image_of_body(*index, &self.poly(*body), with)?;
                self.sum(index, &body)
            }
            Matrix::Inverse(base) => {
                self.require_running(with)?;
                let base = self.image_of_kept(*base, with)?;
                self.inverse(&base, shape.rows)
            }
            Matrix::Root(base, degree) => {
                self.require_running(with)?;
                let base = self.image_of_kept(*base, with)?;
                self.root(&base, shape.rows, *degree)
            }
            Matrix::Kronecker(a, b) => {
                let left = self.image_of_kept(a.value, with)?;
                let right = self.image_of_kept(b.value, with)?;
                self.kronecker((&left, a.shape), (&right, b.shape))
            }
            Matrix::Vec(a) => {
                let matrix = self.image_of_kept(a.value, with)?;
                self.vec(&matrix, a.shape)
            }
        }
    }
}

impl Substitution {
    fn touches(&self, support: &Support) -> bool {
        self.values.iter().any(|(index, _)| support.indices.contains(index))
    }
}
