//! What the text around a link offers to an edit.

use std::slice::from_ref;
use std::sync::Arc;

use super::atoms::{is_letter, is_operator, parts, probability_at, terms, unsigned};
use super::phrase::Phrase;
use crate::alphabet::Separator;
use crate::bind::atoms_of;
use crate::infer::Scope;
use crate::source::Snippet;
use crate::syntax::Span;
use crate::term::{Form, Name, Side, Stem, Term, notation};

#[derive(Default)]
pub struct Habits {
    /// None where there is no matrix to transpose.
    pub transpose: Option<Phrase>,
    /// The text around has a transpose, or declares its symbols.
    pub transposes: bool,
    pub names: Vec<KnownName>,
    /// Whole factors of the link, such as `\Sigma^{-1}`.
    pub factors: Vec<Phrase>,
    /// What takes an argument in the link, such as `\ln` or `\sum_{n=1}^N`.
    pub operators: Vec<Phrase>,
    pub numbers: Vec<Phrase>,
    /// The terms of the sums in and beside the link, without their signs.
    pub terms: Vec<Phrase>,
    /// The arguments of the link's probabilities.
    pub events: Vec<Phrase>,
    /// Superscripts that are labels, such as `^*`, and their letters.
    pub labels: Vec<(Term, Phrase)>,
}

/// A letter with its subscript.
pub struct KnownName {
    pub letter: Term,
    pub index: Term,
    /// The atom in which they stand.
    pub phrase: Phrase,
    /// It stands in the link itself.
    pub is_near: bool,
    /// The letter is declared as a size.
    pub is_size: bool,
}

/// How a file may spell the transpose, the default last.
const TRANSPOSES: [&str; 8] = [
    r"^\intercal",
    r"^{\mathsf{T}}",
    r"^{\mathrm{T}}",
    r"^\mathrm{T}",
    "^{T}",
    "^T",
    r"^{\top}",
    r"^\top",
];

impl Habits {
    /// From a link's sides, the rows beside them, and the names in scope.
    pub fn of(near: &[&Side], beside: &[&Side], scope: &Scope, has_matrices: bool) -> Self {
        let mut habits = Self::default();
        for (sides, is_near) in [(near, true), (beside, false)] {
            for side in sides {
                let atoms = atoms_of(&side.term);
                habits.learn(&atoms, &side.snippet, is_near);
                habits.learn_terms(&atoms, &side.snippet);
            }
        }
        let mut keys: Vec<_> = scope.entries().map(|entry| &entry.key).collect();
        keys.sort_by_key(|key| key.text());
        for key in keys {
            key.term
                .factors()
                .iter()
                .take(1)
                .for_each(|it| habits.learn_name(it, &key.snippet, false));
        }
        for size in scope.declared.sizes.iter().filter(|it| it.name == Name::bare(it.name.stem)) {
            let letter = size.name.stem.term(Span::default());
            habits.add_name(&letter, || Phrase::printed(letter.clone()), false);
        }
        for name in &mut habits.names {
            name.is_size = name.letter.stem().is_some_and(|it| scope.is_size(&Name::bare(it)));
        }
        habits.transposes = true;
        match near.first() {
            _ if !has_matrices => habits.transpose = None,
            Some(side) if habits.transpose.is_none() => habits.find_transpose(&side.snippet, scope),
            _ => {}
        }
        habits
    }

    fn find_transpose(&mut self, snippet: &Snippet, scope: &Scope) {
        const BYTES_AROUND: usize = 10_000;
        let (around, text) = (snippet.place(snippet.whole()).range, &snippet.file.text);
        let start = text.floor_char_boundary(around.start.saturating_sub(BYTES_AROUND));
        let text = &text[start..text.floor_char_boundary(around.end + BYTES_AROUND)];
        let mut counts = [0; TRANSPOSES.len()];
        for (at, _) in text.match_indices('^') {
            let forms = TRANSPOSES.iter().zip(&mut counts);
            forms.for_each(|(form, count)| *count += usize::from(text[at..].starts_with(form)));
        }
        let (usual, count) =
            TRANSPOSES.into_iter().zip(counts).max_by_key(|it| it.1).unwrap_or_default();
        self.transpose = Some(Phrase::transposed(usual));
        self.transposes = !scope.is_open() || count > 0 || text.contains(r"\T");
    }

