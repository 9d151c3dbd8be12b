//! An equation that follows from the one before it, as identities that the judges can test.

use super::conditions::{self, Shift};
use crate::assumption::Assumption;
use crate::expr::{Arena, Claim, Id, Op, Relation, SymbolId};
use crate::judge::{self, Screening};
use crate::lower::Reading;

/// A larger link, as one with expectations is, is not solved for its symbols.
pub const MOST_NODES_SOLVED: usize = 600;

/// The reading as the step from its premise that fits best; without a premise, itself.
pub fn step(mut reading: Reading, seed: u64) -> Reading {
    let Some(premise) = reading.premise.take().map(|premise| premise.claim) else {
        return reading;
    };
    reading.is_shifted = true;
    let arena = &mut reading.arena;
    let (now, before) = ([reading.claim.left, reading.claim.right], [premise.left, premise.right]);
    let is_plausible = |arena: &Arena, sides| compared(arena, sides, seed) == Screening::Plausible;
    let (mut steps, mut converse) = (alike(arena, before, now), None);
    if arena.node_count() < MOST_NODES_SOLVED
        && !steps.iter().any(|&step| is_plausible(arena, step))
    {
        // The link's own solution satisfies the premise, which may have others.
        let solved = if says_as_much(arena, now, before) {
            solutions(arena, now, before)
        } else {
            Vec::new()
        };
        steps.extend(solved.into_iter().map(|shift| before.map(|side| shift.apply(arena, side))));
        // The link holds wherever the premise does.
        let shift = conditions::meet(arena, &premise, seed);
        converse = shift.map(|shift| now.map(|side| shift.apply(arena, side)));
        steps.extend(converse);
    }
    let best = steps.iter().copied().find(|&step| is_plausible(arena, step));
    // A premise that always holds in this reading is met by anything, and so shows nothing.
    let is_void = best.is_some() && is_plausible(arena, before);
    let [left, right] = best.or(steps.first().copied()).filter(|_| !is_void).unwrap_or(now);
    let follows = best.is_some() && !is_void;
    if follows && converse.is_some_and(|it| compared(arena, it, seed) == Screening::Differs) {
        reading.assumptions.push(Assumption::NoOtherSolution);
    }
    reading.choices.push(match follows {
        true => "it is no identity, but follows from the equation before".into(),
        false => "it is a step from the equation before".into(),
    });
    (reading.claim.left, reading.claim.right) = (left, right);
    reading
}

pub fn compared(arena: &Arena, [left, right]: [Id; 2], seed: u64) -> Screening {
    judge::screen(arena, &Claim::new(left, Relation::Equal, right), seed)
}

/// The same was done to both sides: terms were moved, or both were scaled, or logarithms taken.
fn alike(arena: &mut Arena, [a, b]: [Id; 2], [left, right]: [Id; 2]) -> Vec<[Id; 2]> {
    if arena.shape(a) != arena.shape(left) {
        return Vec::new();
    }
    let gap = arena.sub(left, right);
    let mut steps = vec![[gap, arena.sub(a, b)], [gap, arena.sub(b, a)]];
    if arena.is_scalar(a) && ![a, b, left, right].iter().any(|&side| arena.is_zero(side)) {
        steps.push([arena.mul(left, b), arena.mul(right, a)]);
        steps.push([arena.exp(gap), arena.div(a, b)]);
    }
    steps
}

/// Whether a solution of the link can be the solution of the premise: it has as many equations, and
/// any symbol that it brings in is a parameter of a value that it gives.
fn says_as_much(arena: &Arena, now: [Id; 2], before: [Id; 2]) -> bool {
    let (own, other) = (arena.shape(now[0]), arena.shape(before[0]));
    let is_alike = own == other || (own.rows, own.cols) == (other.cols, other.rows);
    let known = arena.symbols_in(&before);
    let is_new = |symbol: &SymbolId| !known.contains(symbol) && !arena.symbol(*symbol).hidden;
    is_alike && !arena.symbols_in(&now[..1]).iter().any(is_new)
}

/// The values that `equation` gives to the symbols that it shares with `other`, where it is affine
/// in them; else values of no meaning.
fn solutions(arena: &mut Arena, equation: [Id; 2], other: [Id; 2]) -> Vec<Shift> {
    let (residual, shared) = (arena.sub(equation[0], equation[1]), arena.symbols_in(&other));
    let mut shifts = Vec::new();
    for symbol in conditions::unknowns(arena, equation) {
        let known = arena.symbol(symbol);
        if !shared.contains(&symbol)
            || !known.family.is_empty()
            || known.shape != arena.shape(residual)
        {
            continue;
        }
        let lone =
            (0..2).find(|&at| matches!(arena.op(equation[at]), Op::Symbol(it, _) if *it == symbol));
        let stated = lone.map(|at| equation[1 - at]);
        let stated = stated.filter(|&value| !crate::calculus::mentions(arena, value, symbol));
        let Some(value) = stated.or_else(|| conditions::solution(arena, symbol, residual)) else {
            continue;
        };
        // Zero solves every homogeneous equation and so shows nothing: there this is undefined.
        let length = arena.inner_product(value, value);
        let one = arena.div(length, length);
        shifts.push(Shift::To(symbol, arena.mul(one, value)));
    }
    shifts
}
