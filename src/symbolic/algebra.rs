//! The state of one attempt: what atoms and letters stand for, what is known of them, the budget.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::completion::Rules;
use super::law::Law;
use super::poly::{Atom, Letter, Monomial, Poly, Word};
use super::signs::Signs;
use crate::expr::{Arena, Function, Id, Rational, SizeId, SymbolId};

/// How deeply the prover's recursions may nest, all counted together.
const DEEPEST_PROOF_NESTING: usize = 150;

/// The attempt has run out of its budget, or met what it cannot put in normal form.
#[derive(Clone, Copy, Debug)]
pub struct Stuck;

pub type Attempt<T> = Result<T, Stuck>;

/// An interned [`Poly`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kept(u32);

/// A number of rows, columns or terms: whole, at least one, and free of bound indices.
pub type Extent = Kept;

pub const ONE: Extent = Kept(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub rows: Extent,
    pub cols: Extent,
}

impl Shape {
    pub const SCALAR: Self = Self::new(ONE, ONE);

    pub const fn new(rows: Extent, cols: Extent) -> Self {
        Self { rows, cols }
    }

    pub const fn transposed(self) -> Self {
        Self::new(self.cols, self.rows)
    }
}

/// A value with its shape, which an identity or a zero does not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operand {
    pub value: Kept,
    pub shape: Shape,
}

/// Something of which only this is known: equal arguments give equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub head: Head,
    pub arguments: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// Of a family's indices, if any.
    Symbol(SymbolId),
    /// The entry of a diagonal symbol: of a family's indices, then the position.
    DiagonalEntry(SymbolId),
    /// An arbitrary function's derivative of this order: of the arguments, then the directions.
    Apply(SymbolId, usize),
    Function(Function),
    Power,
    /// A node that is kept whole, as a function of its free variables.
    Node(Id),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Pi,
    /// A whole number with no small factor but itself, for the sake of its roots and logarithm.
    Prime(Rational),
    Size(SizeId),
    /// Runs from one to the extent. A binder takes the lowest level that its body leaves free.
    Index(Extent, u32),
    Call(Call),
    /// A word from a row to a column.
    Chain(Word),
    Trace(Word),
    Det(Operand),
    /// A sum as one factor: monic, without a common monomial, and with an exponent below one.
    Sum(Kept),
    Abs(Atom),
    /// The logarithm of the absolute value.
    Ln(Atom),
    Exp(Monomial),
    /// An atom of unknown sign, or minus one, to a whole exponent.
    WholePower(Kept, Monomial),
    /// One where the argument is zero, and zero elsewhere.
    Delta(Kept),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Matrix {
    Call(Call),
    /// A column of ones.
    Ones,
    /// The unit column at a position.
    Unit(Kept),
    /// The columns of the identity that belong to one of these parts.
    Block(Vec<Extent>, usize),
    /// The diagonal matrix of the monomial's values as the index runs.
    Diag(Atom, Monomial),
    /// The column's values side by side.
    Columns(Atom, Letter),
    /// A sum over the index that is no product of matrices.
    Series(Atom, Kept),
    Inverse(Kept),
    /// The positive definite root of this degree.
    Root(Kept, u32),
    /// Of two words.
    Kronecker(Operand, Operand),
    Vec(Operand),
}

/// What a value depends on.
#[derive(Clone, Debug, Default)]
pub struct Support {
    /// Free indices, and whole-numbered symbols, which serve as indices too.
    pub indices: SmallVec<[Atom; 4]>,
    /// On a `wrt` symbol.
    pub varies: bool,
}

impl Support {
    pub fn join(mut self, other: &Self) -> Self {
        self.varies |= other.varies;
        for index in &other.indices {
            if !self.indices.contains(index) {
                self.indices.push(*index);
            }
        }
        self
    }

    pub fn without(mut self, index: Atom) -> Self {
        self.indices.retain(|other| *other != index);
        self
    }
}

/// Where an atom lies.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Kept,
    pub high: Option<Kept>,
    /// Whole with both ends included, or else strictly between them.
    pub whole: bool,
}

