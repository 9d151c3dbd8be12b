//! Lists, relations and sums: where each item, side and term ends.

use super::{Binder, functions, integrals, products, quotients, respelling};
use crate::alphabet::{Mark, Separator};
use crate::term::{Choice, Form, Name, Pieces, Question, Term, notation, statistics};

/// Bare words in one row that may each be a product, whatever the others are.
const MOST_OPEN_WORDS: usize = 3;

pub fn formula(binder: &mut Binder, atoms: &[Term]) -> Term {
    match atoms {
        [] => return Term::none().clone(),
        [only] if !products::is_operator(only) => return only.clone(),
        _ => {}
    }
    let is_relation = |atom: &Term| atom.relation_sign().is_some();
    let has_relation = atoms.iter().any(is_relation);
    let separators =
        [Separator::DoubleBar, Separator::Bar, Separator::Semicolon, Separator::Comma].into_iter();
    let mut separators = separators.chain(has_relation.then_some(Separator::Colon));
    if let Some(separator) = separators.find(|&it| atoms.iter().any(|atom| atom.is_separator(it))) {
        let items =
            atoms.split(|atom| atom.is_separator(separator)).map(|item| formula(binder, item));
        return Term::new(Form::List(separator), items, atoms.span());
    }
    if has_relation {
        let signs = atoms.iter().filter(|it| is_relation(it)).cloned().map(Some).chain([None]);
        let parts = atoms
            .split(is_relation)
            .zip(signs)
            .flat_map(|(side, sign)| [Some(formula(binder, side)), sign]);
        return Term::new(Form::Relations, parts.flatten(), atoms.span());
    }
    match respelling::with_exponents(atoms) {
        Some(joined) => {
            let instead = with_words(binder, atoms, 0, 0);
            with_words(binder, &joined, 0, 0).or([Choice {
                question: Question::EulersE,
                kept: 0,
                instead,
            }])
        }
        None => with_words(binder, atoms, 0, 0),
    }
}

/// With the functions that bare letters spell from `start` on, after so many `open` ones.
fn with_words(binder: &mut Binder, atoms: &[Term], start: usize, open: usize) -> Term {
    let Some((_, _, _, question)) = respelling::bare_function(atoms, start) else {
        return with_bars(binder, atoms);
    };
    let word =
        |question| if let Question::Letters { word, .. } = question { Some(word) } else { None };
    let (mut joined, mut from, mut other) = (atoms.to_vec(), start, None);
    // An author means the same by each `tr` of a row, so they are joined up to another word.
    while let Some((at, length, name, own)) = respelling::bare_function(&joined, from) {
        if word(own) != word(question) && open < MOST_OPEN_WORDS {
            other = Some(at);
            break;
        }
        joined.splice(at..at + length, [name]);
        from = at + 1;
    }
    let shortened = atoms.len() - joined.len();
    let usual = with_words(binder, &joined, other.unwrap_or(joined.len()), open + 1);
    let instead =
        with_words(binder, atoms, other.map_or(atoms.len(), |at| at + shortened), open + 1);
    usual.or([Choice { question, kept: 0, instead }])
}

fn is_evaluation_bar(atom: &Term) -> bool {
    let (base, sub, _) = atom.unscripted();
    base.is_separator(Separator::Bar) && !sub.is_empty()
}

/// A bar evaluates the last derivative before it, the last term, or the whole sum.
fn with_bars(binder: &mut Binder, atoms: &[Term]) -> Term {
    if !atoms.iter().skip(1).any(is_evaluation_bar) {
        return sum(binder, atoms);
    }
    let mut taken = Vec::new();
    let mut reading = |binder: &mut Binder, way: usize| {
        let mut grouped: Vec<Term> = Vec::new();
        for atom in atoms {
            if !is_evaluation_bar(atom) || grouped.is_empty() {
                grouped.push(atom.clone());
                continue;
            }
            let term = (1..grouped.len())
                .rfind(|&at| starts_term(&grouped, at))
                .map_or(0, |sign| sign + 1);
            let derivative =
                (term..grouped.len()).rfind(|&at| quotients::starts_derivative(&grouped[at]));
            let mut starts = Vec::from_iter(derivative.map(|at| (at, "derivative")));
            starts.extend([(term, "term"), (0, "whole sum")]);
            starts.dedup_by_key(|(at, _)| *at);
            if starts.len() > taken.len() {
                taken = starts.iter().map(|(_, what)| *what).collect();
            }
            let body = sum(binder, &grouped.split_off(starts[way.min(starts.len() - 1)].0));
            let span = body.span().join(atom.span());
            grouped.push(Term::new(
                Form::Evaluated,
                [&[body], &atom.children()[1..]].concat(),
                span,
            ));
        }
        (sum(binder, &grouped), taken.clone())
    };
    let (usual, taken) = reading(binder, 0);
    let choices = taken.iter().enumerate().filter(|_| taken.len() > 1).map(|(way, &takes)| {
        let instead = if way == 0 { usual.clone() } else { reading(binder, way).0 };
        Choice { question: Question::Bar { way, ways: taken.len(), takes }, kept: 0, instead }
    });
    usual.or(choices.collect::<Vec<_>>())
}

