//! The typo model: the small edits of a side's term that are tried as repairs and planted as mutants.

mod brackets;
mod coefficients;
mod factors;
mod lost;
mod names;
mod probabilities;
mod terms;

pub use lost::Valued;

use std::sync::Arc;

use smallvec::SmallVec;

use super::atoms::{is_operator, parts, probability_at};
use super::edit::Edit;
use super::habits::Habits;
use crate::alphabet::Mark;
use crate::bind::atoms_of;
use crate::source::Snippet;
use crate::syntax::Span;
use crate::term::{Form, Pieces, Side, Term, statistics};

/// The kinds of slip, the common ones first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slip {
    Sign,
    Transpose,
    Inverse,
    Square,
    /// A factor of 2 or ½, missing or extra.
    Two,
    /// A square of what may be a matrix.
    MatrixSquare,
    /// A bracket without its partner.
    Unbalanced,
    /// The right letter with the wrong subscript, accent, weight or label.
    Decoration,
    Number,
    Order,
    Index,
    /// Two names in each other's places.
    Exchange,
    Grouping,
    Symbol,
    Factor,
    Operator,
    Constant,
    Term,
}

impl Slip {
    /// With a letter, a factor or a bracket more or less, many a false formula can be made a true
    /// one. These slips are likelier than that.
    pub fn is_common(self) -> bool {
        self <= Self::Index
    }

    /// Whether an author who slips so once may well do it wherever the same thing stands.
    pub fn may_be_a_habit(self) -> bool {
        matches!(
            self,
            Self::Decoration
                | Self::Index
                | Self::Square
                | Self::Transpose
                | Self::Inverse
                | Self::Symbol
        )
    }
}

/// Atoms that stand side by side.
pub type Run = Arc<[Term]>;

#[derive(Clone, Debug)]
pub struct Typo {
    pub slip: Slip,
    /// How unusual a form of its slip it is. The usual one has 0.
    pub oddness: i32,
    /// What a reader would say has changed, and all the text that does.
    pub part: Run,
    pub site: Span,
    /// The innermost term around it, with its sign.
    pub term: Run,
    pub edits: SmallVec<[Edit; 1]>,
    /// It is in an integral, a limit or a moment, or changes which probabilities the link is about, so its
    /// value is dear or depends on all the rest.
    pub needs_own_reading: bool,
}

impl Typo {
    /// A change of the text at `span`, within the `site`.
    pub fn retyping(slip: Slip, site: Span, span: Span, text: String) -> Self {
        let (part, term, edits) =
            (Run::default(), Run::default(), [Edit::Retype(span, text)].into());
        Self { slip, oddness: 0, part, site, term, edits, needs_own_reading: true }
    }

    pub fn is_retyping(&self) -> bool {
        matches!(self.edits[..], [Edit::Retype(..)])
    }

    /// Where the author's text would change.
    pub fn footprint(&self) -> impl Iterator<Item = Span> {
        self.edits.iter().flat_map(Edit::footprint)
    }
}

/// The most edits that are considered for one side.
const MAX_TYPOS: usize = 6000;
/// A longer side, in bytes, was not typed by hand, and each edit of it is costly.
const LONGEST_SIDE: usize = 5000;

/// What the edits of a side may be.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub habits: &'a Habits,
    /// Whether an edit of this kind and oddness is wanted.
    pub admits: &'a dyn Fn(Slip, i32) -> bool,
    /// Without matrices, transposes and the order of factors change nothing.
    pub has_matrices: bool,
}

impl<'a> Model<'a> {
    pub fn typos(self, side: &Side) -> Vec<Typo> {
        self.planted(side, |planter, atoms| match side.error() {
            Some(error) if error.is_malformed() => planter.unbalanced(side.span, error.span),
            None if !atoms.is_empty() => {
                planter.line(atoms, false);
                planter.whole(atoms);
                planter.empty_braces(side.span);
                planter.exchanges(atoms);
                planter.missing_terms(atoms);
            }
            _ => {}
        })
    }

    fn planted(self, side: &Side, plant: impl FnOnce(&mut Planter, &Run)) -> Vec<Typo> {
        let atoms: Run = atoms_of(&side.term).into();
        let (snippet, term, typos) = (&side.snippet, atoms.clone(), Vec::new());
        let mut planter = Planter { model: self, snippet, term, needs_own_reading: false, typos };
        if side.span.range().len() <= LONGEST_SIDE {
            plant(&mut planter, &atoms);
        }
        planter.typos
    }
}