pub struct AtomFacts {
    pub kind: Rc<Scalar>,
    pub support: Support,
    pub signs: Signs,
    pub bounds: Option<Bounds>,
    pub square: Square,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Square {
    Unknown,
    One,
    Itself,
}

pub struct LetterFacts {
    pub kind: Rc<Matrix>,
    pub shape: Shape,
    pub support: Support,
    pub symmetric: bool,
    /// Beyond what its kind shows, as is `definite`.
    pub invertible: bool,
    pub definite: bool,
    pub inverse: Option<Letter>,
}

pub struct Algebra<'a> {
    pub arena: &'a Arena,
    pub wrt: &'a [SymbolId],
    polys: Vec<Rc<Poly>>,
    poly_ids: FxHashMap<Rc<Poly>, Kept>,
    pub atoms: Vec<AtomFacts>,
    atom_ids: FxHashMap<Rc<Scalar>, Atom>,
    pub letters: Vec<LetterFacts>,
    letter_ids: FxHashMap<(Rc<Matrix>, Shape), u32>,
    /// The [`Scalar::Sum`] atoms, shortest first.
    pub factors: Vec<(Atom, Rc<Poly>)>,
    /// Matrices that are invertible because the sides are defined.
    pub inverted: Vec<Operand>,
    /// The ranges of the symbols' integer values, by symbol.
    pub symbol_bounds: FxHashMap<SymbolId, Bounds>,
    /// For each angle, the part of it that sines and cosines are written in.
    pub angle_parts: FxHashMap<Monomial, i64>,
    pub rules: Rules,
    /// Normal forms that hold for the present knowledge.
    pub chains: FxHashMap<Word, Poly>,
    pub determinants: FxHashMap<Operand, Poly>,
    /// Whether something was learnt that an earlier normal form may have missed.
    pub has_learnt: bool,
    /// Whether extents that are small numbers are written out.
    pub entrywise: bool,
    pub laws: BTreeSet<Law>,
    pub steps_left: usize,
    depth: usize,
}

impl<'a> Algebra<'a> {
    pub fn new(arena: &'a Arena, wrt: &'a [SymbolId], steps: usize) -> Self {
        let one = Rc::new(Poly::one());
        Self {
            arena,
            wrt,
            polys: vec![one.clone()],
            poly_ids: FxHashMap::from_iter([(one, ONE)]),
            atoms: Vec::new(),
            atom_ids: FxHashMap::default(),
            letters: Vec::new(),
            letter_ids: FxHashMap::default(),
            factors: Vec::new(),
            inverted: Vec::new(),
            symbol_bounds: FxHashMap::default(),
            angle_parts: FxHashMap::default(),
            rules: Rules::default(),
            chains: FxHashMap::default(),
            determinants: FxHashMap::default(),
            has_learnt: false,
            entrywise: false,
            laws: BTreeSet::new(),
            steps_left: steps,
            depth: 0,
        }
    }

    /// Forgets the normal forms, and keeps the knowledge.
    pub fn start_over(&mut self) {
        self.chains.clear();
        self.determinants.clear();
        self.rules.wanted.clear();
        self.laws.clear();
        for atom in (0..self.atoms.len() as u32).map(Atom) {
            self.derive_signs(atom);
        }
        self.has_learnt = false;
    }

