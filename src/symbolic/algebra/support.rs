//! Which indices and `wrt` symbols a value depends on, and names for bound indices.

use super::poly::{Atom, Letter, Monomial, Poly};
use super::{Algebra, Bounds, Call, Extent, Head, Kept, Matrix, Operand, Scalar, Shape, Support};

impl Algebra<'_> {
    pub fn mentions(&self, atom: Atom, index: Atom) -> bool {
        self.facts(atom).support.indices.contains(&index)
    }

    /// Whether the atom is the index of a sum, and no symbol.
    pub fn is_running(&self, atom: Atom) -> bool {
        matches!(*self.facts(atom).kind, Scalar::Index(..))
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
            Scalar::WholePower(base, exponent) => self.support_of_kept([*base, *exponent]),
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
}
