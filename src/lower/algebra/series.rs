//! `\sum` and `\prod`: their indices and their ranges.

use crate::alphabet::Mark;
use crate::calculus::formula;
use crate::expr::{Arena, Id, Series, VarId};
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read, meanings};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::{extremes, sets, terms};
use crate::lower::analysis::sums;
use crate::lower::context::Lowering;
use crate::lower::names::indices;
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::ranges::Index;
use crate::term::{Name, Term, ranges};

/// Sums and products within each other.
const DEEPEST_SERIES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fold {
    Sum,
    Product,
    Extreme(Extreme),
}

pub fn series(cx: &mut Lowering, operator: &Term, body: &Term) -> Read {
    let span = operator.span();
    if body.is_empty() {
        return Err(cx.infer.malformed(span, format!("{} lacks an operand", cx.infer.quote(span))));
    }
    let fold = match Extreme::of(operator) {
        Some(extreme) => Fold::Extreme(extreme),
        None if operator.is_mark(Mark::Sum) => Fold::Sum,
        None => Fold::Product,
    };
    if fold == Fold::Sum
        && let Some(sum) = sums::unusual_sum(cx, operator, body)
    {
        return sum;
    }
    let is_new = |name: &Name| {
        !cx.infer.is_known(name)
            && !cx.infer.is_guessed_size(name)
            && (ranges::is_unwritten(operator)
                || (cx.infer.used_index(name).is_none() && !cx.scope.is_open()))
    };
    // A document may name a set that it does not list.
    let is_read = |index: &Index| {
        index.among.as_ref().is_none_or(|set| {
            meanings::is_subset(&cx.infer, set)
                || (cx.scope.is_open()
                    && index.name.stem.is_index_letter()
                    && Name::of(set).is_some()
                    && !cx.infer.mentions_bound_index(set))
        })
    };
    let Some(indices) =
        ranges::indices(operator, body, is_new).filter(|indices| indices.iter().all(is_read))
    else {
        return Err(cx.infer.unsupported(
            span,
            format!("derivcheck cannot tell what {} runs over", cx.infer.quote(span)),
        ));
    };
    Ok(nest(cx, &indices, fold, body, span)?.id)
}

