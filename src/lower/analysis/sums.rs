//! Infinite sums, and sums over all the values of a variable.

use std::collections::BTreeSet;

use crate::alphabet::{Delimiter, Operator, Separator, Sign};
use crate::calculus::integral;
use crate::expr::{Domain, Shape};
use crate::infer::Local;
use crate::infer::{Env, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis::integrals::Range;

use crate::lower::analysis::{integrals, remainder};
use crate::lower::draft::Draft;
use crate::lower::names::indices;
use crate::lower::probability::sequences;
use crate::source::Values;
use crate::syntax::Span;
use crate::term::members::Run;
use crate::term::{Name, Pieces, Term, notation, statistics};

/// `\sum_{k=0}^\infty`.
fn infinite_sum(env: &Env, out: &mut Draft, sub: &Term, body: &Term, span: Span) -> Option<Read> {
    let (index, first) = sub.sides_of(Sign::Equal)?;
    let name = Name::of(index)?;
    if let Some(first_terms) = remainder::written_out(env, out, &name, first, body) {
        return Some(first_terms);
    }
    Some(indices::limit(env, out, first).and_then(|from| {
        // The bounds are never drawn from: they only mark the index as whole.
        let (symbol, local) = out.infer.stand_in(name, Domain::Integer(from, from), Shape::SCALAR);
        let overrides = env.scope.has_value(&local.name);
        let body = terms::expression(&env.binding([Local { overrides, ..local }]), out, body)?;
        let sum = integral::series(&mut out.infer.arena, symbol, from, body.id);
        env.computed(sum, span)
    }))
}

/// `\sum_z`, where `z` is the argument of a density and no index.
fn sum_over_values(
    env: &Env,
    out: &mut Draft,
    sub: &Term,
    body: &Term,
    span: Span,
) -> Option<Read> {
    let names: Vec<_> = sub
        .split(Separator::Comma)
        .iter()
        .map(|it| it.sides_of(Sign::In).map_or(it, |(name, _)| name))
        .collect();
    let is_value = |written: &&Term| {
        Name::of(written).is_some_and(|name| {
            !(name.sub.is_empty() && notation::is_index_in(body, &name))
                && (name.stem.is_heavy()
                    || Run::is_range(written)
                    || matches!(env.declared_values(&name), Some(Values::Integer(..)))
                    || statistics::has_argument(body, written))
        })
    };
    names.iter().all(is_value).then(|| {
        let parts: Vec<_> =
            names.iter().flat_map(|name| sequences::parts(env.scope, env.link, name)).collect();
        integrals::over_all(env, out, &parts, Range::Points, body, span)
    })
}

/// `\sum_{x \in \{0, 1\}}`.
fn sum_over_listed(env: &Env, out: &mut Draft, sub: &Term, body: &Term) -> Option<Read> {
    let (name, set) = sub.sides_of(Sign::In)?;
    let name = Name::of(name)?;
    let values = set
        .inside(Delimiter::Curly)?
        .list()
        .iter()
        .map(Term::whole_number)
        .collect::<Option<BTreeSet<_>>>()?;
    let is_plain = !notation::is_index_in(body, &name)
        && !body.any_tail(&mut |tail| statistics::probability_at(tail).is_some());
    let [low, high] = [values.first()?, values.last()?].map(|&end| out.infer.arena.integer(end));
    is_plain.then(|| {
        let (symbol, local) = out.infer.stand_in(name, Domain::Integer(low, high), Shape::SCALAR);
        let body = terms::expression(&env.binding([local]), out, body)?.id;
        let (zero, arena) =
            (out.infer.arena.zero(out.infer.arena.shape(body)), &mut out.infer.arena);
        Ok(values.into_iter().fold(zero, |sum, value| {
            let value = arena.integer(value);
            let term = arena.substitute_symbol(body, symbol, value);
            arena.add(sum, term)
        }))
    })
}

/// A sum that runs over no range of integers.
pub fn unusual_sum(env: &Env, out: &mut Draft, operator: &Term, body: &Term) -> Option<Read> {
    let ((_, sub, sup), span) = (operator.unscripted(), operator.span().join(body.span()));
    if !sup.is_empty() {
        return notation::is_infinite(&sup.joined(), Operator::Plus)
            .then(|| infinite_sum(env, out, sub, body, span))?;
    }
    sum_over_listed(env, out, sub, body).or_else(|| sum_over_values(env, out, sub, body, span))
}
