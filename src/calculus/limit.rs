//! Limits: the constant term of a series, or an improper integral or an infinite sum.

use rustc_hash::FxHashMap;

use super::exponentials::with_leaders_factored;
use super::formula::{formula, hidden_symbol, mentions};
use super::taylor::{Expansion, LENGTHS, VANISHES};
use super::{Provided, Proviso, Rewritten, constant_conditions, degree, integral};
use crate::assumption::Assumption;
use crate::expr::{Arena, Domain, Id, Integral, Op, Routine, Series, Shape, SymbolId, VarId};

/// Where a variable tends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// `None` is infinity.
    pub point: Option<Id>,
    /// The sign of the infinity, or of the offset from the point, if it is given.
    pub sign: Option<i64>,
}

impl Target {
    pub const INFINITY: Self = Self { point: None, sign: Some(1) };

    /// The place at this offset from the point, or this far out, once `small` has scaled it.
    pub fn approach(self, arena: &mut Arena, offset: Id, small: Id) -> Id {
        let offset = if self.sign == Some(-1) { arena.neg(offset) } else { offset };
        match self.point {
            Some(point) => formula!(arena, add(point, mul(small, offset))),
            None => arena.div(offset, small),
        }
    }
}

/// What `body` tends to with the symbol. Where it has a pole, that is undefined.
pub fn limit(arena: &mut Arena, body: Id, symbol: SymbolId, target: Target) -> Rewritten<Provided> {
    let body = with_ends_reached(arena, body, symbol, target)?;
    let constants = constant_conditions(arena, body, symbol);
    let small = hidden_symbol(arena, Domain::Real, Shape::SCALAR);
    let (one, step) = (arena.integer(1), arena.value_of(small));
    let position = target.approach(arena, one, step);
    let moved = arena.substitute_symbol(body, symbol, position);
    let moved =
        if target.sign.is_some() { with_leaders_factored(arena, moved, small) } else { moved };
    for length in LENGTHS {
        let mut expansion = Expansion::new(small, target.sign.is_some(), length);
        match expansion.of(arena, moved) {
            Ok(series) if series.end() > 0 => {
                for power in series.low..0 {
                    let pole = series.at(arena, power);
                    let size = arena.squared_norm(pole);
                    let pair = arena.blocks(vec![vec![one, size]]);
                    expansion.require(arena.routine(Routine::Finite, pair));
                }
                constants.iter().for_each(|&guard| expansion.require(guard));
                let mut provisos = Vec::from_iter(
                    may_be_singular(arena, &expansion)
                        .then_some(Proviso::Assumed(Assumption::InvertibleInLimit)),
                );
                let value = expansion.provide(series.at(arena, 0)).within(&mut provisos);
                return Ok(Provided::new(value, provisos));
            }
            Err(reason) if !expansion.is_too_short => return Err(reason),
            _ => {}
        }
    }
    Err(VANISHES.into())
}

fn may_be_singular(arena: &Arena, expansion: &Expansion) -> bool {
    expansion.inverted().iter().any(|&matrix| match *arena.op(matrix) {
        Op::Symbol(symbol, _) => arena.symbol(symbol).domain != Domain::Spd,
        _ => !arena.symbols_in(&[matrix]).is_empty(),
    })
}

/// `∫_0^T f` as `∫_0^∞ f`, and the like. Nothing tells how fast those converge, so they are taken
/// only from terms with constant factors.
fn with_ends_reached(arena: &mut Arena, id: Id, symbol: SymbolId, target: Target) -> Rewritten<Id> {
    let moves = |arena: &Arena, part| mentions(arena, part, symbol);
    let (variable, mut reached) = (arena.value_of(symbol), FxHashMap::<Id, Id>::default());
    for term in arena.reachable(&[id]) {
        let op = arena.op(term).clone();
        let value = match op {
            Op::Scale(a, b) if moves(arena, a) && moves(arena, b) => continue,
            Op::Add(..) | Op::Neg(_) | Op::Scale(..) => {
                arena.make(op.map(|child| reached.get(&child).copied().unwrap_or(child)))
            }
            Op::Sum(Series { var, from, to, body })
                if to == variable
                    && target == Target::INFINITY
                    && !moves(arena, from)
                    && !moves(arena, body) =>
            {
                let (index, body) = unbound(arena, var, Domain::Integer(from, from), body);
                integral::series(arena, index, from, body)?
            }
            Op::Integral(own @ Integral { var, body, over_integers: false, .. })
                if moves(arena, term) && !moves(arena, body) =>
            {
                let Some([from, to]) = last_ends(arena, own, symbol, target) else { continue };
                let (inner, body) = unbound(arena, var, Domain::Real, body);
                integral::between(arena, inner, from, to, body)?
            }
            _ => continue,
        };
        reached.insert(term, value);
    }
    Ok(reached.get(&id).copied().unwrap_or(id))
}

fn unbound(arena: &mut Arena, var: VarId, domain: Domain, body: Id) -> (SymbolId, Id) {
    let symbol = hidden_symbol(arena, domain, Shape::SCALAR);
    let value = arena.value_of(symbol);
    (symbol, arena.substitute_var(body, var, value))
}

/// The ends that an integral tends to have, unless both might close in on one singularity.
fn last_ends(
    arena: &mut Arena,
    integral: Integral,
    symbol: SymbolId,
    target: Target,
) -> Option<[Option<Id>; 2]> {
    let variable = arena.value_of(symbol);
    let moving =
        [integral.from, integral.to].map(|end| end.filter(|&it| mentions(arena, it, symbol)));
    let mut reach =
        |end: Option<Id>, moving: Option<Id>, outward: i64| match (moving, target.point) {
            (None, _) => Some(end),
            (Some(end), Some(point)) => degree(arena, symbol, end)
                .map(|_| Some(arena.substitute_symbol(end, symbol, point))),
            (Some(end), None) => {
                let endless = if target.sign? == outward { variable } else { arena.neg(variable) };
                (end == endless).then_some(None)
            }
        };
    let ends = [reach(integral.from, moving[0], -1)?, reach(integral.to, moving[1], 1)?];
    let may_close =
        target.point.is_some() && (moving.iter().all(Option::is_some) || ends[0] == ends[1]);
    (!may_close).then_some(ends)
}
