//! What a document writes as several nodes and means as one: `1{,}000`, `1e-3`, `\Delta x`, and a
//! macro of its own that stands for a symbol.

use super::rows;
use crate::syntax::{Accent, Delimiter, Kind, Node, Operator, Row, Separator};

/// Which of the shorthands that have another meaning too are joined.
#[derive(Clone, Copy)]
pub struct Joining<'m> {
    pub macros: &'m [String],
    pub increments: bool,
    pub exponents: bool,
}

pub fn is_delta(node: &Node) -> bool {
    rows::light_letter(node) == Some('Δ')
}

/// A command without arguments that nothing defines.
fn is_bare_macro(node: &Node) -> bool {
    matches!(&node.kind, Kind::Unknown(name) if node.span.range().len() <= name.len() + 1 && name.strip_prefix('\\').is_some_and(|it| it.len() > 1 && it.chars().all(|c| c.is_ascii_alphabetic())))
}

/// The unknown macros that somewhere stand where only a value can, as no `\cup` or `^\T` does.
pub fn macros_as_values(row: &[Node], found: &mut Vec<String>) {
    for (at, node) in row.iter().enumerate() {
        let ends_term = row.get(at + 1).is_none_or(rows::is_sign);
        let starts_term = at == 0 || rows::is_sign(&row[at - 1]);
        match &node.kind {
            Kind::Unknown(name) if is_bare_macro(node) && starts_term && ends_term => {
                found.push(name.clone())
            }
            // With something after it, it may be an operator such as `\argmin_w`.
            Kind::Scripted { base, .. } if is_bare_macro(base) && !(starts_term && ends_term) => {}
            Kind::Scripted { base, .. } => macros_as_values(std::slice::from_ref(base), found),
            _ => node.rows().into_iter().for_each(|inner| macros_as_values(inner, found)),
        }
    }
}

/// Whether [`joined`] may change the row.
pub fn may_have_any(row: &[Node]) -> bool {
    (0..row.len())
        .any(|at| grouped_digits(&row[at..]).is_some() || with_exponent(&row[at..]).is_some())
        || row.iter().any(|node| {
            is_delta(node) || is_bare_macro(node) || node.rows().into_iter().any(may_have_any)
        })
}

pub fn has_exponent(row: &[Node]) -> bool {
    (0..row.len()).any(|at| {
        with_exponent(&row[at..]).is_some() || row[at].rows().into_iter().any(has_exponent)
    })
}

/// `is_list` says that commas may separate items here.
pub fn joined(mut row: &[Node], joining: Joining, is_list: bool) -> Row {
    let mut result = Row::new();
    while let Some(node) = row.first() {
        let shorthand = (grouped_digits(row).filter(|_| !is_list))
            .or_else(|| with_exponent(row).filter(|_| joining.exponents))
            .or_else(|| increment(row).filter(|_| joining.increments));
        let (kind, length) = shorthand.unwrap_or_else(|| match &node.kind {
            Kind::Unknown(name) if joining.macros.contains(name) => {
                (Kind::Word(name[1..].to_owned()), 1)
            }
            kind => {
                let is_list = !matches!(kind, Kind::Fraction(..) | Kind::Root { .. });
                let inner = node.rows().into_iter().map(|inner| joined(inner, joining, is_list));
                (rows::with_inner_rows(node, inner.collect()).kind, 1)
            }
        });
        result.push(Node { kind, span: node.span.join(row[length - 1].span) });
        row = &row[length..];
    }
    result
}

fn digits(node: &Node) -> Option<&str> {
    if let Kind::Number(digits) = &node.kind { Some(digits) } else { None }
}

fn grouped_digits(row: &[Node]) -> Option<(Kind, usize)> {
    let mut number = digits(&row[0])
        .filter(|it| it.len() <= 3 && !it.contains('.') && !it.starts_with('0'))?
        .to_owned();
    let mut length = 1;
    while let [comma, group, ..] = &row[length..]
        && rows::is_separator(comma, Separator::Comma)
        && let Some(group) = digits(group).filter(|it| it.find('.').unwrap_or(it.len()) == 3)
    {
        number += group;
        length += 2;
    }
    (length > 1).then_some((Kind::Number(number), length))
}

fn with_exponent(row: &[Node]) -> Option<(Kind, usize)> {
    let [mantissa, e, rest @ ..] = row else { return None };
    (digits(mantissa).is_some() && matches!(rows::light_letter(e), Some('e' | 'E')))
        .then_some(())?;
    let power = rest.get(..1 + usize::from(rows::is_sign(rest.first()?)))?;
    let written = &row[..2 + power.len()];
    (rows::whole_number(power).is_some()
        && written.windows(2).all(|it| it[0].span.end == it[1].span.start))
    .then_some(())?;
    let ten = Kind::Scripted {
        base: Box::new(rows::number(10, e.span)),
        sub: Row::new(),
        sup: power.to_vec(),
    };
    let rest = [Kind::Operator(Operator::Times), ten].map(|kind| Node { kind, span: e.span });
    Some((Kind::Bracket(Delimiter::Round, [&row[..1], &rest].concat()), written.len()))
}

fn increment(row: &[Node]) -> Option<(Kind, usize)> {
    let mut name = row.get(1).filter(|_| is_delta(&row[0]))?.clone();
    let base = if let Kind::Scripted { base, .. } = &mut name.kind {
        &mut base.kind
    } else {
        &mut name.kind
    };
    let Kind::Letter(letter) = base else { return None };
    letter.accents.push(Accent::Increment);
    Some((name.kind, 2))
}
