//! Densities and probabilities of the variables in the `[random]` table.

use std::collections::BTreeSet;

use crate::alphabet::Sign;
use crate::calculus::{Averaging, Variable, formula};
use crate::expr::{Id, Op};
use crate::infer::Read;
use crate::lower::algebra::terms;
use crate::lower::context::Lowering;
use crate::lower::probability::random::{Declared, is_any};
use crate::lower::probability::{density, random};
use crate::syntax::Span;
use crate::term::{Form, Head, Name, Side, Term, statistics};

/// `p(…)` in a step file that declares distributions. None if they do not settle it.
pub fn declared_probability(
    cx: &mut Lowering,
    outcome: &[Term],
    given: &[Term],
    span: Span,
) -> Read<Option<Id>> {
    if random::infers_randomness(cx.scope) {
        return Ok(None);
    }
    let value = match (outcome, given) {
        ([event], []) if let Some(chance) = chance_of_order(cx, event, span) => Some(chance?),
        ([event], _) => {
            let (variable, value) = statistics::split_event(event);
            density_as_declared(cx, variable, value, given, span)?
        }
        _ => None,
    };
    let is_declared = |(names, law): &(Side, Side)| {
        let mut stems = names.term.list().iter().filter_map(Head::of).map(|head| head.stem);
        !is_any(law) && stems.any(|stem| outcome.iter().any(|item| item.mentions(&stem)))
    };
    if value.is_none() && cx.scope.random.iter().any(is_declared) {
        cx.infer.doubt(format!("{} is none of the declared distributions", cx.infer.quote(span)));
    }
    Ok(value)
}

/// `p(x | y)` for a declared `x`, given just the variables that its distribution depends on.
fn density_as_declared(
    cx: &mut Lowering,
    outcome: &Term,
    value: &Term,
    given: &[Term],
    span: Span,
) -> Read<Option<Id>> {
    let variable =
        terms::inner(cx, outcome, span).ok().and_then(|own| Variable::of(&cx.infer.arena, own.id));
    let Some(variable) = variable else { return Ok(None) };
    let table = random::table(cx, [variable.symbol].into())?;
    let Some(Declared { density: Some(density), parents, .. }) =
        table.get(&variable.symbol).filter(|declared| declared.variable == variable)
    else {
        return Ok(None);
    };
    let mut known = BTreeSet::new();
    for row in given {
        let value = terms::inner(cx, row, span).ok().filter(|_| Name::of(row).is_some());
        let Some(Op::Symbol(symbol, _)) = value.map(|value| cx.infer.arena.op(value.id)) else {
            return Ok(None);
        };
        known.insert(*symbol);
    }
    if !known.is_subset(parents)
        || parents.iter().any(|parent| table.contains_key(parent) && !known.contains(parent))
    {
        return Ok(None);
    }
    let at = terms::inner(cx, value, span)?;
    Ok(Some(
        density::density(
            &mut cx.infer,
            &mut cx.chance,
            density.family,
            density.parameters.clone(),
            Some(at),
            span,
        )?
        .value,
    ))
}

/// `P(a < b)`, as the mean of its indicator.
fn chance_of_order(cx: &mut Lowering, event: &Term, span: Span) -> Option<Read> {
    let [left, sign, right] = event.items(Form::Relations) else { return None };
    let sign = sign.relation_sign()?;
    let (lesser, greater) = match sign {
        _ if left.is_empty() || right.is_empty() || right.has_separator() => return None,
        Sign::Less | Sign::AtLeast => (left, right),
        Sign::Greater | Sign::AtMost => (right, left),
        _ => return None,
    };
    let mut read = || {
        let (lesser, greater) = (terms::scalar(cx, lesser)?, terms::scalar(cx, greater)?);
        let arena = &mut cx.infer.arena;
        let step = formula!(arena, sign(sub(greater, lesser)));
        let is_less = formula!(arena, half(mul(step, add(step, 1))));
        let is_strict = matches!(sign, Sign::Less | Sign::Greater);
        let indicator = if is_strict { is_less } else { formula!(arena, sub(1, is_less)) };
        random::over_random(cx, &Averaging::default(), indicator, span)
    };
    Some(read())
}
