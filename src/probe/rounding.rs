//! Worked numbers. A decimal is right to its last digit, given the rounding of its inputs.

use std::borrow::Cow;
use std::ops::ControlFlow;

use nalgebra::DMatrix;

use super::Outcome;
use crate::alphabet::{Operator, Sign};
use crate::finding::Cause;
use crate::infer::Scope;
use crate::judge;
use crate::lower::{self, Reading};
use crate::term::{Form, Head, Link, Pieces, Side, Term, Unread, words};

/// Decimals of one link whose rounding is followed through.
const MOST_DECIMALS: usize = 24;
/// How far off `\approx` may be, as a share of the value, and be no slip.
const ROUGHLY: f64 = 0.05;

/// `\approx` before a number says that the number is rounded.
pub fn as_equation<'l>(link: &'l Link, scope: &Scope) -> Cow<'l, Link> {
    let is_worked = link.sign == Sign::Approximate
        && is_numeral(&link.right)
        && lower::attempt_at_most(&Link { sign: Sign::Equal, ..link.clone() }, scope, 1)
            .readings
            .is_ok_and(|all| {
                all.iter().all(|it| {
                    it.arena.symbols_in(&[it.claim.left]).is_empty()
                        && it.arena.sizes().count() == 0
                })
            });
    if is_worked {
        Cow::Owned(Link { sign: Sign::Equal, ..link.clone() })
    } else {
        Cow::Borrowed(link)
    }
}

/// Whether the side is one number, perhaps with a sign or a power of ten.
fn is_numeral(side: &Side) -> bool {
    let is_percent =
        |it: &Term| matches!(it.form(), Form::Opaque(Unread::Command(it)) if it == words::PERCENT);
    let factors = side.term.factors();
    factors.iter().all(|it| {
        it.unscripted().0.is_number()
            || it.operator().is_some()
            || is_percent(it)
            || matches!(it.form(), Form::Unit(_))
    }) && factors.iter().filter(|it| it.is_number()).count() == 1
}

/// What a link that fails comes to if its decimals are rounded; `None` if it still fails. `which` is
/// the reading's place among the link's.
pub fn excuse(
    link: &Link,
    is_rough: bool,
    scope: &Scope,
    (which, reading): (usize, &Reading),
    seed: u64,
) -> Option<Outcome> {
    if !(is_rough || scope.is_open())
        || reading.claim.relation != crate::expr::Relation::Equal
        || reading.is_shifted
    {
        return None;
    }
    let bodies = reading.definitions.iter().map(|used| &used.body);
    let sides: Vec<&Side> = [&link.left, &link.right].into_iter().chain(bodies).collect();
    let mut decimals = Vec::new();
    for (at, side) in sides.iter().enumerate() {
        let is_result = at < 2 && is_numeral(side);
        side.term.any(&mut |node| {
            let unit = last_unit(node).filter(|_| has_point(node) || (is_rough && at == 1));
            decimals.extend(
                unit.map(|unit| (at, node.clone(), unit, is_result, significant_digits(node))),
            );
            is_result && unit.is_some()
        });
    }
    if decimals.is_empty() || decimals.len() > MOST_DECIMALS {
        return None;
    }
    let (gap, size) = gap_of(reading, seed)?;
    let (mut own, mut carried) = (gap.map(|_| 0.0), gap.map(|_| 0.0));
    // A lone digit such as the 0.5 of `1.96 \times 0.5` is exact, unless it is the result.
    for (at, number, unit, is_result, _) in decimals.into_iter().filter(|it| it.3 || it.4 > 1) {
        let moved = sides[at].with(nudged(&sides[at].term, &number, unit));
        let (link, scope) = match at {
            0 => (Link { left: moved, ..link.clone() }, scope.clone()),
            1 => (Link { right: moved, ..link.clone() }, scope.clone()),
            _ => (link.clone(), scope.with_body(sides[at], moved)),
        };
        let mut readings = Vec::new();
        lower::attempt_until(&link, &scope, usize::MAX, |it| {
            readings.push(it);
            if readings.len() > which { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        // Only a reading with the same symbols shows what the rounding does.
        let moved = readings.get(which).filter(|it| it.guessed.len() == reading.guessed.len())?;
        let (other, _) = gap_of(moved, seed).filter(|it| it.0.shape() == gap.shape())?;
        *(if is_result { &mut own } else { &mut carried }) += (other - &gap).abs();
    }
    let is_within = |slack: DMatrix<f64>| {
        gap.iter().zip(&slack).all(|(gap, slack)| gap.abs() <= slack * 1.000_001)
    };
    let is_number = reading.arena.symbols_in(&[reading.claim.left, reading.claim.right]).is_empty();
    if is_number
        && !(is_numeral(&link.left) && is_numeral(&link.right) && !is_rough)
        && is_within(own.clone())
    {
        return Some(Outcome::Holds { trials: 1, assumptions: Vec::new(), notes: Vec::new() });
    }
    // A number may be cut off and not rounded, which doubles its error.
    let rough = if is_rough { ROUGHLY * size } else { 0.0 };
    is_within(((own + carried) * 2.0).add_scalar(rough))
        .then_some(Outcome::Undecided { trials: 1, cause: Cause::Rounded })
}

/// Left minus right at one point, and the size of the left side there.
fn gap_of(reading: &Reading, seed: u64) -> Option<(DMatrix<f64>, f64)> {
    let values = judge::sample(&reading.arena, &[reading.claim.left, reading.claim.right], seed);
    let [Some(left), Some(right)] = &values[..] else { return None };
    (left.shape() == right.shape()).then(|| (left - right, left.amax()))
}

fn digits(node: &Term) -> Option<&str> {
    match node.form() {
        Form::Number(digits) => Some(digits.as_str()),
        _ => None,
    }
}

fn has_point(node: &Term) -> bool {
    digits(node).is_some_and(|digits| digits.contains('.'))
}

fn significant_digits(node: &Term) -> usize {
    digits(node).map_or(0, |it| it.trim_start_matches(['0', '.']).replace('.', "").len())
}

/// The power of ten of the last digit. The zeros that end a whole number are no digits.
fn last_unit(node: &Term) -> Option<i32> {
    let digits = digits(node)?;
    i32::try_from(match digits.split_once('.') {
        Some((_, decimals)) => -i64::try_from(decimals.len()).ok()?,
        None => i64::try_from(digits.len() - digits.trim_end_matches('0').len().max(1)).ok()?,
    })
    .ok()
}

/// The term with half a unit of the last digit added to one number in it.
fn nudged(term: &Term, number: &Term, unit: i32) -> Term {
    if Head::of(term).is_some_and(|name| name.sup.is_empty()) {
        return term.clone();
    }
    if !term.is(number) {
        return term.map(|child| nudged(child, number, unit));
    }
    let zeros = |count: i32| "0".repeat(usize::try_from(count).unwrap_or(0));
    let half =
        if unit > 0 { format!("5{}", zeros(unit - 1)) } else { format!("0.{}5", zeros(-unit)) };
    let span = term.span();
    [term.clone(), Term::sign(Operator::Plus, span), Term::leaf(Form::Number(half.into()), span)]
        .joined()
        .bracketed(span)
}
