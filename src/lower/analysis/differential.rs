//! Differentials outside integrals, as in `d(X^{-1}) = -X^{-1} (dX) X^{-1}`: each `dX` is any
//! direction, and the rest is the derivative along those.

use std::collections::BTreeSet;

use crate::alphabet::Mark;
use crate::assumption::{Assumption, Property};
use crate::calculus::{Motion, Provided, Proviso, Variable, directional};
use crate::expr::{Domain, Op, Symbol, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Read};
use crate::lower::algebra::{factors, terms};
use crate::lower::analysis;
use crate::lower::analysis::nabla;
use crate::lower::draft::{Cursor, Draft, taken};
use crate::term::{Call, Form, Head, Name, Side, Stem, Term};

/// What follows the `d` that the factors start with.
fn operand_of(factors: &[Term]) -> Option<&[Term]> {
    let (d, operand) = factors.split_first()?;
    (d.light_letter() == Some('d')
        && operand.first().is_some_and(|next| next.operator().is_none() && !next.has_separator()))
    .then_some(operand)
}

fn is_infinitesimal(term: &Term) -> bool {
    term.whole_number() == Some(0)
        || term.any_tail(&mut |tail| {
            operand_of(tail).is_some()
                || matches!(tail[0].form(), Form::Derivative { is_partial: false, .. })
        })
}

pub fn differential(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let start = *rest;
    let operand = operand_of(start)?;
    let is_first_order = |side: &Side| side.term.terms().iter().all(is_infinitesimal);
    if env.link.sides.is_empty()
        || env.is_known(&Name::bare(Stem::plain('d')))
        || !env.link.sides.iter().all(is_first_order)
        || env.link.has_mark(Mark::Integral)
    {
        return None;
    }
    if env.scope.is_open() && out.infer.choices.other("differentials") {
        if Call::at(operand).is_some() {
            out.infer.assume(Assumption::NoDifferential);
        }
        return None;
    }
    *rest = operand;
    Some(differential_of(env, out, rest, start))
}

fn differential_of(env: &Env, out: &mut Draft, rest: Cursor, start: &[Term]) -> Read {
    out.infer.choices.say("`d` is a differential".into());
    if env.scope.is_open() {
        out.infer.doubt("the link does not say which symbols vary in its differentials");
    }
    let body = factors::factor(env, out, rest)?.id;
    let moving = moving_symbols(env, out);
    let used =
        nabla::plain_variables(&out.infer.arena, body).into_iter().map(|variable| variable.symbol);
    let (varied, constant): (BTreeSet<_>, _) =
        used.partition(|symbol| moving.is_empty() || moving.contains(symbol));
    let held = |it| {
        Proviso::Assumed(Assumption::has(&out.infer.arena.symbol(it).name, Property::Constant))
    };
    let mut provisos: Vec<_> = constant.into_iter().map(held).collect();
    if varied.is_empty() {
        provisos.push(Proviso::Doubted("a differential is of nothing that varies".into()));
    }
    let motion = |symbol| {
        let Symbol { domain, shape, .. } = *out.infer.arena.symbol(symbol);
        let domain = match domain {
            Domain::Diagonal | Domain::PositiveDiagonal => Domain::Diagonal,
            _ if domain.is_symmetric() => Domain::Symmetric,
            _ => Domain::Real,
        };
        let direction = analysis::companion(
            &mut out.infer.arena,
            &mut out.functions,
            symbol,
            "differential",
            domain,
            shape,
        );
        Motion::new(symbol, out.infer.arena.value_of(direction))
    };
    let motions: Vec<_> = varied.into_iter().map(motion).collect();
    let rate = directional(&mut out.infer.arena, body, &motions);
    let rate = env.computed(rate, taken(start, rest))?;
    Ok(out.infer.granted(Provided::new(rate, provisos)))
}

/// The symbols that stand right after a `d` somewhere in the link.
fn moving_symbols(env: &Env, out: &mut Draft) -> BTreeSet<SymbolId> {
    let mut names = Vec::new();
    env.link.scan(|tail| {
        let is_name = |operand: &&[Term]| {
            Head::of(&operand[0]).is_some_and(|head| head.stem.letter().is_some())
        };
        names.extend(operand_of(tail).filter(is_name).map(|operand| operand[0].clone()));
    });
    let values: Vec<_> =
        names.into_iter().filter_map(|name| terms::expression(env, out, &name).ok()).collect();
    let whole = |value: Typed| match *out.infer.arena.op(value.id) {
        Op::Transpose(inner) => inner,
        _ => value.id,
    };
    values
        .into_iter()
        .filter_map(|value| Some(Variable::of(&out.infer.arena, whole(value))?.symbol))
        .collect()
}
