//! Kronecker products and `vec`.

use super::poly::{Letter, Poly};
use super::{Algebra, Attempt, Extent, Matrix, ONE, Operand, Shape};
use crate::symbolic::proof::Law;

impl Algebra<'_> {
    pub fn kronecker(&mut self, left: (&Poly, Shape), right: (&Poly, Shape)) -> Attempt<Poly> {
        self.cite(Law::Kronecker);
        let mut result = Poly::zero();
        let (lefts, rights) = (self.reduce(left.0)?.by_word(), self.reduce(right.0)?.by_word());
        for (a, x) in &lefts {
            for (b, y) in &rights {
                let product =
                    self.nested(|this| this.kronecker_of_words((a, left.1), (b, right.1)))?;
                result.add(self.product(&[x, y, &product])?);
            }
        }
        Ok(result)
    }

    fn kronecker_of_words(
        &mut self,
        a: (&[Letter], Shape),
        b: (&[Letter], Shape),
    ) -> Attempt<Poly> {
        let (left, right) = (Poly::word(a.0), Poly::word(b.0));
        if a.1.cols == ONE && b.1.rows == ONE || a.1 == Shape::SCALAR || b.1 == Shape::SCALAR {
            return self.mul(&left, &right);
        }
        if a.1.rows == ONE && b.1.cols == ONE || left.is_one() && right.is_one() {
            return self.mul(&right, &left);
        }
        if let Some([first, second]) = self.kronecker_factors(a.0) {
            let inner = self.kronecker((&second.0, second.1), (&right, b.1))?;
            let inner_shape = self.kronecker_shape(second.1, b.1)?;
            return self.kronecker((&first.0, first.1), (&inner, inner_shape));
        }
        let flipped =
            [(self.transpose(&left), a.1.transposed()), (self.transpose(&right), b.1.transposed())];
        let written = [(left, a.1), (right, b.1)];
        let (symmetric, transposed) = (flipped == written, flipped < written);
        let [a, b] = written.min(flipped).map(|(value, shape)| self.operand(value, shape));
        let shape = self.kronecker_shape(a.shape, b.shape)?;
        Ok(Poly::word(&[Letter {
            transposed,
            ..self.letter(Matrix::Kronecker(a, b), shape, symmetric)
        }]))
    }

    fn kronecker_shape(&mut self, a: Shape, b: Shape) -> Attempt<Shape> {
        Ok(Shape::new(self.extent_product(a.rows, b.rows)?, self.extent_product(a.cols, b.cols)?))
    }

    fn extent_product(&mut self, a: Extent, b: Extent) -> Attempt<Extent> {
        let product = self.mul(&self.poly(a), &self.poly(b))?;
        Ok(self.keep(product))
    }

    fn kronecker_factors(&self, word: &[Letter]) -> Option<[(Poly, Shape); 2]> {
        let &[letter] = word else { return None };
        let Matrix::Kronecker(a, b) = *self.matrix(letter) else { return None };
        Some([a, b].map(|Operand { value, shape }| {
            let value = self.oriented_like(letter, (*self.poly(value)).clone());
            (value, if letter.transposed { shape.transposed() } else { shape })
        }))
    }

    pub fn square_kronecker_factors(&self, word: &[Letter]) -> Option<[(Poly, Shape); 2]> {
        self.kronecker_factors(word).filter(|factors| factors.iter().all(|(_, s)| s.rows == s.cols))
    }

    pub fn vec(&mut self, matrix: &Poly, shape: Shape) -> Attempt<Poly> {
        self.cite(Law::Kronecker);
        let mut result = Poly::zero();
        for (word, scalar) in self.reduce(matrix)?.by_word() {
            let stacked = match word.iter().position(|&letter| self.shape(letter).rows == ONE) {
                _ if shape.cols == ONE => Poly::word(&word),
                Some(row) => {
                    let weights = self.flipped_word(&word[row..]);
                    let (weights_shape, column_shape) =
                        (Shape::new(shape.cols, ONE), Shape::new(shape.rows, ONE));
                    self.kronecker_of_words(
                        (&weights, weights_shape),
                        (&word[..row], column_shape),
                    )?
                }
                None => {
                    let rows = self.extent_product(shape.rows, shape.cols)?;
                    let kind = Matrix::Vec(self.operand(Poly::word(&word), shape));
                    Poly::word(&[self.letter(kind, Shape::new(rows, ONE), false)])
                }
            };
            result.add(self.mul(&scalar, &stacked)?);
        }
        Ok(result)
    }

    /// The product of two neighbours, of which the first is a Kronecker product or a `vec`.
    pub fn fuse_kronecker(&mut self, first: Letter, second: Letter) -> Attempt<Option<Poly>> {
        let stacked = |letter: Letter| match *self.matrix(letter) {
            Matrix::Vec(matrix) if !letter.transposed => {
                Some((self.poly(matrix.value), matrix.shape))
            }
            _ => None,
        };
        let unstacked = stacked(self.flipped(first));
        match (self.kronecker_factors(&[first]), self.kronecker_factors(&[second]), stacked(second))
        {
            (Some([a, b]), Some([c, d]), _) if a.1.cols == c.1.rows && b.1.cols == d.1.rows => {
                let (left, right) = (self.mul(&a.0, &c.0)?, self.mul(&b.0, &d.0)?);
                let shapes = [Shape::new(a.1.rows, c.1.cols), Shape::new(b.1.rows, d.1.cols)];
                self.kronecker((&left, shapes[0]), (&right, shapes[1])).map(Some)
            }
            (Some([a, b]), _, Some((matrix, shape))) if shape == Shape::new(b.1.cols, a.1.cols) => {
                let product = self.product(&[&b.0, &matrix, &self.transpose(&a.0)])?;
                self.vec(&product, Shape::new(b.1.rows, a.1.rows)).map(Some)
            }
            (_, _, Some((matrix, shape)))
                if let Some((other, _)) = unstacked.filter(|(_, s)| *s == shape) =>
            {
                let product = self.mul(&self.transpose(&other), &matrix)?;
                self.trace(&product, shape.cols).map(Some)
            }
            _ => Ok(None),
        }
    }
}
