//! Which indices and `wrt` symbols a value depends on, and the substitution of indices.

use rustc_hash::FxHashMap;

use super::algebra::{
    Algebra, Attempt, Bounds, Call, Extent, Head, Kept, Matrix, Operand, Scalar, Shape, Support,
};
use super::poly::{Atom, Letter, Monomial, Poly};

/// Indices with their values, all to be put in at once.
struct Substitution {
    values: Vec<(Atom, Poly)>,
    atoms: FxHashMap<Atom, Poly>,
}

impl Algebra<'_> {
    pub fn mentions(&self, atom: Atom, index: Atom) -> bool {
        self.facts(atom).support.indices.contains(&index)
    }

    pub fn word_mentions(&self, word: &[Letter], index: Atom) -> bool {
        word.iter().any(|&letter| self.letter_facts(letter).support.indices.contains(&index))
    }

    pub fn term_support(&self, monomial: &Monomial, word: &[Letter]) -> Support {
        let atoms = monomial.atoms().map(|atom| &self.facts(atom).support);
        let letters = word.iter().map(|&letter| &self.letter_facts(letter).support);
        atoms.chain(letters).fold(Support::default(), Support::join)
    }

    pub fn support(&self, poly: &Poly) -> Support {
        let terms = poly.terms().map(|(_, monomial, word)| self.term_support(monomial, word));
        terms.fold(Support::default(), |all, term| all.join(&term))
    }

    fn support_of_kept(&self, parts: impl IntoIterator<Item = Kept>) -> Support {
        parts.into_iter().fold(Support::default(), |all, p| all.join(&self.support(&self.poly(p))))
    }

    fn support_of_operands(&self, operands: &[Operand]) -> Support {
        self.support_of_kept(operands.iter().flat_map(|o| [o.value, o.shape.rows, o.shape.cols]))
    }

    fn support_of_call(&self, call: &Call) -> Support {
        let mut support = self.support_of_operands(&call.arguments);
        support.varies |= match call.head {
            Head::Symbol(symbol) | Head::DiagonalEntry(symbol) | Head::Apply(symbol, _) => {
                self.wrt.contains(&symbol)
            }
            Head::Node(id) if !self.wrt.is_empty() => {
                self.arena.symbols_in(&[id]).iter().any(|symbol| self.wrt.contains(symbol))
            }
            _ => false,
        };
        support
    }

    pub fn support_of_scalar(&self, kind: &Scalar, atom: Atom, bounds: Option<Bounds>) -> Support {
        let itself = Support { indices: [atom].into_iter().collect(), varies: false };
        match kind {
            Scalar::Pi | Scalar::Prime(_) | Scalar::Size(_) => Support::default(),
            Scalar::Index(extent, _) => itself.join(&self.support_of_kept([*extent])),
            Scalar::Call(call) if call.arguments.is_empty() && bounds.is_some_and(|b| b.whole) => {
                itself.join(&self.support_of_call(call))
            }
            Scalar::Call(call) => self.support_of_call(call),
            Scalar::Chain(word) | Scalar::Trace(word) => {
                self.term_support(&Monomial::default(), word)
            }
            Scalar::Det(operand) => self.support_of_operands(&[*operand]),
            Scalar::Sum(value) | Scalar::Delta(value) => self.support_of_kept([*value]),
            Scalar::Abs(inner) | Scalar::Ln(inner) => self.facts(*inner).support.clone(),
            Scalar::Exp(exponent) => self.term_support(exponent, &[]),
            Scalar::WholePower(base, exponent) => {
                self.support_of_kept([*base]).join(&self.term_support(exponent, &[]))
            }
        }
    }

    pub fn support_of_matrix(&self, kind: &Matrix, shape: Shape) -> Support {
        let bound =
            |body: Support, index: Atom| body.join(&self.facts(index).support).without(index);
        let inner = match kind {
            Matrix::Call(call) => self.support_of_call(call),
            Matrix::Ones => Support::default(),
            Matrix::Block(parts, _) => self.support_of_kept(parts.iter().copied()),
            Matrix::Unit(value) | Matrix::Inverse(value) | Matrix::Root(value, _) => {
                self.support_of_kept([*value])
            }
            Matrix::Diag(index, entry) => bound(self.term_support(entry, &[]), *index),
            Matrix::Columns(index, column) => {
                bound(self.letter_facts(*column).support.clone(), *index)
            }
            Matrix::Series(index, body) => bound(self.support_of_kept([*body]), *index),
            Matrix::Kronecker(a, b) => self.support_of_operands(&[*a, *b]),
            Matrix::Vec(a) => self.support_of_operands(&[*a]),
        };
        inner.join(&self.support_of_kept([shape.rows, shape.cols]))
    }

    pub fn extent_of(&self, index: Atom) -> Extent {
        self.facts(index).bounds.and_then(|bounds| bounds.high).expect("an index has a range")
    }

    /// The index of the lowest level that is not among `taken`.
    pub fn free_index(&mut self, extent: Extent, taken: &[Atom]) -> Atom {
        let mut level = 0;
        loop {
            let index = self.atom(Scalar::Index(extent, level));
            if !taken.contains(&index) {
                return index;
            }
            level += 1;
        }
    }

    /// The name that a binder of `index` over `body` must use, so that equal binders look equal.
    pub fn binder_name(&mut self, index: Atom, body: &Poly) -> Atom {
        self.free_index(self.extent_of(index), &self.support(body).without(index).indices)
    }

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
                self.function(crate::expr::Function::Abs, &inner)?
            }
            Scalar::Ln(inner) => {
                let inner = self.image_of_atom(*inner, with)?;
                self.function(crate::expr::Function::Ln, &inner)?
            }
            Scalar::Exp(exponent) => {
                let exponent = self.image(&Poly::monomial(exponent.clone()), with)?;
                self.exp(&exponent)?
            }
            Scalar::WholePower(base, exponent) => {
                let base = self.image_of_kept(*base, with)?;
                let exponent = self.image(&Poly::monomial(exponent.clone()), with)?;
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
                let base = self.image_of_kept(*base, with)?;
                self.inverse(&base, shape.rows)
            }
            Matrix::Root(base, degree) => {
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
