//! A differential operator that was defined on a letter, as `L[y] = y'' + y`, applied to a formula.

use crate::infer::entry::{CallFit, Fit};
use crate::infer::{Entry, Env, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::term::{Call, Form, Head, Pieces, Stem, Term};

/// The operator's value, if the entry is one and its argument is written out in `t` or in `x`.
pub fn operator(env: &Env, out: &mut Draft, entry: &Entry, fit: &Fit, call: &Call) -> Option<Read> {
    let definition = entry.definition().filter(|it| it.solved.is_empty())?;
    let function = entry.arguments.as_ref()?.stem()?;
    let is_plain = fit.call == CallFit::ByPosition && fit.power.is_empty() && call.sup.is_empty();
    let mut is_primed = |term: &Term| order_of(term, &function).is_some_and(|order| order > 0);
    (is_plain && call.inside.stem().is_none() && definition.body.term.any(&mut is_primed))
        .then_some(())?;
    let mut variables =
        ['t', 'x'].map(Stem::plain).into_iter().filter(|it| call.inside.has_free(it));
    let variable = variables.next().filter(|_| variables.next().is_none())?;
    let argument = out.infer.settled(env, call.inside);
    Some(out.within(env, &definition.body, |env, out, body| {
        Ok(terms::expression(env, out, &applied(body, &function, &argument, &variable))?.id)
    }))
}

/// How often the term differentiates the function, if it is that with nothing but primes.
fn order_of(term: &Term, function: &Stem) -> Option<usize> {
    let head = Head::of(term).filter(|it| it.stem == *function && it.sub.is_empty())?;
    (head.sup.leading_primes() == head.sup.len()).then_some(head.sup.len())
}

fn applied(body: &Term, function: &Stem, argument: &Term, variable: &Stem) -> Term {
    let Some(order) = order_of(body, function) else {
        return body.map(|part| applied(part, function, argument, variable));
    };
    let (span, form) = (body.span(), Form::Derivative { is_partial: true, follows: false });
    let value = argument.placed_at(span).bracketed(span);
    (0..order).fold(value, |inner, _| Term::new(form, [inner, variable.term(span)], span))
}