pub fn sum(binder: &mut Binder, mut atoms: &[Term]) -> Term {
    let mut terms = Vec::new();
    while !atoms.is_empty() {
        let (least, most) = extent(binder, atoms);
        let mut own = term(binder, &atoms[..most]);
        if least < most {
            let instead = binder.nested(&atoms[..most], |binder| {
                Term::sum([term(binder, &atoms[..least]), sum(binder, &atoms[least..most])])
            });
            own = own.or([Choice { question: Question::SumStops, kept: 0, instead }]);
        }
        terms.push(own);
        atoms = &atoms[most..];
    }
    Term::sum(terms)
}

fn term(binder: &mut Binder, atoms: &[Term]) -> Term {
    let is_colon = |atom: &Term| atom.is_separator(Separator::Colon);
    let is_binder = |atom: &Term| atom.is_mark(Mark::Sum) || atom.is_mark(Mark::Integral);
    if atoms.len() == 1 || !atoms.iter().take_while(|it| !is_binder(it)).any(is_colon) {
        return products::product(binder, atoms);
    }
    let parts: Vec<_> = atoms.split(is_colon).map(|part| products::product(binder, part)).collect();
    let is_pair = parts.len() == 2 && !parts.iter().any(Term::is_empty);
    Term::new(
        if is_pair { Form::DoubleDot } else { Form::List(Separator::Colon) },
        parts,
        atoms.span(),
    )
}

/// A sign after an operator starts no term.
fn starts_term(atoms: &[Term], at: usize) -> bool {
    let awaits_operand = |atom: &Term| {
        atom.operator().is_some()
            || (products::is_operator(atom) && !functions::may_be_a_name(atom))
    };
    atoms[at].is_sign() && !awaits_operand(&atoms[at - 1])
}

/// How many atoms stand before the next sign.
pub fn term_length(atoms: &[Term]) -> usize {
    (1..atoms.len()).find(|&at| starts_term(atoms, at)).unwrap_or(atoms.len())
}

/// How many atoms the first term has: at least, and with the later terms that a sum in it takes in.
fn extent(binder: &mut Binder, atoms: &[Term]) -> (usize, usize) {
    let (mut at, mut sum) = (0, None);
    while at < atoms.len() && (at == 0 || !starts_term(atoms, at)) {
        let rest = &atoms[at..];
        if functions::optimum(rest).is_some() {
            return (atoms.len(), atoms.len());
        }
        if products::is_series(rest) && !rest[0].is_mark(Mark::Product) {
            sum = sum.or(Some(at));
        }
        at += integrals::parts(binder, rest).map_or(1, |parts| parts.length);
    }
    (at, at + sum.map_or(0, |sum| later_terms(&atoms[sum], &atoms[sum + 1..at], &atoms[at..])))
}

/// The atoms of the later terms, up to the last in which an index of the sum is free.
fn later_terms(operator: &Term, first: &[Term], later: &[Term]) -> usize {
    let ((_, sub, sup), first) = (operator.unscripted(), Term::product(first.to_vec()));
    let is_over_values = |name: &Term| {
        Name::of(name).is_some_and(|it| {
            it.stem.is_heavy()
                || (statistics::has_argument(&first, name) && !notation::is_index_in(&first, &it))
        })
    };
    let name = &sub.split(Separator::Comma)[0].items(Form::Relations)[0];
    if later.is_empty()
        || sup.iter().any(|it| it.is_mark(Mark::Infinity))
        || (sup.is_empty() && is_over_values(name))
    {
        return 0;
    }
    let indices = products::index_letters(operator, &first);
    let (mut end, mut reach) = (0, 0);
    while end < later.len() {
        let term = &later[end..][..term_length(&later[end..])];
        end += term.len();
        if indices.iter().any(|index| products::is_free_in(index, term)) {
            reach = end;
        }
    }
    reach
}