    fn learn_terms(&mut self, atoms: &[Term], snippet: &Arc<Snippet>) {
        const MOST_TERMS: usize = 12;
        for term in terms(atoms).filter(|term| term.len() < atoms.len()).map(unsigned) {
            if !term.is_empty() && self.terms.len() < MOST_TERMS {
                add(&mut self.terms, Phrase::quoted(term, snippet));
            }
        }
    }

    fn learn(&mut self, atoms: &[Term], snippet: &Arc<Snippet>, is_near: bool) {
        for (at, atom) in atoms.iter().enumerate() {
            let (base, sub, sup) = parts(atom);
            if notation::order_at(&atoms[at..]).is_some() {
                continue;
            }
            self.learn_name(atom, snippet, is_near);
            if self.transpose.is_none() && sup.is_transpose() && !is_operator(base) {
                self.transpose = Some(Phrase::script_of(atom, snippet));
            }
            if is_near {
                self.learn_probability(&atoms[at..], snippet);
                let list = match base.form() {
                    Form::Number(_) => Some(&mut self.numbers),
                    Form::Name(Stem::Letter(_)) => Some(&mut self.factors),
                    _ if base.has_mark(crate::alphabet::Mark::Integral) => None,
                    _ => is_operator(base).then_some(&mut self.operators),
                };
                list.into_iter()
                    .for_each(|list| add(list, Phrase::quoted(from_ref(atom), snippet)));
            }
            let inner =
                if base.form() == Form::Scripted { from_ref(base) } else { base.children() };
            for line in inner.iter().chain((!sup.is_transpose()).then_some(sup)) {
                self.learn(&atoms_of(line), snippet, is_near);
            }
            atoms_of(sub).iter().for_each(|index| self.learn_name(index, snippet, is_near));
        }
    }

    /// A probability may be a missing factor, and so may that of one of its conditions.
    fn learn_probability(&mut self, atoms: &[Term], snippet: &Arc<Snippet>) {
        let Some(call) = probability_at(atoms) else { return };
        if let [_, given] = call.inside.split(Separator::Bar) {
            add(&mut self.factors, Phrase::called(&atoms[0], given, snippet));
        }
        for event in call.arguments() {
            add(&mut self.events, Phrase::quoted(from_ref(event), snippet));
        }
    }

    fn learn_name(&mut self, atom: &Term, snippet: &Arc<Snippet>, is_near: bool) {
        let (letter, _, sup) = parts(atom);
        let is_label = !sup.is_transpose()
            && matches!(sup.form(), Form::Mark(_) | Form::Bracket(_) | Form::Name(Stem::Word(_)));
        let is_known =
            |(own, label): &(Term, Phrase)| own == letter && label.atoms() == from_ref(sup);
        if is_letter(letter) && is_label && !self.labels.iter().any(is_known) {
            self.labels.push((letter.clone(), Phrase::script_of(atom, snippet)));
        }
        self.add_name(atom, || Phrase::quoted(from_ref(atom), snippet), is_near);
    }

    fn add_name(&mut self, atom: &Term, phrase: impl FnOnce() -> Phrase, is_near: bool) {
        let (letter, index, _) = parts(atom);
        if is_letter(letter)
            && !self.names.iter().any(|it| it.letter == *letter && it.index == *index)
        {
            let (letter, index) = (letter.clone(), index.clone());
            self.names.push(KnownName { letter, index, phrase: phrase(), is_near, is_size: false });
        }
    }
}

fn add(list: &mut Vec<Phrase>, new: Phrase) {
    if list.iter().all(|known| known.atoms() != new.atoms()) {
        list.push(new);
    }
}
