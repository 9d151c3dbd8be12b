//! Conditions as numbers that are 0 or 1: indicators and case distinctions.

use crate::alphabet::Sign;
use crate::expr::{Arena, Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Fault, Inference, Read};
use crate::lower::algebra::terms;
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::{conventions, symbols};
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Term, words};

/// `1[x > 0]`, `I(i = j)` or `1_{i \ne j}`.
pub fn indicator(cx: &mut Lowering, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest).filter(|_| head.sub.is_empty());
    let written = call.or_else(|| Call::of(head.sub)).map_or(head.sub, |call| call.inside);
    written.has_relation().then_some(())?;
    let value = condition(cx, written, head.span);
    Some(value.and_then(|value| {
        symbols::finish_call(cx, Typed::new(value, head.span), head.sup, call, rest)
    }))
}

/// One comparison, or a chain of them such as `a < x \le b`.
pub fn condition(cx: &mut Lowering, row: &Term, span: Span) -> Read {
    let (sides, signs) = row.chain();
    let is_unread = |side: &&Term| {
        side.is_empty()
            || side.has_separator()
            || side.pieces().iter().any(|it| words::prose(it).is_some())
    };
    if sides.len() < 2 || sides.iter().any(is_unread) {
        return Err(unknown_condition(&cx.infer, span));
    }
    let mut all = cx.infer.arena.integer(1);
    for (pair, sign) in sides.windows(2).zip(signs) {
        let holds = match sign {
            Sign::Equal | Sign::NotEqual => equality(cx, pair[0], pair[1], span)?,
            Sign::Greater | Sign::AtMost => excess(cx, pair[0], pair[1])?,
            Sign::Less | Sign::AtLeast => excess(cx, pair[1], pair[0])?,
            _ => return Err(unknown_condition(&cx.infer, span)),
        };
        let is_negated = matches!(sign, Sign::NotEqual | Sign::AtMost | Sign::AtLeast);
        let holds = if is_negated { complement(&mut cx.infer.arena, holds) } else { holds };
        all = cx.infer.arena.mul(all, holds);
    }
    Ok(all)
}

fn unknown_condition(infer: &Inference, span: Span) -> Fault {
    infer.unsupported(
        span,
        "a condition is read only as an inequality, or an equation of whole numbers",
    )
}

fn complement(arena: &mut Arena, holds: Id) -> Id {
    let one = arena.integer(1);
    arena.sub(one, holds)
}

/// Only whole numbers, since no trial would find two real ones equal.
fn equality(cx: &mut Lowering, a: &Term, b: &Term, span: Span) -> Read {
    if cx.infer.is_index_like(a) && cx.infer.is_index_like(b) {
        return conventions::delta(cx, a, b);
    }
    let (a, b) = (compared(cx, a)?, compared(cx, b)?);
    if !cx.infer.is_whole(a) || !cx.infer.is_whole(b) {
        return Err(unknown_condition(&cx.infer, span));
    }
    Ok(cx.infer.arena.delta(a, b))
}

/// Whether `a > b`.
fn excess(cx: &mut Lowering, a: &Term, b: &Term) -> Read {
    let (a, b) = (compared(cx, a)?, compared(cx, b)?);
    let arena = &mut cx.infer.arena;
    let gap = arena.sub(a, b);
    let sign = arena.map(Function::Sign, gap);
    let (size, half) = (arena.map(Function::Abs, sign), arena.fraction(1, 2));
    let twice = arena.add(sign, size);
    Ok(arena.mul(half, twice))
}

fn compared(cx: &mut Lowering, row: &Term) -> Read {
    if !cx.scope.is_open() {
        cx.infer.admit_free_index(row);
    }
    terms::scalar(cx, row)
}

/// The value of the first case whose condition holds. Where none does, it is undefined.
pub fn cases(cx: &mut Lowering, inside: &Term, span: Span) -> Read {
    let lines = match (inside.form(), inside.children()) {
        (Form::Matrix, lines @ [_, _, ..]) => lines,
        _ => return Err(cx.infer.unreadable(span)),
    };
    let mut open = cx.infer.arena.integer(1);
    let mut terms = Vec::new();
    for line in lines {
        let [value, when] = line.children() else { return Err(unknown_condition(&cx.infer, span)) };
        let holds =
            if when.is_empty() { cx.infer.arena.integer(1) } else { condition(cx, when, span)? };
        let (value, weight) = (terms::inner(cx, value, span)?, cx.infer.arena.mul(open, holds));
        let term = if cx.infer.arena.is_zero(value.id) {
            value.id
        } else {
            cx.infer.arena.mul(weight, value.id)
        };
        terms.push(Typed::new(term, value.span));
        open = if cx.infer.arena.as_integer(holds) == Some(1) {
            cx.infer.arena.integer(0)
        } else {
            cx.infer.arena.sub(open, weight)
        };
    }
    let (sum, is_covered) =
        (terms::sum_of(&mut cx.infer, &terms)?, complement(&mut cx.infer.arena, open));
    Ok(cx.infer.arena.div(sum.id, is_covered))
}
