//! The probabilities of inequalities, and the densities of the variables in the `[random]` table.

use std::collections::BTreeSet;

use crate::alphabet::Delimiter;
use crate::calculus::{Averaging, Variable};
use crate::expr::{Id, Op};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Read};
use crate::lower::algebra::{conditions, terms};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::symbols;
use crate::lower::probability::random::{Declared, is_any};
use crate::lower::probability::{density, random};
use crate::syntax::Span;
use crate::term::{Call, Head, Name, Side, Term, statistics};

/// `p(…)` in a step file that declares distributions. None if they do not settle it.
pub fn declared_probability(
    env: &Env,
    out: &mut Draft,
    outcome: &[Term],
    given: &[Term],
    span: Span,
) -> Read<Option<Id>> {
    if random::infers_randomness(env.scope) {
        return Ok(None);
    }
    let value = match outcome {
        [event] => {
            let (variable, value) = statistics::split_event(event);
            density_as_declared(env, out, variable, value, given, span)?
        }
        _ => None,
    };
    let is_declared = |(names, law): &(Side, Side)| {
        let mut stems = names.term.list().iter().filter_map(Head::of).map(|head| head.stem);
        !is_any(law) && stems.any(|stem| outcome.iter().any(|item| item.mentions(&stem)))
    };
    if value.is_none() && env.scope.random.iter().any(is_declared) {
        out.infer.doubt(format!("{} is none of the declared distributions", env.quote(span)));
    }
    Ok(value)
}

/// `p(x | y)` for a declared `x`, given just the variables that its distribution depends on.
fn density_as_declared(
    env: &Env,
    out: &mut Draft,
    outcome: &Term,
    value: &Term,
    given: &[Term],
    span: Span,
) -> Read<Option<Id>> {
    let variable = terms::inner(env, out, outcome, span)
        .ok()
        .and_then(|own| Variable::of(&out.infer.arena, own.id));
    let Some(variable) = variable else { return Ok(None) };
    let table = random::table(env, out, [variable.symbol].into())?;
    let Some(Declared { density: Some(density), parents, .. }) =
        table.get(&variable.symbol).filter(|declared| declared.variable == variable)
    else {
        return Ok(None);
    };
    let mut known = BTreeSet::new();
    for row in given {
        let value = terms::inner(env, out, row, span).ok().filter(|_| Name::of(row).is_some());
        let Some(Op::Symbol(symbol, _)) = value.map(|value| out.infer.arena.op(value.id)) else {
            return Ok(None);
        };
        known.insert(*symbol);
    }
    if !known.is_subset(parents)
        || parents.iter().any(|parent| table.contains_key(parent) && !known.contains(parent))
    {
        return Ok(None);
    }
    let at = terms::inner(env, out, value, span)?;
    Ok(Some(
        density::density(
            env,
            &mut out.infer,
            &mut out.chance,
            density.family,
            density.parameters.clone(),
            Some(at),
            span,
        )?
        .value,
    ))
}

/// Whether it is `P(a < b)` or `P\{a < b \mid c < d\}`.
pub fn is_of_orders(head: &Head, call: &Call) -> bool {
    let is_order = |event: &Term| {
        let signs = event.chain().1;
        !signs.is_empty() && signs.iter().all(|it| it.is_order())
    };
    (matches!(head.stem.unaccented(), Some('P' | 'p'))
        || matches!(head.stem.word(), Some("Pr" | "Prob")))
        && head.is_bare()
        && matches!(call.delimiter, Delimiter::Round | Delimiter::Square | Delimiter::Curly)
        && !call.subject().is_empty()
        && statistics::events(call.arguments()).iter().all(is_order)
}

/// Such a probability, as the mean of an indicator.
pub fn chance_of_orders(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest).filter(|call| is_of_orders(head, call))?;
    let (outcome, given) =
        (statistics::events(call.subjects()), statistics::events(call.conditions()));
    let span = head.span.join(call.span);
    let mut read = || {
        let mut chance = chance_of_all(env, out, &[&outcome[..], &given].concat(), span)?;
        if !given.is_empty() {
            let of_condition = chance_of_all(env, out, &given, span)?;
            chance = out.infer.arena.div(chance, of_condition);
        }
        symbols::finish_call(env, out, Typed::new(chance, head.span), head.sup, Some(call), rest)
    };
    Some(read())
}

fn chance_of_all(env: &Env, out: &mut Draft, events: &[Term], span: Span) -> Read {
    let mut indicator = out.infer.arena.integer(1);
    for event in events {
        let holds = conditions::condition(env, out, event, span)?;
        indicator = out.infer.arena.mul(indicator, holds);
    }
    random::over_random(env, out, &Averaging::default(), indicator, span)
}
