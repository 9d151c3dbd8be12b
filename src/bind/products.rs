//! The factors of one term, and how far each operator among them reaches.

use super::{Binder, functions, integrals, lines, quotients};
use crate::alphabet::{Mark, Operator};
use crate::term::{
    Call, Choice, Form, Name, Question, Stem, Term, Unread, ranges, statistics, substitution, words,
};

/// One way to read an operator: the factor that it makes, and how many atoms that takes.
pub type Way = (Term, usize);

/// The usual way, and the others in the order in which they are asked about.
pub struct Ways {
    pub usual: Way,
    pub others: Vec<(Question, Way)>,
}

impl Ways {
    pub fn only(factor: Term, length: usize) -> Self {
        Self { usual: (factor, length), others: Vec::new() }
    }

    pub fn map(self, change: impl Fn(Way) -> Way) -> Self {
        Self {
            usual: change(self.usual),
            others: self
                .others
                .into_iter()
                .map(|(question, way)| (question, change(way)))
                .collect(),
        }
    }
}

/// Whether the atom takes an operand.
pub fn is_operator(atom: &Term) -> bool {
    match (atom.form(), atom.unscripted().0.form()) {
        (Form::Derivative { follows, .. }, _) => follows && atom.children()[0].is_empty(),
        (_, Form::Mark(mark)) => {
            matches!(mark, Mark::Sum | Mark::Product | Mark::Integral | Mark::Nabla | Mark::Partial)
        }
        (_, Form::Name(Stem::Word(word))) => {
            words::prefix_function(&word).is_some() || words::is_binder(&word)
        }
        _ => false,
    }
}

pub fn product(binder: &mut Binder, atoms: &[Term]) -> Term {
    let starts = |at: &usize| {
        is_operator(&atoms[*at])
            || quotients::slashed(&atoms[*at..]).is_some()
            || functions::optimum(&atoms[*at..]).is_some()
    };
    let Some(at) = (0..atoms.len()).find(starts) else { return Term::product(atoms.to_vec()) };
    let key: Vec<_> = atoms.iter().map(Term::address).collect();
    if let Some((_, known)) = binder.known.get(&key) {
        return known.clone();
    }
    let product = binder.nested(atoms, |binder| {
        let Ways { usual, others } = ways(binder, &atoms[at..]);
        let mut choices = Vec::new();
        for (question, (factor, length)) in others {
            let rest = product(binder, &atoms[at + length..]);
            choices.push(Choice {
                question,
                kept: at,
                instead: followed(&[factor], &rest, Vec::new()),
            });
        }
        followed(
            &[&atoms[..at], &[usual.0]].concat(),
            &product(binder, &atoms[at + usual.1..]),
            choices,
        )
    });
    binder.known.insert(key, (atoms.to_vec(), product.clone()));
    product
}

/// One product of the factors and the rest, which keeps its choices after those that are given.
fn followed(factors: &[Term], rest: &Term, mut choices: Vec<Choice>) -> Term {
    let own = rest.choices().iter().filter(|_| rest.form() == Form::Product);
    choices
        .extend(own.map(|choice| Choice { kept: factors.len() + choice.kept, ..choice.clone() }));
    Term::product(factors.iter().chain(rest.factors()).cloned()).or(choices)
}

/// The readings of the operator that the atoms start with.
pub fn ways(binder: &mut Binder, atoms: &[Term]) -> Ways {
    let (operator, after) = (&atoms[0], &atoms[1..]);
    let all =
        |form, operand| Ways::only(Term::around(form, [operator.clone(), operand]), atoms.len());
    if let Some((head, length)) = functions::optimum(atoms) {
        return Ways::only(
            Term::around(Form::Optimum, [head, lines::sum(binder, &atoms[length..])]),
            atoms.len(),
        );
    }
    if let Some(length) = quotients::slashed(atoms) {
        let derivative = quotients::with_slash(binder, &atoms[..length]);
        if !is_operator(&derivative) {
            return Ways::only(derivative, length);
        }
        return Ways::only(
            quotients::applied(&derivative, product(binder, &atoms[length..])),
            atoms.len(),
        );
    }
    match operator.unscripted().0.form() {
        Form::Derivative { .. } => {
            Ways::only(quotients::applied(operator, product(binder, after)), atoms.len())
        }
        Form::Mark(Mark::Integral) => integrals::ways(binder, atoms),
        Form::Mark(Mark::Nabla | Mark::Partial) => all(Form::Nabla, product(binder, after)),
        Form::Mark(Mark::Product) => reaches_of_product(binder, atoms),
        _ if is_series(atoms) => all(Form::Series, lines::sum(binder, after)),
        _ if operator.word() == Some("lim") => all(Form::Limit, product(binder, after)),
        _ if functions::is_unread_binder(operator) => {
            all(Form::Opaque(Unread::Binder), product(binder, after))
        }
        _ => functions::ways(binder, atoms),
    }
}