    pub fn spend(&mut self, steps: usize) -> Attempt<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 { Err(Stuck) } else { Ok(()) }
    }

    pub fn descend(&mut self) -> Attempt<()> {
        self.spend(1)?;
        if self.depth == DEEPEST_PROOF_NESTING {
            return Err(Stuck);
        }
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Every cycle of calls passes through here.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        self.descend()?;
        let result = work(self);
        self.ascend();
        result
    }

    pub fn cite(&mut self, law: Law) {
        self.laws.insert(law);
    }

    pub fn keep(&mut self, poly: Poly) -> Kept {
        if let Some(&kept) = self.poly_ids.get(&poly) {
            return kept;
        }
        let (kept, poly) = (Kept(self.polys.len() as u32), Rc::new(poly));
        self.polys.push(poly.clone());
        self.poly_ids.insert(poly, kept);
        kept
    }

    pub fn operand(&mut self, poly: Poly, shape: Shape) -> Operand {
        Operand { value: self.keep(poly), shape }
    }

    pub fn poly(&self, kept: Kept) -> Rc<Poly> {
        self.polys[kept.0 as usize].clone()
    }

    pub fn facts(&self, atom: Atom) -> &AtomFacts {
        &self.atoms[atom.0 as usize]
    }

    pub fn scalar(&self, atom: Atom) -> Rc<Scalar> {
        self.facts(atom).kind.clone()
    }

    pub fn atom(&mut self, kind: Scalar) -> Atom {
        if let Some(&atom) = self.atom_ids.get(&kind) {
            return atom;
        }
        let bounds = self.declared_bounds(&kind);
        let (atom, kind) = (Atom(self.atoms.len() as u32), Rc::new(kind));
        let support = self.support_of_scalar(&kind, atom, bounds);
        let square = self.square_of(&kind, bounds);
        self.atoms.push(AtomFacts {
            kind: kind.clone(),
            support,
            signs: Signs::ANY,
            bounds,
            square,
        });
        self.atom_ids.insert(kind, atom);
        self.derive_signs(atom);
        atom
    }

    pub fn letter_facts(&self, letter: Letter) -> &LetterFacts {
        &self.letters[letter.id as usize]
    }

    pub fn letter_facts_mut(&mut self, letter: Letter) -> &mut LetterFacts {
        &mut self.letters[letter.id as usize]
    }

    /// What the letter is, or is the transpose of.
    pub fn matrix(&self, letter: Letter) -> Rc<Matrix> {
        self.letter_facts(letter).kind.clone()
    }

    pub fn shape(&self, letter: Letter) -> Shape {
        let shape = self.letter_facts(letter).shape;
        if letter.transposed { shape.transposed() } else { shape }
    }

    /// Of a word that is not empty.
    pub fn word_shape(&self, word: &[Letter]) -> Shape {
        Shape::new(self.shape(word[0]).rows, self.shape(word[word.len() - 1]).cols)
    }

    pub fn letter(&mut self, kind: Matrix, shape: Shape, symmetric: bool) -> Letter {
        let key = (Rc::new(kind), shape);
        if let Some(&id) = self.letter_ids.get(&key) {
            return Letter { id, transposed: false };
        }
        let id = self.letters.len() as u32;
        self.letters.push(LetterFacts {
            support: self.support_of_matrix(&key.0, shape),
            kind: key.0.clone(),
            shape,
            symmetric,
            invertible: false,
            definite: false,
            inverse: None,
        });
        self.letter_ids.insert(key, id);
        Letter { id, transposed: false }
    }

    pub fn flipped(&self, letter: Letter) -> Letter {
        let transposed = !letter.transposed && !self.letter_facts(letter).symmetric;
        Letter { transposed, ..letter }
    }

    pub fn flipped_word(&self, word: &[Letter]) -> Word {
        word.iter().rev().map(|&letter| self.flipped(letter)).collect()
    }

    pub fn transpose(&self, poly: &Poly) -> Poly {
        let mut result = Poly::zero();
        for (coefficient, monomial, word) in poly.terms() {
            result.add_term(coefficient.clone(), monomial.clone(), self.flipped_word(word));
        }
        result
    }

    /// The value of a letter, from the value of its untransposed self.
    pub fn oriented_like(&self, letter: Letter, poly: Poly) -> Poly {
        if letter.transposed { self.transpose(&poly) } else { poly }
    }

    /// An atom or a letter, as the shape has it.
    pub fn call(
        &mut self,
        head: Head,
        arguments: Vec<(Poly, Shape)>,
        shape: Shape,
    ) -> Attempt<Poly> {
        let mut call = Call { head, arguments: Vec::new() };
        for (value, shape) in arguments {
            let value = self.simplify(&value)?;
            call.arguments.push(self.operand(value, shape));
        }
        if shape == Shape::SCALAR {
            return Ok(Poly::atom(self.atom(Scalar::Call(call))));
        }
        let symmetric = self.domain_of_head(head).is_some_and(|domain| domain.is_symmetric());
        Ok(Poly::word(&[self.letter(Matrix::Call(call), shape, symmetric)]))
    }
}
