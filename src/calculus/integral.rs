//! Integrals and infinite series: exact where their form is known, else left to quadrature.

use super::Rewritten;
use super::elementary::{larger, lesser};
use super::families::Family;
use super::formula::{at_zero, entrywise, formula, mentions};
use super::gaussian;
use super::jumps::has_spike_in;
use super::polynomial::Degrees;
use super::variable::{Variable, gradient};
use crate::expr::{Arena, Domain, Function, Id, Op, SymbolId};

/// An integrand with more corners is left in one piece, for quadrature to find them.
const MAX_CORNERS: usize = 4;

/// The integral over all the values of the symbol's domain. Over whole numbers it is a sum.
pub fn over_domain(arena: &mut Arena, symbol: SymbolId, domain: Domain, body: Id) -> Rewritten<Id> {
    let exact = match domain {
        _ if arena.symbol(symbol).shape.is_scalar() => {
            return over_scalars(arena, symbol, domain, body);
        }
        Domain::Real => gaussian::integrate(arena, symbol, body),
        Domain::Simplex => Family::Dirichlet.integrate(arena, symbol, body),
        Domain::Spd => gamma_like(arena, symbol, body),
        _ => None,
    };
    exact.unwrap_or_else(|| {
        Err("an integral in several dimensions is of no Gaussian, Dirichlet or Wishart form".into())
    })
}

fn over_scalars(arena: &mut Arena, symbol: SymbolId, domain: Domain, body: Id) -> Rewritten<Id> {
    let (from, to) = match domain {
        Domain::Real | Domain::Symmetric | Domain::Diagonal => (None, None),
        Domain::Positive | Domain::Spd | Domain::PositiveDiagonal | Domain::Lower => {
            (Some(arena.integer(0)), None)
        }
        Domain::Interval(low, high) => (Some(low), Some(high)),
        Domain::Integer(low, high) => return Ok(finite_sum(arena, symbol, low, high, body)),
        Domain::Built(_) => return Err("an integral runs over complex or built values".into()),
        Domain::Orthogonal | Domain::Simplex => {
            return Err("an integral runs over single points".into());
        }
    };
    between(arena, symbol, from, to, body)
}

pub fn finite_sum(arena: &mut Arena, symbol: SymbolId, from: Id, to: Id, body: Id) -> Id {
    let var = arena.fresh_var();
    let index = arena.var(var);
    let term = arena.substitute_symbol(body, symbol, index);
    arena.sum(var, from, to, term)
}

/// The integral by a scalar. A missing limit is infinite.
pub fn between(
    arena: &mut Arena,
    symbol: SymbolId,
    from: Option<Id>,
    to: Option<Id>,
    body: Id,
) -> Rewritten<Id> {
    let limits = [from, to].map(|limit| limit.map(|id| arena.as_integer(id)));
    let exact = match limits {
        [None, None] => gaussian::integrate(arena, symbol, body),
        [Some(Some(0)), None] => gamma_like(arena, symbol, body),
        [Some(Some(0)), Some(Some(1))] => Family::Beta.integrate(arena, symbol, body),
        _ => None,
    };
    exact.and_then(Result::ok).map_or_else(|| by_quadrature(arena, symbol, from, to, body), Ok)
}

fn gamma_like(arena: &mut Arena, symbol: SymbolId, body: Id) -> Option<Rewritten<Id>> {
    let direct = Family::Gamma.integrate(arena, symbol, body);
    direct.or_else(|| Family::InverseGamma.integrate(arena, symbol, body))
}

/// The sum over the whole numbers from `from` on.
pub fn series(arena: &mut Arena, symbol: SymbolId, from: Id, body: Id) -> Rewritten<Id> {
    let shifted = formula!(arena, add(value_of(symbol), from));
    let shifted = arena.substitute_symbol(body, symbol, shifted);
    if let Some(Ok(sum)) = series_from_zero(arena, symbol, shifted) {
        return Ok(sum);
    }
    let starts_later = arena.as_integer(from).is_some_and(|first| first > 0);
    let whole = starts_later.then(|| series_from_zero(arena, symbol, body)).flatten();
    let Some(Ok(whole)) = whole else {
        let var = arena.fresh_var();
        let index = arena.var(var);
        let term = arena.substitute_symbol(body, symbol, index);
        return Ok(entrywise(arena, term, |arena, entry| arena.endless_sum(var, from, entry)));
    };
    let (zero, last) = (arena.integer(0), formula!(arena, sub(from, 1)));
    let head = finite_sum(arena, symbol, zero, last, body);
    Ok(arena.sub(whole, head))
}

