//! The form of a failure: which terms do not cancel, and what simple thing the sides differ by.

use super::values::{all_agree, largest, simple_fraction};
use crate::expr::{Arena, Claim, Id, Relation};
use crate::judge;
use crate::lower::Reading;
use crate::numeric::Ball;
use crate::probe::Probe;
use crate::source::Place;
use crate::symbolic;
use crate::term::Link;

/// More terms than this that do not cancel point at nothing.
const MAX_BLAMED_TERMS: usize = 4;

/// The terms that have no equal on the other side, if some have; the right side's first.
pub fn uncancelled(link: &Link, reading: &Reading, seed: u64) -> Vec<Place> {
    let [left, right] = &reading.terms;
    if reading.claim.relation != Relation::Equal
        || reading.is_shifted
        || left.len().min(right.len()) < 2
    {
        return Vec::new();
    }
    let roots: Vec<Id> = left.iter().chain(right).map(|(_, id)| *id).collect();
    let values = judge::enclose(&reading.arena, &roots, seed);
    let is_equal = |a: usize, b: usize| match (&values[a], &values[b]) {
        (Some(a), Some(b)) => all_agree(a, b),
        _ => roots[a] == roots[b],
    };
    let mut lefts: Vec<usize> = (0..left.len()).collect();
    let mut places = Vec::new();
    for (index, (span, _)) in right.iter().enumerate() {
        match lefts.iter().position(|&other| is_equal(other, left.len() + index)) {
            Some(partner) => drop(lefts.remove(partner)),
            None => places.push(link.right.snippet.place(*span)),
        }
    }
    places.extend(lefts.iter().map(|&index| link.left.snippet.place(left[index].0)));
    if lefts.len() == left.len() || places.len() > MAX_BLAMED_TERMS { Vec::new() } else { places }
}

/// A sentence on how the sides differ, if that is simple.
pub fn form(reading: &Reading, probe: &Probe) -> Option<String> {
    let Reading { arena, claim, .. } = reading;
    if claim.relation.is_order() {
        let reversed = Claim { left: claim.right, right: claim.left, ..claim.clone() };
        return probe.holds(arena, &reversed).then(|| "the opposite inequality holds".into());
    }
    if claim.relation == Relation::Proportional || reading.is_shifted {
        return None;
    }
    let holds_with = |left: &dyn Fn(&mut Arena) -> Id| {
        let mut arena = arena.clone();
        let claim = Claim { left: left(&mut arena), ..claim.clone() };
        probe.holds(&arena, &claim)
    };
    if let Some((numerator, denominator)) = ratio(arena, claim, probe.trials.seed)
        && holds_with(&|arena| {
            let factor = arena.fraction(numerator, denominator);
            arena.mul(factor, claim.left)
        })
    {
        return Some(match (numerator, denominator) {
            (-1, 1) => "the sides differ only in sign".into(),
            (_, 1) => format!("the right side is {numerator} times the left"),
            _ => format!("the right side is {numerator}/{denominator} of the left"),
        });
    }
    let shape = arena.shape(claim.left);
    if shape.is_square() && !shape.is_scalar() && holds_with(&|arena| arena.transpose(claim.left)) {
        return Some("the right side is the transpose of the left".into());
    }
    if shape.is_square() && holds_with(&|arena| arena.inverse(claim.left)) {
        return Some("the right side is the inverse of the left".into());
    }
    // The stand-ins of a model mean nothing to the author.
    let used = arena.symbols_in(&[claim.left, claim.right]);
    if used.iter().any(|&symbol| arena.symbol(symbol).hidden) {
        return None;
    }
    symbolic::difference(arena, claim, &reading.names())
        .map(|difference| format!("left minus right is `{difference}`"))
}

/// The right side over the left at one point, if that is a simple fraction.
fn ratio(arena: &Arena, claim: &Claim, seed: u64) -> Option<(i64, u64)> {
    let values = judge::enclose(arena, &[claim.left, claim.right], seed);
    let (left, right) = (values[0].as_ref()?, values[1].as_ref()?);
    let at = largest(left);
    simple_fraction(*right.get(at)? * left[at].recip())
}
