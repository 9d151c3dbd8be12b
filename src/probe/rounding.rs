//! Worked numbers. A decimal is right to its last digit, given the rounding of its inputs.

use std::borrow::Cow;

use nalgebra::DMatrix;

use super::Outcome;
use crate::finding::Cause;
use crate::judge;
use crate::meaning::{self, Head, Link, Reading, Scope, Side, rows};
use crate::syntax::{Delimiter, Kind, Node, Operator, Row, Sign};

/// Decimals of one link whose rounding is followed through.
const MOST_DECIMALS: usize = 24;
/// How far off `\approx` may be, as a share of the value, and be no slip.
const ROUGHLY: f64 = 0.05;

/// `\approx` before a number says that the number is rounded.
pub fn as_equation<'l>(link: &'l Link, scope: &Scope) -> Cow<'l, Link> {
    let is_worked = link.sign == Sign::Approximate
        && is_numeral(&link.right)
        && meaning::read_expression(&link.left, scope).is_ok_and(|(arena, left)| {
            arena.symbols_in(&[left]).is_empty() && arena.sizes().count() == 0
        });
    if is_worked {
        Cow::Owned(Link { sign: Sign::Equal, ..link.clone() })
    } else {
        Cow::Borrowed(link)
    }
}

/// Whether the side is one number, perhaps with a sign or a power of ten.
fn is_numeral(side: &Side) -> bool {
    let is_digits = |node: &Node| matches!(rows::unscripted(node).0, Kind::Number(_));
    let is_percent =
        |node: &Node| matches!(&node.kind, Kind::Unknown(it) if it == meaning::PERCENT);
    let row = side.row();
    rows::terms(row).count() == 1
        && row
            .iter()
            .all(|node| is_digits(node) || rows::operator(node).is_some() || is_percent(node))
        && row.iter().filter(|node| matches!(node.kind, Kind::Number(_))).count() == 1
}

/// What a link that fails comes to if its decimals are rounded; `None` if it still fails.
pub fn excuse(
    link: &Link,
    is_rough: bool,
    scope: &Scope,
    reading: &Reading,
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
        rows::any(side.row(), &mut |node| {
            let unit = last_unit(node).filter(|_| has_point(node) || (is_rough && at == 1));
            decimals.extend(
                unit.map(|unit| (at, node.span, unit, is_result, significant_digits(node))),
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
    for (at, span, unit, is_result, _) in decimals.into_iter().filter(|it| it.3 || it.4 > 1) {
        let moved = sides[at].part(&nudged(sides[at].row(), span, unit));
        let (link, scope) = match at {
            0 => (Link { left: moved, ..link.clone() }, scope.clone()),
            1 => (Link { right: moved, ..link.clone() }, scope.clone()),
            _ => (link.clone(), scope.with_body(sides[at], moved)),
        };
        let readings = meaning::attempt_at_most(&link, &scope, 1).readings.ok()?;
        let (other, _) =
            gap_of(readings.first()?, seed).filter(|it| it.0.shape() == gap.shape())?;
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

fn digits(node: &Node) -> Option<&str> {
    match &node.kind {
        Kind::Number(digits) => Some(digits),
        _ => None,
    }
}

fn has_point(node: &Node) -> bool {
    digits(node).is_some_and(|digits| digits.contains('.'))
}

fn significant_digits(node: &Node) -> usize {
    digits(node).map_or(0, |it| it.trim_start_matches(['0', '.']).replace('.', "").len())
}

/// The power of ten of the last digit. The zeros that end a whole number are no digits.
fn last_unit(node: &Node) -> Option<i32> {
    let digits = digits(node)?;
    i32::try_from(match digits.split_once('.') {
        Some((_, decimals)) => -i64::try_from(decimals.len()).ok()?,
        None => i64::try_from(digits.len() - digits.trim_end_matches('0').len().max(1)).ok()?,
    })
    .ok()
}

/// The row with half a unit of the last digit added to the number at `span`.
fn nudged(row: &[Node], span: crate::syntax::Span, unit: i32) -> Row {
    let zeros = |count: i32| "0".repeat(usize::try_from(count).unwrap_or(0));
    let half =
        if unit > 0 { format!("5{}", zeros(unit - 1)) } else { format!("0.{}5", zeros(-unit)) };
    let nudge = |node: &Node| {
        if node.span == span && last_unit(node) == Some(unit) {
            let sum =
                [node.kind.clone(), Kind::Operator(Operator::Plus), Kind::Number(half.clone())];
            let sum = sum.into_iter().map(|kind| Node { kind, span }).collect();
            return Node { kind: Kind::Bracket(Delimiter::Round, sum), span };
        }
        if Head::of(node).is_some() && rows::unscripted(node).2.is_empty() {
            return node.clone();
        }
        rows::with_inner_rows(
            node,
            node.rows().into_iter().map(|it| nudged(it, span, unit)).collect(),
        )
    };
    row.iter().map(nudge).collect()
}