fn series_from_zero(arena: &mut Arena, symbol: SymbolId, body: Id) -> Option<Rewritten<Id>> {
    let k = arena.value_of(symbol);
    // One spelling of `ln k!`.
    let body = arena.rewrite(body, |arena, op| {
        let Op::Map(Function::LnGamma, argument) = *op else { return None };
        let (offset, slope) = as_line(arena, symbol, argument)?;
        let is_successor = [offset, slope].iter().all(|&id| arena.as_integer(id) == Some(1));
        is_successor.then(|| formula!(arena, ln_gamma(add(k, 1))))
    });
    Family::Counting.integrate(arena, symbol, body)
}

/// The offset and slope of a scalar that is affine in a scalar symbol.
pub(super) fn as_line(arena: &mut Arena, symbol: SymbolId, id: Id) -> Option<(Id, Id)> {
    let are_scalars = arena.is_scalar(id) && arena.symbol(symbol).shape.is_scalar();
    if !are_scalars || Degrees::new(symbol, &[]).of(arena, id) != Some(1) {
        return None;
    }
    let slope = gradient(arena, id, &Variable::whole(symbol)).ok()?;
    Some((at_zero(arena, id, &[symbol]), slope))
}

/// Leaves each entry to the trials, in pieces on which it is smooth.
pub fn by_quadrature(
    arena: &mut Arena,
    symbol: SymbolId,
    from: Option<Id>,
    to: Option<Id>,
    body: Id,
) -> Rewritten<Id> {
    if has_spike_in(arena, body, symbol) {
        return Err("the derivative of a jump is integrated".into());
    }
    if let (Some(from), Some(to), false) = (from, to, mentions(arena, body, symbol)) {
        return Ok(formula!(arena, mul(sub(to, from), body)));
    }
    let mut cuts = vec![from];
    cuts.extend(corners(arena, symbol, from, to, body).into_iter().map(Some));
    cuts.push(to);
    let var = arena.fresh_var();
    let x = arena.var(var);
    let body = arena.substitute_symbol(body, symbol, x);
    Ok(entrywise(arena, body, |arena, entry| {
        cuts.windows(2).fold(arena.integer(0), |sum, piece| {
            let part = arena.integral(var, piece[0], piece[1], entry);
            arena.add(sum, part)
        })
    }))
}

/// Where an absolute value or a sign of something affine turns. Ascending, within the limits.
fn corners(
    arena: &mut Arena,
    symbol: SymbolId,
    from: Option<Id>,
    to: Option<Id>,
    body: Id,
) -> Vec<Id> {
    let mut corners = Vec::new();
    for id in arena.reachable(&[body]) {
        let Op::Map(Function::Abs | Function::Sign, turning) = *arena.op(id) else { continue };
        let is_outer =
            arena.free_vars(turning).iter().all(|var| arena.free_vars(body).contains(var));
        let line = is_outer.then(|| as_line(arena, symbol, turning)).flatten();
        let Some((offset, slope)) = line else { continue };
        let root =
            if arena.is_zero(offset) { offset } else { formula!(arena, neg(div(offset, slope))) };
        let root = from.map_or(root, |from| in_order(arena, from, root).1);
        let root = to.map_or(root, |to| in_order(arena, root, to).0);
        if !corners.contains(&root) && ![from, to].contains(&Some(root)) {
            corners.push(root);
        }
    }
    if corners.len() > MAX_CORNERS {
        return Vec::new();
    }
    for end in 1..corners.len() {
        for i in (0..end).rev() {
            (corners[i], corners[i + 1]) = in_order(arena, corners[i], corners[i + 1]);
        }
    }
    corners
}

/// The lesser and the greater of two scalars.
fn in_order(arena: &mut Arena, a: Id, b: Id) -> (Id, Id) {
    if let (Some(x), Some(y)) = (arena.as_number(a), arena.as_number(b)) {
        return if x <= y { (a, b) } else { (b, a) };
    }
    (lesser(arena, a, b), larger(arena, a, b))
}
