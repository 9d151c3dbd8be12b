//! Values at a point or between limits, `f|_{x = a}` and `[F]_a^b`, and indefinite integrals.

use crate::alphabet::{Delimiter, Operator, Separator, Sign};
use crate::calculus::limit::{Target, limit};
use crate::calculus::{
    Provided, Proviso, Variable, constant_conditions, gradient, integral, mentions, rate_at,
};
use crate::expr::{Function, Id, Op, Shape};
use crate::infer::shapes::Typed;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, Read};
use crate::lower::algebra::{powers, terms};
use crate::lower::analysis::integrals::after_relation;
use crate::lower::analysis::variable::{Bound, locals_of};
use crate::lower::analysis::{integrals, variable};
use crate::lower::draft::{Cursor, Draft};
use crate::syntax::Span;
use crate::term::{Form, Name, Term, notation};

/// The `x` of `x = a`.
fn assigned_name(place: &Term) -> Option<&Term> {
    place.sides_of(Sign::Equal).map(|(name, _)| name)
}

/// Whether the script can be a limit, and neither an index nor a power.
fn is_plainly_a_limit(sub: &Term, sup: &Term) -> bool {
    sub.whole_number() == Some(0)
        || sub.pieces()[0].is_sign()
        || notation::is_infinite(sup, Operator::Plus)
}

/// The variable of the term's first derivative.
fn differentiated_by(term: &Term) -> Option<Term> {
    let mut variable = None;
    term.any_tail(&mut |tail| {
        variable = match (tail[0].form(), tail[0].children()) {
            (Form::Derivative { .. }, [_, .., last]) => Some(last.clone()),
            (Form::Nabla, [operator, _]) => {
                Some(operator.unscripted().1.clone()).filter(|sub| !sub.is_empty())
            }
            _ => None,
        };
        variable.is_some()
    });
    variable
}

/// `[F]_a^b` and `(f)_{x = a}`.
pub fn evaluation(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let (Form::Scripted, [base, sub, sup]) = (rest[0].form(), rest[0].children()) else {
        return None;
    };
    let inside = base
        .inside(Delimiter::Square)
        .or(base.inside(Delimiter::Round))
        .filter(|it| !sub.is_empty() && !it.has_separator())?;
    let is_integrated = || {
        integrated_in(env.link, inside)
            .and_then(|name| Name::of(&name))
            .is_some_and(|name| !name.stem.is_heavy())
    };
    let is_between = !sup.is_empty()
        && (is_plainly_a_limit(sub, sup)
            || (base.inside(Delimiter::Square).is_some() && is_integrated()));
    (is_between || sub.list().iter().any(|it| assigned_name(it).is_some())).then_some(())?;
    let span = rest[0].span();
    *rest = &rest[1..];
    Some(evaluate(env, out, inside, sub, sup, span))
}

/// The variable of one of the chain's integrals that the term mentions.
fn integrated_in(link: &WholeLink, term: &Term) -> Option<Term> {
    let mut found = None;
    link.sides.iter().chain(&link.head).any(|side| {
        side.term.any(&mut |it| {
            let variable = it.children().get(1).filter(|_| it.form() == Form::Integral);
            found = variable
                .filter(|name| Name::of(name).is_some_and(|name| term.mentions(&name.stem)))
                .cloned();
            found.is_some()
        })
    });
    found
}

pub fn evaluate(
    env: &Env,
    out: &mut Draft,
    inside: &Term,
    sub: &Term,
    sup: &Term,
    span: Span,
) -> Read {
    let places: Vec<_> = sub.split(Separator::Comma).iter().collect();
    let mut bounds = Vec::new();
    for place in &places {
        let written = assigned_name(place).or_else(|| assigned_name(sup)).cloned();
        let evident = || differentiated_by(inside).or_else(|| integrated_in(env.link, inside));
        let Some(name) = written.or_else(evident) else {
            return env.computed(Err("it does not say which symbol is set".into()), span);
        };
        bounds.push(variable::bound(env, out, &name, Shape::SCALAR)?);
    }
    let body = terms::inner(&env.binding(locals_of(&bounds)), out, inside, span)?.id;
    let is_transposed = sup.is_transpose() && !out.infer.arena.is_scalar(body);
    if let ([bound], false) = (&bounds[..], sup.is_empty() || is_transposed) {
        return between_limits(env, out, bound, body, [sub, sup].map(after_relation), span);
    }
    // All symbols are taken out before any is set, so that `x = y, y = x` swaps them.
    let (mut value, mut points) = (body, Vec::new());
    for (bound, place) in bounds.iter().zip(places) {
        let symbol;
        (symbol, value) = variable::isolate(&mut out.infer.arena, bound, value);
        points.push((symbol, after_relation(place)));
    }
    for (symbol, point) in points {
        let (own, point) = (
            Typed::new(out.infer.arena.value_of(symbol), span),
            terms::inner(env, out, point, span)?,
        );
        let (_, point) =
            out.infer.conform(env, own, point, "a variable and its value differ in shape")?;
        value = if differentiated_by(inside).is_some() {
            let rate = rate_at(&mut out.infer.arena, value, symbol, point);
            out.infer.granted(rate)
        } else {
            out.infer.arena.substitute_symbol(value, symbol, point)
        };
    }
    powers::superscript(env, out, Typed::new(value, span), sup.factors())
}

/// A limit at infinity is reached by integrating the derivative, which also tells if it exists.
/// That would miss a jump, such as that of `\arctan(1/x)`, so what may have one goes by its series.
fn between_limits(
    env: &Env,
    out: &mut Draft,
    bound: &Bound,
    body: Id,
    [sub, sup]: [&Term; 2],
    span: Span,
) -> Read {
    let variable = Typed::new(variable::value_of_bound(&mut out.infer.arena, bound), span);
    out.infer.as_scalar(env, variable, "limits need a scalar variable")?;
    let (from, to) = integrals::limits(env, out, sub, sup)?;
    let (symbol, body) = variable::isolate(&mut out.infer.arena, bound, body);
    let arena = &mut out.infer.arena;
    if let (Some(from), Some(to)) = (from, to) {
        let [lower, upper] = [from, to].map(|end| arena.substitute_symbol(body, symbol, end));
        return Ok(arena.sub(upper, lower));
    }
    let may_jump = |id| {
        let is_branched = match *arena.op(id) {
            Op::Map(Function::Abs | Function::Sign | Function::Atan, _) | Op::Routine(..) => true,
            Op::Map(Function::Ln, of) => arena.is_complex(of),
            Op::Power(of, exponent) => {
                arena.as_number(exponent).is_some_and(|it| !it.is_int()) && arena.is_complex(of)
            }
            _ => false,
        };
        is_branched && mentions(arena, id, symbol)
    };
    if arena.reachable(&[body]).into_iter().any(may_jump) {
        let mut at = |end: Option<Id>, sign| match end {
            Some(end) => Ok(out.infer.arena.substitute_symbol(body, symbol, end)),
            None => {
                let target = Target { point: None, sign: Some(sign) };
                let value = limit(&mut out.infer.arena, body, symbol, target);
                env.computed(value, span).map(|value| out.infer.granted(value))
            }
        };
        let (lower, upper) = (at(from, -1)?, at(to, 1)?);
        return Ok(out.infer.arena.sub(upper, lower));
    }
    let tested = constant_conditions(arena, body, symbol).into_iter().map(Proviso::Tested);
    let change = gradient(arena, body, &Variable::whole(symbol))
        .and_then(|rate| integral::between(arena, symbol, from, to, rate));
    env.computed(change, span).map(|change| out.infer.granted(Provided::new(change, tested)))
}
