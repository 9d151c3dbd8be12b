//! Derivatives that are written as quotients.

use super::{Binder, lines};
use crate::alphabet::{Mark, Operator};
use crate::syntax::Span;
use crate::term::scripts::HIGHEST_ORDER;
use crate::term::{Form, Pieces, Term, notation};

/// The atoms before the slash of `dy/dx`.
const LONGEST_NUMERATOR: usize = 32;

pub fn starts_derivative(atom: &Term) -> bool {
    notation::is_derivative(atom) || atom.is_mark(Mark::Nabla) || atom.is_mark(Mark::Partial)
}

/// The order on a `∂` or a `d`, which is one if none is written.
fn order_of(atom: &Term) -> Option<i64> {
    let (base, sub, sup) = atom.unscripted();
    ((base.light_letter() == Some('d') || base.form() == Form::Mark(Mark::Partial))
        && sub.is_empty())
    .then_some(())?;
    Some(if sup.is_empty() { 1 } else { sup.whole_number()? }).filter(|order| *order > 0)
}

/// `{dx}^2` as `dx^2`.
fn ungrouped(below: &[Term]) -> Option<Vec<Term>> {
    let [only] = below else { return None };
    let (Form::Scripted, [group, sub, sup]) = (only.form(), only.children()) else { return None };
    let inside = group.children().first().filter(|_| group.form() == Form::Group)?;
    let parts = if inside.form() == Form::Nabla { inside.children() } else { inside.factors() };
    let [sign, variable] = parts else { return None };
    Some(vec![sign.clone(), Term::scripted(variable.clone(), sub, sup)])
}

/// The atoms of each variable, one for each derivative and the outermost first.
fn variables(above: &[Term], below: &[Term]) -> Option<Vec<Vec<Term>>> {
    let order = order_of(above.first()?).filter(|&order| order <= HIGHEST_ORDER)?;
    let ungrouped = ungrouped(below);
    let below = ungrouped.as_deref().unwrap_or(below);
    order_of(below.first()?)?;
    let starts = |atom: &Term| {
        order_of(atom).filter(|_| atom.is_mark(Mark::Partial) == below[0].is_mark(Mark::Partial))
    };
    let parts: Vec<_> = below.split(|atom| starts(atom).is_some()).skip(1).collect();
    let is_operator = |atom: &Term| atom.operator().is_some();
    if parts.iter().any(|part| part.is_empty() || part.iter().any(is_operator))
        || above.get(1).is_some_and(is_operator)
    {
        return None;
    }
    let mut spare = order
        - below.iter().filter_map(starts).map(|times| times.min(HIGHEST_ORDER + 1)).sum::<i64>();
    let mut variables = Vec::new();
    for (part, mut times) in parts.into_iter().zip(below.iter().filter_map(starts)) {
        let mut variable = part.to_vec();
        let (base, sub, sup) = part[part.len() - 1].unscripted();
        if let Some(power) = sup.whole_number().filter(|power| (2..=spare + 1).contains(power)) {
            variable[part.len() - 1] = Term::scripted(base.clone(), sub, Term::none());
            (times, spare) = (times + power - 1, spare - (power - 1));
        }
        // Repeating derivatives within derivatives would take exponential room.
        let mut is_derivative = |it: &Term| matches!(it.form(), Form::Derivative { .. });
        if times > 1 && part.iter().any(|atom| atom.any(&mut is_derivative)) {
            return None;
        }
        variables.extend(std::iter::repeat_n(variable, times.min(HIGHEST_ORDER) as usize));
    }
    (spare == 0).then_some(variables)
}

pub fn stacked(binder: &mut Binder, above: &[Term], below: &[Term], span: Span) -> Option<Term> {
    let variables = variables(above, below)?;
    let form = Form::Derivative {
        is_partial: below[0].has_mark(Mark::Partial) || above[0].is_mark(Mark::Partial),
        follows: above.len() == 1,
    };
    let parts = [&above[1..]].into_iter().chain(variables.iter().map(Vec::as_slice));
    Some(Term::new(form, parts.map(|part| lines::formula(binder, part)), span))
}

fn slash_in(atoms: &[Term]) -> Option<usize> {
    atoms
        .iter()
        .take(LONGEST_NUMERATOR)
        .position(|it| it.operator().is_some())
        .filter(|&at| atoms[at].operator() == Some(Operator::Slash))
}

/// The count of atoms of the `dy/dx` that they start with.
pub fn slashed(atoms: &[Term]) -> Option<usize> {
    let (order, slash) = (order_of(&atoms[0])?.min(HIGHEST_ORDER) as usize, slash_in(atoms)?);
    let mut ends = (1..=order).map(|count| slash + 1 + 2 * count);
    ends.find(|&end| {
        atoms.get(slash + 1..end).and_then(|below| variables(&atoms[..slash], below)).is_some()
    })
}

/// The derivative that [`slashed`] has found.
pub fn with_slash(binder: &mut Binder, atoms: &[Term]) -> Term {
    let derivative = slash_in(atoms)
        .and_then(|slash| stacked(binder, &atoms[..slash], &atoms[slash + 1..], atoms.span()));
    derivative.unwrap_or_else(|| Term::product(atoms.to_vec()))
}

/// A quotient that stands before its operand, with that operand.
pub fn applied(quotient: &Term, operand: Term) -> Term {
    let span = [quotient.clone(), operand.clone()].span();
    Term::new(quotient.form(), [&[operand], &quotient.children()[1..]].concat(), span)
}