fn nest(cx: &mut Lowering, indices: &[Index], fold: Fold, body: &Term, span: Span) -> Read<Typed> {
    let Some((index, inner)) = indices.split_first() else { return terms::expression(cx, body) };
    if cx
        .infer
        .bindings
        .ranged
        .iter()
        .filter(|ranged| !cx.infer.arena.free_vars(ranged.value).is_empty())
        .count()
        >= DEEPEST_SERIES
    {
        return Err(cx.infer.unsupported(
            span,
            Obstacle::limit(format!(
                "sums and products are nested past the limit of {DEEPEST_SERIES}"
            )),
        ));
    }
    let from = inclusive(cx, &index.from)?.unwrap_or_else(|| cx.infer.arena.integer(1));
    let to = inclusive(cx, &index.to)?.unwrap_or_else(|| cx.infer.unknown_limit(&index.name));
    // `\prod_{t=T}^1` counts down.
    let falls = cx.infer.arena.as_integer(from).is_none()
        && matches!(&index.to, Some((last, 0)) if matches!(last.whole_number(), Some(0 | 1)));
    let (from, to) = if falls { (to, from) } else { (from, to) };
    let except = index.except.as_ref().map(|row| indices::index(cx, row)).transpose()?;
    let (var, ranged, body) =
        indices::bind_ranged(cx, &index.name, from, to, index.to.is_none(), |cx| {
            let bound = cx.infer.bindings.locals[cx.infer.bindings.locals.len() - 1].value;
            except.inspect(|&other| cx.infer.share_range(bound, other));
            nest(cx, inner, fold, body, span)
        })?;
    let from = if index.from.is_some() { from } else { ranged.from };
    let series = Series { var, from, to, body: body.id };
    let set = index.among.as_ref().and_then(Name::of);
    let member = set.map(|set| sets::indicator(cx, &set, series, span)).transpose()?;
    let member = member.map(|it| {
        let arena = &mut cx.infer.arena;
        if index.is_outside { formula!(arena, sub(1, it)) } else { it }
    });
    if !cx.scope.is_open()
        && cx.infer.arena.as_dim(to).is_some_and(|dim| cx.infer.is_unknown(dim))
        && cx.infer.bindings.ranged.iter().all(|outer| !outer.inferred)
    {
        return Err(cx.infer.unsupported(
            span,
            format!(
                "{} has no limits, and its index `{}` indexes nothing",
                cx.infer.quote(span),
                index.name
            ),
        ));
    }
    let term = match fold {
        Fold::Sum => body.id,
        Fold::Product => cx.infer.as_square(body, "a product needs scalars or square matrices")?,
        Fold::Extreme(_) if except.is_some() => return Err(cx.infer.unreadable(span)),
        Fold::Extreme(_) => cx.infer.as_scalar(body, "only scalars are ordered")?,
    };
    let term = match (member, fold) {
        (Some(_), Fold::Extreme(extreme)) => {
            let series = Series { body: term, ..series };
            return Ok(Typed::new(
                extremes::extreme_over(&mut cx.infer.arena, extreme, series, member),
                body.span,
            ));
        }
        (Some(member), _) => among(&mut cx.infer, member, fold, term, span)?,
        (None, _) => term,
    };
    let term = match (falls && !cx.infer.arena.is_scalar(term), except) {
        (false, _) => term,
        (true, None) => reversed(&mut cx.infer.arena, Series { var, from, to, body: term }),
        (true, Some(_)) => return Err(cx.infer.unreadable(span)),
    };
    let Some(except) = except else {
        return Ok(Typed::new(folded(&mut cx.infer.arena, fold, var, from, to, term), body.span));
    };
    // Two ranges, since the term may be undefined at the index that is left out.
    let one = cx.infer.arena.integer(1);
    let (below, above) = (cx.infer.arena.sub(except, one), cx.infer.arena.add(except, one));
    let (before, after) = (
        folded(&mut cx.infer.arena, fold, var, from, below, term),
        folded(&mut cx.infer.arena, fold, var, above, to, term),
    );
    if !cx.infer.fits_range(except, from, to) {
        return Err(cx.infer.unsupported(
            span,
            format!("the index that {} leaves out may lie outside its range", cx.infer.quote(span)),
        ));
    }
    Ok(Typed::new(
        if fold == Fold::Sum {
            cx.infer.arena.add(before, after)
        } else {
            cx.infer.arena.mul(before, after)
        },
        body.span,
    ))
}

/// The body that counts only where `member` is one.
fn among(infer: &mut Inference, member: Id, fold: Fold, body: Id, span: Span) -> Read {
    let arena = &mut infer.arena;
    let (one, counted) = (arena.integer(1), arena.mul(member, body));
    match fold {
        Fold::Sum => Ok(counted),
        Fold::Product if arena.is_scalar(body) => {
            let neutral = arena.sub(one, member);
            Ok(arena.add(counted, neutral))
        }
        _ => Err(infer.unreadable(span)),
    }
}

/// The body that takes the same values in the opposite order.
fn reversed(arena: &mut Arena, Series { var, from, to, body }: Series) -> Id {
    let (ends, index) = (arena.add(from, to), arena.var(var));
    let mirrored = arena.sub(ends, index);
    arena.substitute_var(body, var, mirrored)
}

fn folded(arena: &mut Arena, fold: Fold, var: VarId, from: Id, to: Id, term: Id) -> Id {
    match fold {
        Fold::Sum => arena.sum(var, from, to, term),
        Fold::Product => arena.product(var, from, to, term),
        Fold::Extreme(extreme) => {
            extremes::extreme_over(arena, extreme, Series { var, from, to, body: term }, None)
        }
    }
}

fn inclusive(cx: &mut Lowering, limit: &Option<(Term, i64)>) -> Read<Option<Id>> {
    let Some((row, step)) = limit else { return Ok(None) };
    let (value, step) = (indices::limit(cx, row)?, cx.infer.arena.integer(*step));
    Ok(Some(cx.infer.arena.add(value, step)))
}
