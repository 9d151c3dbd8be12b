//! `\sum` and `\prod`: their indices and their ranges.

use crate::alphabet::Mark;
use crate::calculus::formula;
use crate::expr::{Arena, Id, Series, VarId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, meanings};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::{extremes, sets, terms};
use crate::lower::analysis::sums;
use crate::lower::draft::Draft;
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

pub fn series(env: &Env, out: &mut Draft, operator: &Term, body: &Term) -> Read {
    let span = operator.span();
    if body.is_empty() {
        return Err(env.malformed(span, format!("{} lacks an operand", env.quote(span))));
    }
    let fold = match Extreme::of(operator) {
        Some(extreme) => Fold::Extreme(extreme),
        None if operator.is_mark(Mark::Sum) => Fold::Sum,
        None => Fold::Product,
    };
    if fold == Fold::Sum
        && let Some(sum) = sums::unusual_sum(env, out, operator, body)
    {
        return sum;
    }
    let is_new = |name: &Name| {
        !env.is_known(name)
            && !out.infer.is_guessed_size(env, name)
            && (ranges::is_unwritten(operator)
                || (out.infer.used_index(name).is_none() && !env.scope.is_open()))
    };
    // A document may name a set that it does not list.
    let is_read = |index: &Index| {
        index.among.as_ref().is_none_or(|set| {
            meanings::is_subset(env, set)
                || (env.scope.is_open()
                    && (index.name.stem.is_index_letter() || sets::only_labels(body, &index.name))
                    && Name::of(set).is_some()
                    && !out.infer.mentions_bound_index(env, set))
        })
    };
    let Some(indices) =
        ranges::indices(operator, body, is_new).filter(|indices| indices.iter().all(is_read))
    else {
        return Err(env.unsupported(
            span,
            format!("derivcheck cannot tell what {} runs over", env.quote(span)),
        ));
    };
    Ok(nest(env, out, &indices, fold, body, span)?.id)
}

fn nest(
    env: &Env,
    out: &mut Draft,
    indices: &[Index],
    fold: Fold,
    body: &Term,
    span: Span,
) -> Read<Typed> {
    let Some((index, inner)) = indices.split_first() else {
        return terms::expression(env, out, body);
    };
    if out.infer.open_indices().count() >= DEEPEST_SERIES {
        return Err(env.unsupported(
            span,
            Obstacle::limit(format!(
                "sums and products are nested past the limit of {DEEPEST_SERIES}"
            )),
        ));
    }
    let from = inclusive(env, out, &index.from)?.unwrap_or_else(|| out.infer.arena.integer(1));
    let to = inclusive(env, out, &index.to)?
        .unwrap_or_else(|| out.infer.unknown_limit(env, &index.name));
    // `\prod_{t=T}^1` counts down.
    let falls = out.infer.arena.as_integer(from).is_none()
        && matches!(&index.to, Some((last, 0)) if matches!(last.whole_number(), Some(0 | 1)));
    let (from, to) = if falls { (to, from) } else { (from, to) };
    let except = index.except.as_ref().map(|row| indices::index(env, out, row)).transpose()?;
    let (var, ranged, body) =
        indices::bind_ranged(env, out, &index.name, from, to, index.to.is_none(), |env, out| {
            let bound = env.locals[env.locals.len() - 1].value;
            except.inspect(|&other| out.infer.share_range(bound, other));
            nest(env, out, inner, fold, body, span)
        })?;
    let from = if index.from.is_some() { from } else { ranged.from };
    let series = Series { var, from, to, body: body.id };
    let set = index.among.as_ref().and_then(Name::of);
    let member = set.map(|set| sets::indicator(env, out, &set, series, span)).transpose()?;
    let member = member.map(|it| {
        let arena = &mut out.infer.arena;
        if index.is_outside { formula!(arena, sub(1, it)) } else { it }
    });
    if !env.scope.is_open()
        && out.infer.arena.as_dim(to).is_some_and(|dim| out.infer.is_unknown(dim))
        && !out.infer.has_index_without_limits()
    {
        return Err(env.unsupported(
            span,
            format!(
                "{} has no limits, and its index `{}` indexes nothing",
                env.quote(span),
                index.name
            ),
        ));
    }
    let term = match fold {
        Fold::Sum => body.id,
        Fold::Product => {
            out.infer.as_square(env, body, "a product needs scalars or square matrices")?
        }
        Fold::Extreme(_) if except.is_some() => return Err(env.unreadable(span)),
        Fold::Extreme(_) => out.infer.as_scalar(env, body, "only scalars are ordered")?,
    };
    let term = match (member, fold) {
        (Some(_), Fold::Extreme(extreme)) => {
            let series = Series { body: term, ..series };
            return Ok(Typed::new(
                extremes::extreme_over(&mut out.infer.arena, extreme, series, member),
                body.span,
            ));
        }
        (Some(member), _) => among(env, &mut out.infer, member, fold, term, span)?,
        (None, _) => term,
    };
    let term = match (falls && !out.infer.arena.is_scalar(term), except) {
        (false, _) => term,
        (true, None) => reversed(&mut out.infer.arena, Series { var, from, to, body: term }),
        (true, Some(_)) => return Err(env.unreadable(span)),
    };
    let Some(except) = except else {
        return Ok(Typed::new(folded(&mut out.infer.arena, fold, var, from, to, term), body.span));
    };
    // Two ranges, since the term may be undefined at the index that is left out.
    let one = out.infer.arena.integer(1);
    let (below, above) = (out.infer.arena.sub(except, one), out.infer.arena.add(except, one));
    let (before, after) = (
        folded(&mut out.infer.arena, fold, var, from, below, term),
        folded(&mut out.infer.arena, fold, var, above, to, term),
    );
    if !out.infer.fits_range(except, from, to) {
        return Err(env.unsupported(
            span,
            format!("the index that {} leaves out may lie outside its range", env.quote(span)),
        ));
    }
    Ok(Typed::new(
        if fold == Fold::Sum {
            out.infer.arena.add(before, after)
        } else {
            out.infer.arena.mul(before, after)
        },
        body.span,
    ))
}

/// The body that counts only where `member` is one.
fn among(env: &Env, infer: &mut Inference, member: Id, fold: Fold, body: Id, span: Span) -> Read {
    let arena = &mut infer.arena;
    let (one, counted) = (arena.integer(1), arena.mul(member, body));
    match fold {
        Fold::Sum => Ok(counted),
        Fold::Product if arena.is_scalar(body) => {
            let neutral = arena.sub(one, member);
            Ok(arena.add(counted, neutral))
        }
        _ => Err(env.unreadable(span)),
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

fn inclusive(env: &Env, out: &mut Draft, limit: &Option<(Term, i64)>) -> Read<Option<Id>> {
    let Some((row, step)) = limit else { return Ok(None) };
    let (value, step) = (indices::limit(env, out, row)?, out.infer.arena.integer(*step));
    Ok(Some(out.infer.arena.add(value, step)))
}
