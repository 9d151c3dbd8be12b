//! Conditions that each trial tests: scalars that are one where they hold, and undefined elsewhere.

use super::formula::{formula, mentions, sum_of_entries};
use super::{Provided, Proviso, Rewritten};
use crate::assumption::Assumption;
use crate::expr::{Arena, Function, Id, Integral, Op, SymbolId};

pub const NO_SERIES: &str = "a part of it has no power series there";
pub const NO_PASSAGE: &str = "the limit may not pass into its integral, sum or product";

pub fn if_defined(arena: &mut Arena, value: Id) -> Id {
    let total = if arena.is_scalar(value) { value } else { sum_of_entries(arena, value) };
    if arena.as_number(total).is_some() {
        return arena.integer(1);
    }
    formula!(arena, power(real_part(total), 0))
}

/// Of a scalar or a square matrix.
pub fn if_invertible(arena: &mut Arena, value: Id) -> Id {
    let inverse = match arena.op(value) {
        Op::Identity(_) => arena.integer(1),
        _ => arena.inverse(value),
    };
    if_defined(arena, inverse)
}

/// Away from the negative axis, across which the principal logarithm jumps.
pub fn if_off_the_cut(arena: &mut Arena, value: Id) -> Id {
    let distance = formula!(arena, add(abs(value), real_part(value)));
    if_invertible(arena, distance)
}

pub fn if_whole(arena: &mut Arena, value: Id) -> Id {
    arena.delta(value, value)
}

/// What makes the sums, products and integrals in `root` smooth in `small` at zero, beyond their
/// derivatives' being defined there: a finite range with whole ends that stay put, and an integrand
/// that has no singularity on its closed range that `small` could move or reach.
pub fn if_smooth_under_binders(arena: &mut Arena, root: Id, small: SymbolId) -> Rewritten<Vec<Id>> {
    let mut guards = Vec::new();
    let mut moving = arena.reachable(&[root]);
    moving.retain(|&id| mentions(arena, id, small));
    for id in moving {
        match *arena.op(id) {
            Op::Map(Function::Abs | Function::Sign, _) => return Err(NO_SERIES.into()),
            Op::Sum(it) | Op::Product(it)
                if [it.from, it.to].iter().any(|&end| mentions(arena, end, small)) =>
            {
                return Err(NO_SERIES.into());
            }
            Op::Integral(integral) if arena.free_vars(id).is_empty() => {
                guards.extend(if_proper(arena, integral, small).ok_or(NO_PASSAGE)?);
            }
            Op::Integral(_) => return Err(NO_PASSAGE.into()),
            _ => {}
        }
    }
    Ok(guards)
}

/// The conditions and the integrals in `root` that have no bound variable and do not involve the
/// symbol, as guards. Its derivative has lost those that stood in a constant term.
pub fn constant_conditions(arena: &mut Arena, root: Id, symbol: SymbolId) -> Vec<Id> {
    let mut parts = arena.reachable(&[root]);
    parts.retain(|&id| {
        let may_fail = match *arena.op(id) {
            Op::Power(_, exponent) => arena.is_zero(exponent) && arena.is_scalar(id),
            Op::Integral(integral) => may_diverge(arena, integral),
            _ => false,
        };
        may_fail && arena.free_vars(id).is_empty() && !mentions(arena, id, symbol)
    });
    parts.into_iter().map(|id| if_defined(arena, id)).collect()
}

/// All that a derivative loses of its operand's domain: `u'/u` has a value where `ln u` has none.
pub fn lost_conditions(arena: &mut Arena, root: Id, symbol: SymbolId) -> Vec<Id> {
    let mut logarithms = arena.reachable(&[root]);
    logarithms.retain(|&id| {
        matches!(*arena.op(id), Op::Map(Function::Ln, of) if !arena.is_complex(of))
            && arena.free_vars(id).is_empty()
            && mentions(arena, id, symbol)
    });
    let mut guards = constant_conditions(arena, root, symbol);
    guards.extend(logarithms.into_iter().map(|id| if_defined(arena, id)));
    guards
}

/// Whether its range is endless, or its integrand may be singular somewhere.
pub fn may_diverge(arena: &Arena, Integral { var, from, to, body, .. }: Integral) -> bool {
    let may_be_singular =
        |id| singular_where_zero(arena, id).is_some_and(|it| arena.free_vars(it).contains(&var));
    from.zip(to).is_none() || arena.reachable(&[body]).into_iter().any(may_be_singular)
}

/// A derivative at a point. Leibniz's rule can fail at special points of an improper integral or an
/// infinite sum, which random inputs avoid and a written number may not.
pub fn rate_at(arena: &mut Arena, rate: Id, symbol: SymbolId, point: Id) -> Provided {
    let is_improper = |id| matches!(*arena.op(id), Op::Integral(it) if mentions(arena, it.body, symbol) && may_diverge(arena, it));
    let is_special = arena.symbols_in(&[point]).is_empty()
        && arena.reachable(&[rate]).into_iter().any(is_improper);
    let provisos = [
        Proviso::Assumed(Assumption::DerivativePassesUnder),
        Proviso::Doubted("the derivative may not pass under its integral or sum there".into()),
    ];
    let value = arena.substitute_symbol(rate, symbol, point);
    Provided::new(value, provisos.into_iter().filter(|_| is_special))
}

fn if_proper(arena: &mut Arena, integral: Integral, small: SymbolId) -> Option<Vec<Id>> {
    let Integral { var, body, .. } = integral;
    let (ends, zero) = ([integral.from?, integral.to?], arena.integer(0));
    let [from, to] = ends.map(|end| arena.substitute_symbol(end, small, zero));
    let moving_ends: Vec<_> =
        ends.into_iter().zip([from, to]).filter(|(end, at)| end != at).map(|it| it.1).collect();
    let mut guards = Vec::new();
    for id in arena.reachable(&[body]) {
        let is_moving = mentions(arena, id, small);
        let is_reached = !moving_ends.is_empty() && arena.free_vars(id).contains(&var);
        let Some(critical) = singular_where_zero(arena, id).filter(|_| is_moving || is_reached)
        else {
            continue;
        };
        (arena.is_scalar(critical) && arena.free_vars(critical).iter().all(|&it| it == var))
            .then_some(())?;
        let critical = arena.substitute_symbol(critical, small, zero);
        for &end in &moving_ends {
            let value = arena.substitute_var(critical, var, end);
            (!arena.is_zero(value)).then_some(())?;
            guards.push(if_invertible(arena, value));
        }
        if is_moving {
            // This diverges at any zero in the range, even that of a root.
            let probe = formula!(arena, inverse(square(squared_norm(critical))));
            let probe = arena.integral(var, Some(from), Some(to), probe);
            guards.push(if_defined(arena, probe));
        }
    }
    Some(guards)
}

/// The operand of an operation that is smooth except where that is zero.
pub fn singular_where_zero(arena: &Arena, id: Id) -> Option<Id> {
    match *arena.op(id) {
        Op::Power(_, exponent) if arena.as_integer(exponent).is_some_and(|it| it >= 0) => None,
        Op::Map(
            Function::Exp | Function::Sin | Function::Cos | Function::Atan | Function::Erf,
            _,
        ) => None,
        Op::Inverse(of) | Op::Power(of, _) | Op::Map(_, of) | Op::Routine(_, of) => Some(of),
        _ => None,
    }
}
