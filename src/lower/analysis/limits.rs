//! `\lim`, by the series of its operand.

use crate::alphabet::{Mark, Operator, Sign};
use crate::assumption::Assumption;
use crate::calculus::limit::Target;
use crate::calculus::{Provided, Proviso, mentions};
use crate::expr::{Domain, Function, Op, Shape, Structure};
use crate::infer::{Env, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::source::Values;
use crate::term::{Form, Name, Pieces, Term, notation};

pub fn limit(env: &Env, out: &mut Draft, operator: &Term, operand: &Term) -> Read {
    let approach = operator
        .unscripted()
        .1
        .sides_of(Sign::To)
        .filter(|(_, to)| !to.is_empty() && !operand.is_empty());
    let Some((name, written)) = approach.and_then(|(name, to)| Some((Name::of(name)?, to))) else {
        return Err(env.unreadable(operator.span()));
    };
    let target = target(env, out, written)?;
    let is_array =
        name.stem.is_heavy() || env.scope.kind_of(&name).is_some_and(|kind| !kind.sizes.is_empty());
    if is_array {
        return env.computed(Err("its variable is no scalar".into()), operator.span());
    }
    let is_complex = target.point.is_some_and(|point| out.infer.arena.is_complex(point))
        || out.infer.is_guessed_complex(env, &name)
        || env.declared_values(&name) == Some(&Values::Built(Structure::Complex));
    let mut counts_terms =
        |node: &Term| node.is_mark(Mark::Sum) && node.unscripted().2.mentions(&name.stem);
    let one = out.infer.arena.integer(1);
    let domain = match is_complex {
        true => Domain::Built(Structure::Complex),
        // The bounds are never drawn from: they only mark the variable as whole.
        false if target == Target::INFINITY && operand.any(&mut counts_terms) => {
            Domain::Integer(one, one)
        }
        false => Domain::Real,
    };
    let (symbol, local) = out.infer.stand_in(name, domain, Shape::SCALAR);
    let body = terms::expression(&env.binding([local]), out, operand)?.id;
    let (span, arena) = (operator.span().join(operand.span()), &out.infer.arena);
    if !mentions(arena, body, symbol)
        && env.scope.is_open()
        && !arena.symbols_in(&[body]).is_empty()
    {
        let reason = "its operand does not show how it depends on the variable";
        return env.computed(Err(reason.into()), span);
    }
    // The series is taken along the real axis, which tells all only of an analytic function.
    let tells_direction = |id| {
        matches!(arena.op(id), Op::Part(..) | Op::Map(Function::Abs | Function::Sign, _))
            && mentions(arena, id, symbol)
    };
    if is_complex && arena.reachable(&[body]).into_iter().any(tells_direction) {
        let reason = "it may depend on the direction in the complex plane";
        return env.computed(Err(reason.into()), span);
    }
    // A complex variable has one infinity, in all directions.
    let target =
        if is_complex && target.point.is_none() { Target { sign: None, ..target } } else { target };
    // Who writes a derivative says that the function is smooth, and so does a declaration.
    let is_arbitrary = |id| matches!(arena.op(id), Op::Apply(_)) && mentions(arena, id, symbol);
    let is_unsaid = env.scope.is_open()
        && arena.reachable(&[body]).into_iter().any(is_arbitrary)
        && !env.link.has(|tail| {
            matches!(tail[0].form(), Form::Derivative { .. } | Form::Nabla)
                || tail[0].is_mark(Mark::Prime)
        });
    let smooth = is_unsaid.then_some(Proviso::Assumed(Assumption::SmoothInLimit));
    let value = crate::calculus::limit::limit(&mut out.infer.arena, body, symbol, target);
    let mut provisos = Vec::from_iter(smooth);
    let value = env.computed(value, span)?.within(&mut provisos);
    Ok(out.infer.granted(Provided::new(value, provisos)))
}

/// `a`, `a^+`, `a-`, `-\infty` or `\pm\infty`.
pub fn target(env: &Env, out: &mut Draft, written: &Term) -> Read<Target> {
    let sign_of = |operator| if operator == Operator::Minus { -1 } else { 1 };
    let mut pieces = written.pieces();
    if pieces.len() <= 2 && pieces.last().is_some_and(|last| last.is_mark(Mark::Infinity)) {
        let sign = [Operator::Plus, Operator::Minus]
            .into_iter()
            .find(|&it| notation::is_infinite(written, it));
        return Ok(Target { point: None, sign: sign.map(sign_of) });
    }
    let side = match &mut pieces[..] {
        [_, .., last] if last.is_sign() => pieces.pop(),
        [.., last]
            if let (base, sub, [sign]) = last.clone().unscripted()
                && sign.is_sign() =>
        {
            *last = Term::scripted(base.clone(), sub, Term::none());
            Some(sign.clone())
        }
        _ => None,
    };
    Ok(Target {
        point: Some(terms::scalar(env, out, &pieces.joined())?),
        sign: side.and_then(|it| it.operator()).map(sign_of),
    })
}
