//! How a derivative is written as a quotient.

use std::borrow::Cow;

use crate::meaning::names::entry::raised;
use crate::meaning::written::name::Head;
use crate::meaning::written::rows;
use crate::syntax::{Kind, Mark, Node, Operator, Row};

/// Of all the derivatives that one operator takes.
const HIGHEST_ORDER: i64 = 8;

/// `∂ⁿ operand / ∂x ∂y`, with a variable for each derivative, the outermost first.
pub(super) struct Quotient<'n> {
    pub operand: &'n [Node],
    pub variables: Vec<Row>,
}

/// The order on a `∂` or a `d`, which is one if none is written.
fn differential_order(node: &Node) -> Option<i64> {
    let (_, sub, sup) = rows::unscripted(node);
    let is_d = Head::of(node).is_some_and(|head| head.stem.light() == Some('d'));
    let order = if sup.is_empty() { 1 } else { rows::whole_number(sup)? };
    ((is_d || rows::is_mark(node, Mark::Partial)) && sub.is_empty() && order > 0).then_some(order)
}

/// `{dx}^2` as `dx^2`.
fn ungrouped(below: &[Node]) -> Cow<'_, [Node]> {
    if let [Node { kind: Kind::Scripted { base, sub, sup }, span }] = below
        && let Kind::Group(row) = &base.kind
        && let [sign, variable] = &row[..]
    {
        let kind =
            Kind::Scripted { base: Box::new(variable.clone()), sub: sub.clone(), sup: sup.clone() };
        return Cow::Owned(vec![sign.clone(), Node { kind, span: *span }]);
    }
    Cow::Borrowed(below)
}

fn quotient<'n>(above: &'n [Node], below: &[Node]) -> Option<Quotient<'n>> {
    let below = &*ungrouped(below);
    let (first, operand) = above.split_first()?;
    let order = differential_order(first).filter(|&order| order <= HIGHEST_ORDER)?;
    differential_order(below.first()?)?;
    let is_partial = rows::is_mark(&below[0], Mark::Partial);
    let starts = |node: &Node| {
        differential_order(node).filter(|_| rows::is_mark(node, Mark::Partial) == is_partial)
    };
    let parts: Vec<_> = below.split(|node| starts(node).is_some()).skip(1).collect();
    let is_operand = |row: &[Node]| row.first().is_none_or(|node| rows::operator(node).is_none());
    if parts
        .iter()
        .any(|part| part.is_empty() || part.iter().any(|node| rows::operator(node).is_some()))
        || !is_operand(operand)
    {
        return None;
    }
    let mut spare = order
        - below.iter().filter_map(starts).map(|times| times.min(HIGHEST_ORDER + 1)).sum::<i64>();
    let mut variables = Vec::new();
    for (part, mut times) in parts.into_iter().zip(below.iter().filter_map(starts)) {
        let mut variable = part.to_vec();
        if let Some(Node { kind: Kind::Scripted { sup, .. }, .. }) = variable.last_mut()
            && let Some(power) =
                rows::whole_number(sup).filter(|power| (2..=spare + 1).contains(power))
        {
            sup.clear();
            (times, spare) = (times + power - 1, spare - (power - 1));
        }
        variables.extend(std::iter::repeat_n(variable, times.min(HIGHEST_ORDER) as usize));
    }
    (spare == 0).then_some(Quotient { operand, variables })
}

/// The quotient that the row starts with, as a fraction or with a slash, and its count of nodes.
pub(super) fn quotient_at(row: &[Node]) -> Option<(Quotient<'_>, usize)> {
    if let Kind::Fraction(above, below) = &row.first()?.kind {
        return Some((quotient(above, below)?, 1));
    }
    let order = differential_order(&row[0])? as usize;
    let slash = row.iter().position(|node| rows::operator(node).is_some())?;
    if rows::operator(&row[slash]) != Some(Operator::Slash) {
        return None;
    }
    let mut ends = (1..=order.min(HIGHEST_ORDER as usize)).map(|count| slash + 1 + 2 * count);
    ends.find_map(|end| Some((quotient(&row[..slash], row.get(slash + 1..end)?)?, end)))
}

/// Whether the node is a fraction that differentiates.
pub fn is_derivative(node: &Node) -> bool {
    matches!(node.kind, Kind::Fraction(..)) && quotient_at(std::slice::from_ref(node)).is_some()
}

pub(super) fn starts_derivative(node: &Node) -> bool {
    is_derivative(node) || rows::is_mark(node, Mark::Nabla) || rows::is_mark(node, Mark::Partial)
}

/// Whether the node is `d^n/dx^n` with an order that is no number.
pub(super) fn has_unknown_order(node: &Node) -> bool {
    let Kind::Fraction(above, below) = &node.kind else { return false };
    let below = ungrouped(below);
    let is_raised = |node: &Node| !rows::unscripted(node).2.is_empty();
    let is_d = |node: &Node| Head::of(node).is_some_and(|d| d.stem.light() == Some('d'));
    let ([sign, ..], [first, .., last]) = (&above[..], &below[..]) else { return false };
    is_d(sign) && is_d(first) && is_raised(sign) && is_raised(last) && !is_raised(first)
}

/// The order that `f''` or `f^{(3)}` gives, and how many nodes of the superscript say it.
pub fn marked_order(sup: &[Node]) -> (usize, usize) {
    let primes = rows::leading_primes(sup);
    match raised(sup).and_then(rows::whole_number) {
        Some(order @ 0..=HIGHEST_ORDER) => (order as usize, 1),
        _ => (primes, primes),
    }
}
