//! Indices and limits.

use crate::alphabet::Mark;
use crate::expr::{Id, VarId};
use crate::infer::Local;
use crate::infer::ranges::Ranged;
use crate::infer::{Env, FaultKind, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::syntax::Span;
use crate::term::{Name, Term};

/// Reads with `name` bound to a new variable that runs between these limits.
pub fn bind_index<T>(
    env: &Env,
    out: &mut Draft,
    name: &Name,
    from: Id,
    to: Id,
    read: impl FnOnce(&Env, &mut Draft) -> Read<T>,
) -> Read<(VarId, T)> {
    bind_ranged(env, out, name, from, to, false, read).map(|(var, _, result)| (var, result))
}

pub fn bind_ranged<T>(
    env: &Env,
    out: &mut Draft,
    name: &Name,
    from: Id,
    to: Id,
    inferred: bool,
    read: impl FnOnce(&Env, &mut Draft) -> Read<T>,
) -> Read<(VarId, Ranged, T)> {
    let (var, value) = out.infer.open_index(from, to, inferred);
    let result = read(&env.binding([Local { name: *name, value, overrides: false }]), out);
    let ranged = out.infer.close_index(Ranged { value, from, to, inferred });
    // The next variable at this depth has another range to be checked against.
    out.unfolded.forget(&out.infer.arena, var);
    Ok((var, ranged, result?))
}

/// A limit of a sum, or another written count.
pub fn limit(env: &Env, out: &mut Draft, row: &Term) -> Read {
    if row.has_mark(Mark::Infinity) {
        return Err(env.unsupported(row.span(), "derivcheck does not sum infinite series"));
    }
    out.infer.guess_counts(env, row);
    let value = terms::scalar(&env.preferring_sizes(), out, row)?;
    if !out.infer.is_whole(value) {
        return Err(env.unsupported(
            row.span(),
            format!("{} is not known to be a whole number", env.quote(row.span())),
        ));
    }
    Ok(value)
}

pub fn index(env: &Env, out: &mut Draft, row: &Term) -> Read {
    out.infer.admit_free_index(env, row);
    limit(env, out, row)
}

/// Reads an index into what stands at `owner`, which has `first..=last`.
pub fn index_within(
    env: &Env,
    out: &mut Draft,
    row: &Term,
    first: Id,
    last: Id,
    owner: Span,
) -> Read {
    let index = index(env, out, row)?;
    let shifted = out.infer.shifted_range(env, index);
    if shifted.is_none_or(|shifted| !out.infer.overruns(shifted, first, last))
        && out.infer.fits_range(index, first, last)
    {
        return Ok(index);
    }
    let [first, last] = [first, last].map(|end| out.infer.show_limit(end));
    let reach = match shifted.or(out.infer.range_of(index)) {
        Some(ranged) => format!(
            "runs over {}..{}",
            out.infer.show_limit(ranged.from),
            out.infer.show_limit(ranged.to)
        ),
        None => format!("is {}", out.infer.show_limit(index)),
    };
    Err(env.fault(
        FaultKind::Shape,
        owner,
        format!("an index of {} {reach}, where there is only {first}..{last}", env.quote(owner)),
    ))
}
