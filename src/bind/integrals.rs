//! Where an integrand ends, and which differentials close it.

use super::binder::DEEPEST;
use super::products::{self, Ways};
use super::{Binder, lines};
use crate::alphabet::{Delimiter, Font, Mark};
use crate::term::{Form, Head, Pieces, Stem, Term, Unread};

pub struct Parts {
    signs: usize,
    integrand: Vec<Term>,
    /// The innermost first.
    variables: Vec<Term>,
    /// Of the whole integral, in atoms.
    pub length: usize,
}

fn is_sign(atom: &Term) -> bool {
    atom.unscripted().0.form() == Form::Mark(Mark::Integral)
}

pub fn ways(binder: &mut Binder, atoms: &[Term]) -> Ways {
    let Some(Parts { signs, integrand, variables, length }) = parts(binder, atoms) else {
        let rest = products::product(binder, &atoms[1..]);
        return Ways::only(
            Term::around(Form::Opaque(Unread::NoDifferential), [atoms[0].clone(), rest]),
            atoms.len(),
        );
    };
    let span = atoms[..length].span();
    if variables.len() > DEEPEST {
        let parts = atoms[..length].to_vec();
        return Ways::only(Term::new(Form::Opaque(Unread::PastLimit), parts, span), length);
    }
    let signs: Vec<_> = atoms[..signs].iter().filter(|it| is_sign(it)).collect();
    let nested = variables.into_iter().enumerate().fold(
        lines::formula(binder, &integrand),
        |body, (at, variable)| {
            // `\iint_A` and a lone sign give one range for all.
            let sign = signs[signs.len() - 1 - at.min(signs.len() - 1)].clone();
            Term::new(Form::Integral, [sign, variable, body], span)
        },
    );
    Ways::only(nested, length)
}

/// Of the integral that the atoms start with.
pub fn parts(binder: &mut Binder, atoms: &[Term]) -> Option<Parts> {
    let count = atoms.iter().take_while(|it| is_sign(it)).count();
    (count > 0).then_some(())?;
    binder.steps += atoms.len();
    (binder.steps <= super::MOST_STEPS).then_some(())?;
    let is_run = matches!(&atoms[count..], [dots, last, ..] if dots.is_dots() && is_sign(last));
    let mut parse = |signs: usize, needed: usize| {
        let mut rest = &atoms[signs..];
        let (integrand, variables) = integrand(binder, &mut rest, needed)?;
        Some(Parts { signs, integrand, variables, length: atoms.len() - rest.len() })
    };
    if is_run { parse(count + 2, 1) } else { parse(count, count).or_else(|| parse(1, 1)) }
}

/// The variable of the differential that the atoms start with, and its count of atoms.
fn differential_at(atoms: &[Term]) -> Option<(Term, usize)> {
    let head = Head::of(atoms.first()?)?;
    if let Some(word) = head.stem.word()
        && let ['d', letter] = word.chars().collect::<Vec<_>>()[..]
    {
        return head.is_bare().then(|| (Stem::plain(letter).term(head.span), 1));
    }
    (head.stem.light() == Some('d') && head.sub.is_empty()).then_some(())?;
    let next = atoms.get(1)?;
    let variable =
        next.inside(Delimiter::Round).filter(|it| !it.unscripted().2.is_empty()).unwrap_or(next);
    Head::of(variable)?.stem.letter().map(|_| (variable.clone(), 2))
}

/// Takes all the differentials that the atoms start with. `dx_1 \cdots dx_n` is one, of a list.
fn differentials(rest: &mut &[Term]) -> Vec<Term> {
    let mut variables = Vec::new();
    while let Some((mut variable, length)) = differential_at(rest) {
        *rest = &rest[length..];
        if let [dots, after @ ..] = *rest
            && dots.is_dots()
            && let Some((last, length)) = differential_at(after)
        {
            (variable, *rest) = (Term::listed([variable, dots.clone(), last]), &after[length..]);
        }
        variables.push(variable);
    }
    variables
}

/// Where the differential of the enclosing integral stands. One that ends its term is preferred,
/// since `d` may also be a factor.
fn closing_differential(atoms: &[Term]) -> Option<usize> {
    let find = |must_end: bool| {
        let mut open = 0_usize;
        (0..atoms.len()).find(|&at| {
            open += usize::from(is_sign(&atoms[at]));
            let Some((_, length)) = differential_at(&atoms[at..]) else { return false };
            let after = &atoms[at + length..];
            let ends = after.first().is_none_or(|next| next.operator().is_some() || next.is_dots());
            let is_upright = Head::of(&atoms[at]).and_then(|d| d.stem.letter().map(|d| d.font))
                != Some(Font::Plain);
            if must_end && !ends && !is_upright && open == 0 && differential_at(after).is_none() {
                return false;
            }
            open.checked_sub(1).map(|inner| open = inner).is_none()
        })
    };
    let next_integral = (1..atoms.len()).find(|&at| is_sign(&atoms[at]));
    let first = find(false)?;
    find(true)
        .filter(|&at| next_integral.is_none_or(|next| next < first || at < next))
        .or(Some(first))
}

/// Takes an integrand and at least so many differentials off the atoms after the integral signs.
fn integrand(
    binder: &mut Binder,
    rest: &mut &[Term],
    needed: usize,
) -> Option<(Vec<Term>, Vec<Term>)> {
    let atoms = *rest;
    let mut variables = differentials(rest);
    if !variables.is_empty() {
        let is_bare = rest.first().is_none_or(Term::is_sign);
        let body = if is_bare {
            vec![Term::number(1, atoms.span())]
        } else {
            rest.split_off(..lines::term_length(rest))?.to_vec()
        };
        variables.reverse();
        return Some((body, variables));
    }
    let (term, end) = (&atoms[..lines::term_length(atoms)], closing_differential(atoms));
    if end.is_none_or(|end| end >= term.len())
        && let Some(parts) = in_numerator(binder, term)
    {
        *rest = &atoms[term.len()..];
        return Some(parts);
    }
    // `\prod_i dx_i` is a differential in several variables.
    let end =
        end.filter(|&end| !atoms[..end].last().is_some_and(|last| last.is_mark(Mark::Product)))?;
    *rest = &atoms[end..];
    let variables = differentials(rest);
    // Signs without a differential here close further on, as in `∫∫ f dx g dy`.
    (variables.len() >= needed && !rest.first().is_some_and(Term::is_dots))
        .then(|| (atoms[..end].to_vec(), variables))
}

/// `\int \frac{x\,dx}{1 + x^2}`.
fn in_numerator(binder: &mut Binder, term: &[Term]) -> Option<(Vec<Term>, Vec<Term>)> {
    term.iter().enumerate().find_map(|(at, fraction)| {
        let above = binder.numerators.iter().find(|(known, _)| known.is(fraction))?.1.clone();
        let start = closing_differential(&above)?;
        let mut after = &above[start..];
        let variables = Some(differentials(&mut after)).filter(|_| after.is_empty())?;
        let above = if start == 0 {
            Term::number(1, fraction.span())
        } else {
            lines::formula(binder, &above[..start])
        };
        let mut body = term.to_vec();
        body[at] = fraction.with_children([above, fraction.children()[1].clone()]);
        Some((body, variables))
    })
}