/// Whether the atoms start with a sum, a product, or a maximum over an index and no parameter.
pub fn is_series(atoms: &[Term]) -> bool {
    let (base, sub, _) = atoms[0].unscripted();
    let is_index = |piece: &Term| {
        Name::of(piece).is_some_and(|name| {
            let term = &atoms[1..][..lines::term_length(&atoms[1..])];
            name.stem.is_index_letter()
                && term
                    .iter()
                    .any(|atom| atom.any(&mut |it| it.unscripted().1.mentions(&name.stem)))
        })
    };
    matches!(base.form(), Form::Mark(Mark::Sum | Mark::Product))
        || (matches!(base.word(), Some("max" | "min" | "sup" | "inf"))
            && sub.pieces().iter().any(is_index))
}

/// The letters that a series binds. Where it names none, the first that indexes something.
pub fn index_letters(operator: &Term, body: &Term) -> Vec<Stem> {
    let names = match ranges::is_unwritten(operator) {
        true => Vec::from_iter(ranges::index_letters(body, |_| true).first().copied()),
        false => Term::around(Form::Series, [operator.clone(), body.clone()]).bound_names(),
    };
    names.iter().map(|name| name.stem).collect()
}

/// Whether the letter stands among the atoms, before any series that binds it anew.
pub fn is_free_in(index: &Stem, atoms: &[Term]) -> bool {
    let end = atoms.iter().position(|atom| binds(atom, index)).unwrap_or(atoms.len());
    substitution::is_free_among(&atoms[..end], index)
}

fn binds(atom: &Term, index: &Stem) -> bool {
    matches!(atom.unscripted().0.form(), Form::Mark(Mark::Sum | Mark::Product))
        && (atom.unscripted().1.is_empty() || index_letters(atom, Term::none()).contains(index))
}

/// A product takes the rest of its term, but factors that are free of its index may be meant outside.
fn reaches_of_product(binder: &mut Binder, atoms: &[Term]) -> Ways {
    let (operator, term) = (&atoms[0], &atoms[1..]);
    let indices = index_letters(operator, &Term::product(term.to_vec()));
    let uses_index = |atoms: &[Term]| indices.iter().any(|index| is_free_in(index, atoms));
    let is_marked = |at: usize| {
        matches!(term[at].operator(), Some(Operator::Dot | Operator::Times | Operator::Slash))
            || term[at].is_mark(Mark::Product)
            || statistics::starts_density(&term[at..])
    };
    let ends_factor = |at: usize| {
        Call::of(&term[at - 1]).is_some()
            || (Call::of(&term[at]).is_none() && term[at - 1].operator().is_none())
    };
    let first_use = (0..term.len()).find(|&at| uses_index(&term[..=at])).unwrap_or(term.len());
    let cuts: Vec<_> = (first_use + 1..term.len()).filter(|&at| !uses_index(&term[at..])).collect();
    let [guessed, declared] = [true, false].map(|is_loose| {
        cuts.iter().copied().find(|&at| is_marked(at) || (is_loose && ends_factor(at)))
    });
    let is_open = |cut: &usize| {
        !term[*cut..]
            .iter()
            .take(2)
            .any(|it| it.is_mark(Mark::Product) && indices.iter().any(|index| binds(it, index)))
    };
    let mut way = |end: Option<usize>| {
        let end = end.unwrap_or(term.len());
        (Term::around(Form::Series, [operator.clone(), lines::sum(binder, &term[..end])]), end + 1)
    };
    let mut others = Vec::new();
    for (cut, where_guessed) in [(guessed, true), (declared, false)] {
        others.extend(
            cut.filter(is_open).map(|_| (Question::ProductGoesOn { where_guessed }, way(None))),
        );
    }
    others.extend((declared != guessed).then(|| (Question::Declared, way(declared))));
    Ways { usual: way(guessed), others }
}
