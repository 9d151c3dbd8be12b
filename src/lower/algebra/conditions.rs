//! Conditions as numbers that are 0 or 1: indicators and case distinctions.

use crate::alphabet::Sign;
use crate::expr::{Arena, Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Fault, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{conventions, symbols};
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Term, words};

/// `1[x > 0]`, `I(i = j)` or `1_{i \ne j}`.
pub fn indicator(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest).filter(|_| head.sub.is_empty());
    let written = call.or_else(|| Call::of(head.sub)).map_or(head.sub, |call| call.inside);
    written.has_relation().then_some(())?;
    let value = condition(env, out, written, head.span);
    Some(value.and_then(|value| {
        symbols::finish_call(env, out, Typed::new(value, head.span), head.sup, call, rest)
    }))
}

/// One comparison, or a chain of them such as `a < x \le b`.
pub fn condition(env: &Env, out: &mut Draft, row: &Term, span: Span) -> Read {
    let (sides, signs) = row.chain();
    let is_unread = |side: &&Term| {
        side.is_empty()
            || side.has_separator()
            || side.pieces().iter().any(|it| words::prose(it).is_some())
    };
    if sides.len() < 2 || sides.iter().any(is_unread) {
        return Err(unknown_condition(env, span));
    }
    let mut all = out.infer.arena.integer(1);
    for (pair, sign) in sides.windows(2).zip(signs) {
        let holds = match sign {
            Sign::Equal | Sign::NotEqual => equality(env, out, pair[0], pair[1], span)?,
            Sign::Greater | Sign::AtMost => excess(env, out, pair[0], pair[1])?,
            Sign::Less | Sign::AtLeast => excess(env, out, pair[1], pair[0])?,
            _ => return Err(unknown_condition(env, span)),
        };
        let is_negated = matches!(sign, Sign::NotEqual | Sign::AtMost | Sign::AtLeast);
        let holds = if is_negated { complement(&mut out.infer.arena, holds) } else { holds };
        all = out.infer.arena.mul(all, holds);
    }
    Ok(all)
}

fn unknown_condition(env: &Env, span: Span) -> Fault {
    env.unsupported(
        span,
        "a condition is read only as an inequality, or an equation of whole numbers",
    )
}

fn complement(arena: &mut Arena, holds: Id) -> Id {
    let one = arena.integer(1);
    arena.sub(one, holds)
}

/// Only whole numbers, since no trial would find two real ones equal.
fn equality(env: &Env, out: &mut Draft, a: &Term, b: &Term, span: Span) -> Read {
    if out.infer.is_index_like(env, a) && out.infer.is_index_like(env, b) {
        return conventions::delta(env, out, a, b);
    }
    let (a, b) = (compared(env, out, a)?, compared(env, out, b)?);
    if !out.infer.is_whole(a) || !out.infer.is_whole(b) {
        return Err(unknown_condition(env, span));
    }
    Ok(out.infer.arena.delta(a, b))
}

/// Whether `a > b`.
fn excess(env: &Env, out: &mut Draft, a: &Term, b: &Term) -> Read {
    let (a, b) = (compared(env, out, a)?, compared(env, out, b)?);
    let arena = &mut out.infer.arena;
    let gap = arena.sub(a, b);
    let sign = arena.map(Function::Sign, gap);
    let (size, half) = (arena.map(Function::Abs, sign), arena.fraction(1, 2));
    let twice = arena.add(sign, size);
    Ok(arena.mul(half, twice))
}

fn compared(env: &Env, out: &mut Draft, row: &Term) -> Read {
    if !env.scope.is_open() {
        out.infer.admit_free_index(env, row);
    }
    terms::scalar(env, out, row)
}

/// The value of the first case whose condition holds. Where none does, it is undefined.
pub fn cases(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Read {
    let lines = match (inside.form(), inside.children()) {
        (Form::Matrix, lines @ [_, _, ..]) => lines,
        _ => return Err(env.unreadable(span)),
    };
    let mut open = out.infer.arena.integer(1);
    let mut terms = Vec::new();
    for line in lines {
        let [value, when] = line.children() else { return Err(unknown_condition(env, span)) };
        let holds = if when.is_empty() {
            out.infer.arena.integer(1)
        } else {
            condition(env, out, when, span)?
        };
        let (value, weight) =
            (terms::inner(env, out, value, span)?, out.infer.arena.mul(open, holds));
        let term = if out.infer.arena.is_zero(value.id) {
            value.id
        } else {
            out.infer.arena.mul(weight, value.id)
        };
        terms.push(Typed::new(term, value.span));
        open = if out.infer.arena.as_integer(holds) == Some(1) {
            out.infer.arena.integer(0)
        } else {
            out.infer.arena.sub(open, weight)
        };
    }
    let (sum, is_covered) =
        (terms::sum_of(env, &mut out.infer, &terms)?, complement(&mut out.infer.arena, open));
    Ok(out.infer.arena.div(sum.id, is_covered))
}
