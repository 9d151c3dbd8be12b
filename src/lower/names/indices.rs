//! Indices and limits.

use crate::alphabet::Mark;
use crate::expr::{Id, Op, VarId};
use crate::infer::bindings::Local;
use crate::infer::ranges::Ranged;
use crate::infer::{FaultKind, Read};
use crate::lower::algebra::terms;
use crate::lower::context::Lowering;
use crate::lower::names::kinds;
use crate::syntax::Span;
use crate::term::{Name, Term};

/// Reads with `name` bound to a new variable that runs between these limits.
pub fn bind_index<T>(
    cx: &mut Lowering,
    name: &Name,
    from: Id,
    to: Id,
    read: impl FnOnce(&mut Lowering) -> Read<T>,
) -> Read<(VarId, T)> {
    bind_ranged(cx, name, from, to, false, read).map(|(var, _, result)| (var, result))
}

pub fn bind_ranged<T>(
    cx: &mut Lowering,
    name: &Name,
    from: Id,
    to: Id,
    inferred: bool,
    read: impl FnOnce(&mut Lowering) -> Read<T>,
) -> Read<(VarId, Ranged, T)> {
    let depth = cx
        .infer
        .bindings
        .ranged
        .iter()
        .filter(|ranged| matches!(cx.infer.arena.op(ranged.value), Op::Var(_)))
        .count();
    let var = VarId(depth as u32);
    let value = cx.infer.arena.var(var);
    let at = cx.infer.bindings.ranged.len();
    cx.infer.bindings.ranged.push(Ranged { value, from, to, inferred });
    let result =
        cx.with_locals([Local { name: *name, value, overrides: false, used: false }], read);
    let ranged = cx.infer.bindings.ranged.remove(at);
    // The next variable at this depth has another range to be checked against.
    cx.unfolded.forget(&cx.infer.arena, var);
    Ok((var, ranged, result?))
}

/// A limit of a sum, or another written count.
pub fn limit(cx: &mut Lowering, row: &Term) -> Read {
    if row.has_mark(Mark::Infinity) {
        return Err(cx.infer.unsupported(row.span(), "derivcheck does not sum infinite series"));
    }
    cx.infer.guess_counts(row);
    let value = kinds::preferring_sizes(cx, |cx| terms::scalar(cx, row))?;
    if !cx.infer.is_whole(value) {
        return Err(cx.infer.unsupported(
            row.span(),
            format!("{} is not known to be a whole number", cx.infer.quote(row.span())),
        ));
    }
    Ok(value)
}

pub fn index(cx: &mut Lowering, row: &Term) -> Read {
    cx.infer.admit_free_index(row);
    limit(cx, row)
}

/// Reads an index into what stands at `owner`, which has `first..=last`.
pub fn index_within(cx: &mut Lowering, row: &Term, first: Id, last: Id, owner: Span) -> Read {
    let index = index(cx, row)?;
    let shifted = cx.infer.shifted_range(index);
    if shifted.is_none_or(|shifted| !cx.infer.overruns(shifted, first, last))
        && cx.infer.fits_range(index, first, last)
    {
        return Ok(index);
    }
    let [first, last] = [first, last].map(|end| cx.infer.show_limit(end));
    let reach = match shifted.or(cx.infer.range_of(index)) {
        Some(ranged) => format!(
            "runs over {}..{}",
            cx.infer.show_limit(ranged.from),
            cx.infer.show_limit(ranged.to)
        ),
        None => format!("is {}", cx.infer.show_limit(index)),
    };
    Err(cx.infer.fault(
        FaultKind::Shape,
        owner,
        format!(
            "an index of {} {reach}, where there is only {first}..{last}",
            cx.infer.quote(owner)
        ),
    ))
}
