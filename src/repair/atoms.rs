//! Questions about the atoms of a line, which are what an edit replaces.

use crate::alphabet::{Font, Mark, Operator};
use crate::bind::atoms_of;
use crate::term::{Call, Form, Head, Name, Stem, Term};

/// An atom's base, subscript and superscript.
pub fn parts(atom: &Term) -> (&Term, &Term, &Term) {
    match (atom.form(), atom.children()) {
        (Form::Scripted, [base, sub, sup]) => (base, sub, sup),
        _ => (atom, Term::none(), Term::none()),
    }
}

pub fn is_plus_or_minus(atom: &Term) -> bool {
    matches!(atom.form(), Form::Operator(Operator::Plus | Operator::Minus))
}

/// Whether the atom stands for a value by itself.
pub fn is_factor(atom: &Term) -> bool {
    !matches!(
        parts(atom).0.form(),
        Form::Operator(_)
            | Form::Separator(_)
            | Form::Mark(_)
            | Form::Text(_)
            | Form::Name(Stem::Word(_))
    )
}

/// Whether the atom binds the variable after it, as `\partial` and an upright `d` do.
pub fn is_differential(atom: &Term) -> bool {
    match parts(atom).0.form() {
        Form::Name(Stem::Letter(letter)) => letter.symbol == 'd' && letter.font == Font::Roman,
        form => matches!(form, Form::Mark(Mark::Partial | Mark::Nabla)),
    }
}

/// Whether the atom, which has no scripts, acts on what follows it.
pub fn is_operator(atom: &Term) -> bool {
    match atom.form() {
        Form::Name(Stem::Word(word)) => !crate::term::words::is_constant(&word),
        form => matches!(form, Form::Mark(Mark::Sum | Mark::Product | Mark::Integral)),
    }
}

pub fn is_letter(atom: &Term) -> bool {
    matches!(atom.form(), Form::Name(Stem::Letter(_)))
}

/// The terms of a line, each with its sign; separators end terms too.
pub fn terms(atoms: &[Term]) -> impl Iterator<Item = &[Term]> {
    let lists = atoms.split(|atom| matches!(atom.form(), Form::Separator(_)));
    lists.flat_map(|list| list.chunk_by(|_, next| !is_plus_or_minus(next)))
}

pub fn unsigned(term: &[Term]) -> &[Term] {
    &term[usize::from(term.first().is_some_and(is_plus_or_minus))..]
}

/// The bracket of the `p(…)` that the atoms start with, if it holds only names.
pub fn probability_at(atoms: &[Term]) -> Option<Call<'_>> {
    Head::of(atoms.first()?).filter(|head| head.stem.is_probability())?;
    let is_name = |it: &&Term| it.factors().len() == 1 && Name::of(it).is_some();
    Call::at(&atoms[1..]).filter(|call| call.arguments().iter().all(is_name))
}

/// All the lines of some formulas, at any depth, in which a run of atoms can be looked for.
#[derive(Default)]
pub struct Lines(Vec<Vec<Term>>);

impl Lines {
    pub fn of<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Self {
        let mut lines = Self::default();
        terms.into_iter().for_each(|term| lines.add(atoms_of(term)));
        lines
    }

    pub fn among(atoms: &[Term]) -> Self {
        let mut lines = Self::default();
        lines.add(atoms.to_vec());
        lines
    }

    fn add(&mut self, atoms: Vec<Term>) {
        for child in atoms.iter().flat_map(Term::children).filter(|it| !it.is_empty()) {
            self.add(atoms_of(child));
        }
        self.0.push(atoms);
    }

    /// Where a name ends the run, it may have a power besides.
    pub fn count(&self, run: &[Term]) -> usize {
        let Some((last, before)) = run.split_last() else { return 0 };
        let (base, sub, sup) = parts(last);
        let is_it = |found: &&[Term]| {
            let (end, (own_base, own_sub, _)) = (&found[before.len()], parts(&found[before.len()]));
            // A lone base is a line of its own.
            let may_be_raised = sup.is_empty() && !(before.is_empty() && sub.is_empty());
            found.starts_with(before)
                && (end == last || (may_be_raised && (own_base, own_sub) == (base, sub)))
        };
        self.0.iter().flat_map(|line| line.windows(run.len())).filter(is_it).count()
    }

    pub fn has(&self, run: &[Term]) -> bool {
        self.count(run) > 0
    }
}
