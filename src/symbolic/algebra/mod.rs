//! The algebra of normal forms. This file has the state of one attempt: its atoms and letters,
//! what is known of them, and its budget. Each of the others adds the laws of one subject.
//!
//! Every operation keeps the value at each point where both sides of the claim are defined. One
//! that is not defined everywhere says what its caller must know.

mod blocks;
mod closed_forms;
mod completion;
mod determinant;
mod diagonal;
mod elementary;
mod fraction;
mod inverse;
mod kinds;
mod kronecker;
mod matrices;
mod monomial;
pub mod poly;
mod powers;
mod product;
mod series;
mod signs;
mod special;
mod substitution;
mod support;
mod terms;
mod traces;
mod zero;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::blocks::Grid;
use self::completion::Rules;
pub use self::elementary::constant_part;
pub use self::matrices::Definiteness;
use self::poly::{Atom, Letter, Monomial, Poly, Word};
pub use self::product::LONGEST_COEFFICIENT;
pub use self::signs::Signs;
pub use self::terms::{
    AtomFacts, Bounds, Call, Extent, Head, Kept, LetterFacts, Matrix, ONE, Operand, Scalar, Shape,
    Square, Support,
};
use crate::expr::{Arena, Id, SymbolId};
use crate::symbolic::proof::Law;

/// How deeply the prover's recursions may nest, all counted together.
const DEEPEST_PROOF_NESTING: usize = 150;

/// The attempt has run out of its budget, or met what it cannot put in normal form.
#[derive(Clone, Copy, Debug)]
pub struct Stuck;

pub type Attempt<T> = Result<T, Stuck>;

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
    /// Of the nodes that are kept whole, those known to be symmetric.
    pub symmetric_nodes: BTreeSet<Id>,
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
            symmetric_nodes: BTreeSet::new(),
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
        // Letters are made of atoms, and atoms of letters.
        let atoms = (0..self.atoms.len() as u32).map(Atom);
        atoms.clone().for_each(|atom| self.derive_signs(atom));
        self.all_letters().for_each(|letter| self.derive_properties(letter));
        atoms.for_each(|atom| self.derive_signs(atom));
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
            definiteness: Definiteness::Unknown,
            inverse: None,
        });
        self.letter_ids.insert(key, id);
        let letter = Letter { id, transposed: false };
        self.derive_properties(letter);
        letter
    }

    pub fn all_letters(&self) -> impl Iterator<Item = Letter> + use<> {
        (0..self.letters.len() as u32).map(|id| Letter { id, transposed: false })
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
        if let Head::Apply(_, order @ 2..) = head {
            // Partial derivatives of a smooth function commute.
            let arity = (call.arguments.len() / (order + 1)).max(1);
            let mut lists: Vec<_> = call.arguments.chunks(arity).collect();
            if let [_, directions @ ..] = lists.as_mut_slice() {
                directions.sort_unstable();
            }
            call.arguments = lists.concat();
        }
        if shape == Shape::SCALAR {
            return Ok(Poly::atom(self.atom(Scalar::Call(call))));
        }
        let symmetric = match head {
            Head::Node(id) => self.symmetric_nodes.contains(&id),
            _ => self.domain_of_head(head).is_some_and(|domain| domain.is_symmetric()),
        };
        Ok(Poly::word(&[self.letter(Matrix::Call(call), shape, symmetric)]))
    }
}