struct Planter<'a> {
    model: Model<'a>,
    snippet: &'a Arc<Snippet>,
    term: Run,
    needs_own_reading: bool,
    typos: Vec<Typo>,
}

impl<'a> Planter<'a> {
    fn wants(&self, slip: Slip) -> bool {
        self.admits(slip, 0)
    }

    fn admits(&self, slip: Slip, oddness: i32) -> bool {
        self.typos.len() < MAX_TYPOS && (self.model.admits)(slip, oddness)
    }

    fn source(&self, span: Span) -> &'a str {
        self.snippet.text.get(span.range()).unwrap_or_default()
    }

    /// Adds an edit of the `part` that is by `extra` odder than the usual form of its slip.
    fn add(
        &mut self,
        slip: Slip,
        extra: i32,
        part: &[Term],
        edits: impl IntoIterator<Item = Edit>,
    ) {
        let oddness =
            extra + if slip == Slip::Transpose && !self.model.habits.transposes { 8 } else { 0 };
        if !self.admits(slip, oddness) {
            return;
        }
        let edits: SmallVec<[Edit; 1]> = edits.into_iter().collect();
        let brings_more = edits.iter().filter_map(Edit::phrase).any(|phrase| {
            let atoms = phrase.atoms();
            atoms.iter().any(|atom| atom.has_mark(Mark::Integral))
                || (0..atoms.len()).any(|at| probability_at(&atoms[at..]).is_some())
        });
        let site = edits.iter().flat_map(Edit::footprint).fold(part.span(), Span::join);
        let is_term = std::ptr::eq(part, &*self.term);
        self.typos.push(Typo {
            slip,
            oddness,
            part: if is_term { self.term.clone() } else { part.into() },
            site,
            term: self.term.clone(),
            edits,
            needs_own_reading: self.needs_own_reading || brings_more || slip == Slip::Constant,
        });
    }

    /// Adds an edit whose part is the whole term.
    fn add_to_term(&mut self, slip: Slip, extra: i32, edit: Edit) {
        self.add(slip, extra, &self.term.clone(), [edit]);
    }

    fn add_to_atom(&mut self, slip: Slip, extra: i32, atom: &Term, edit: Edit) {
        self.add(slip, extra, std::slice::from_ref(atom), [edit]);
    }

    /// Plants edits that no sieve can judge.
    fn beyond_the_sieve(&mut self, plant: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.needs_own_reading, true);
        plant(self);
        self.needs_own_reading = outer;
    }

    fn inside(&mut self, atom: &Term) {
        let (base, sub, sup) = parts(atom);
        match (base.form(), base.children()) {
            (Form::Scripted, _) => {
                self.scripts(base);
                self.inside(base);
            }
            (Form::Matrix | Form::Line, lines)
                if lines.iter().all(|it| it.form() == Form::Line) =>
            {
                lines.iter().for_each(|line| self.inside(line));
            }
            (Form::Integral, [sign, variable, body]) => self.beyond_the_sieve(|it| {
                it.inside(sign);
                it.line(&atoms_of(body), true);
                it.differentiated(variable);
            }),
            (Form::Derivative { .. }, [operand, variables @ ..]) => {
                let mut lines: Vec<_> = [operand].into_iter().chain(variables).collect();
                lines.dedup_by_key(|line| line.span());
                lines.into_iter().for_each(|line| self.differentiated(line));
            }
            (Form::Evaluated, [body, point, end]) => {
                self.line(&atoms_of(body), false);
                [point, end].into_iter().for_each(|it| self.indices(atom, it, 0));
            }
            (_, lines) => lines.iter().for_each(|line| self.line(&atoms_of(line), false)),
        }
        // The subscript of an expectation names what is averaged, and is no index.
        if !statistics::is_moment(atom) {
            self.indices(atom, sub, 0);
        }
        if is_operator(base) {
            self.indices(atom, sup, 0);
            self.bound(atom, sup);
        } else if !sup.is_transpose() {
            self.exponent(atom, sup);
        }
    }
}
