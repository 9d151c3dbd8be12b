//! Where an integrand ends, and which differentials close it.

use crate::meaning::grammar::terms::Cursor;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows;
use crate::syntax::{Delimiter, Font, Kind, Mark, Node, Row, Span};

/// The variable of the differential that the row starts with, and its count of nodes.
pub(super) fn differential_at(row: &[Node]) -> Option<(Row, usize)> {
    let head = Head::of(row.first()?)?;
    if let Stem::Word(word) = &head.stem
        && let ['d', letter] = word.chars().collect::<Vec<_>>()[..]
    {
        return head.is_bare().then(|| (vec![Stem::plain(letter).node(head.span)], 1));
    }
    let is_name = |node: &&Node| Head::of(node).is_some_and(|name| name.stem.letter().is_some());
    let variable = match &row.get(1)?.kind {
        Kind::Bracket(Delimiter::Round, inside)
            if inside.len() == 1 && !rows::unscripted(&inside[0]).2.is_empty() =>
        {
            &inside[0]
        }
        _ => &row[1],
    };
    let variable = Some(variable).filter(is_name)?;
    (head.stem.light() == Some('d') && head.sub.is_empty()).then(|| (vec![variable.clone()], 2))
}

/// Takes all the differentials that the row starts with.
fn differentials(rest: Cursor) -> Vec<Row> {
    let mut variables = Vec::new();
    while let Some((variable, length)) = differential_at(rest) {
        variables.push(variable);
        *rest = &rest[length..];
    }
    variables
}

/// Where the differential of the enclosing integral stands. One that ends its term is preferred,
/// since `d` may also be a factor.
fn closing_differential(row: &[Node]) -> Option<usize> {
    let find = |must_end: bool| {
        let mut open = 0_usize;
        (0..row.len()).find(|&at| {
            open += usize::from(rows::is_mark(&row[at], Mark::Integral));
            let Some((_, length)) = differential_at(&row[at..]) else { return false };
            let after = &row[at + length..];
            let ends = after.first().is_none_or(|next| rows::operator(next).is_some());
            let is_upright = Head::of(&row[at]).and_then(|d| d.stem.letter().map(|d| d.font))
                != Some(Font::Plain);
            if must_end && !ends && !is_upright && open == 0 && differential_at(after).is_none() {
                return false;
            }
            open.checked_sub(1).map(|inner| open = inner).is_none()
        })
    };
    let next_integral = (1..row.len()).find(|&at| rows::is_mark(&row[at], Mark::Integral));
    let first = find(false)?;
    find(true)
        .filter(|&at| next_integral.is_none_or(|next| next < first || at < next))
        .or(Some(first))
}

/// Takes an integrand and its differentials, innermost first, off the row after the integral signs.
pub(super) fn integrand(rest: Cursor, signs: usize) -> Option<(Row, Vec<Row>)> {
    let row = *rest;
    let mut variables = differentials(rest);
    if !variables.is_empty() {
        let is_bare = rest.first().is_none_or(rows::is_sign);
        let body = if is_bare {
            vec![rows::number(1, Span::of(row))]
        } else {
            rest.split_off(..rows::term_length(rest))?.to_vec()
        };
        variables.reverse();
        return Some((body, variables));
    }
    let term = &row[..rows::term_length(row)];
    let end = closing_differential(row);
    if end.is_none_or(|end| end >= term.len())
        && let Some((body, variables)) = in_numerator(term)
    {
        *rest = &row[term.len()..];
        return Some((body, variables));
    }
    // `\prod_i dx_i` is a differential in several variables.
    let end = end
        .filter(|&end| !row[..end].last().is_some_and(|last| rows::is_mark(last, Mark::Product)))?;
    *rest = &row[end..];
    let variables = differentials(rest);
    // Signs without a differential here close further on, as in `∫∫ f dx g dy`.
    let is_whole = variables.len() >= signs
        && !rest.first().is_some_and(|node| rows::is_mark(node, Mark::Dots));
    is_whole.then(|| (row[..end].to_vec(), variables))
}

/// `\int \frac{x\,dx}{1 + x^2}`.
fn in_numerator(term: &[Node]) -> Option<(Row, Vec<Row>)> {
    term.iter().enumerate().find_map(|(at, node)| {
        let Kind::Fraction(above, below) = &node.kind else { return None };
        let start = closing_differential(above).filter(|_| !super::is_derivative(node))?;
        let mut after = &above[start..];
        let variables = differentials(&mut after);
        let above =
            if start == 0 { vec![rows::number(1, node.span)] } else { above[..start].to_vec() };
        let mut body = term.to_vec();
        body[at].kind = Kind::Fraction(above, below.clone());
        after.is_empty().then_some((body, variables))
    })
}
