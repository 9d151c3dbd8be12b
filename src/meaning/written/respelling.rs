//! Rows that are read by first writing them in a more usual way.

use super::name::Head;
use super::rows::{self, Call};
use crate::syntax::{Delimiter, Kind, Mark, Node, Operator, Row, Separator, Sign};

/// The row with the operators for each `\Sigma_{i=1}^n` and `\Pi_{i=1}^n`, if it has one.
pub fn greek_series(row: &[Node]) -> Option<Row> {
    let respelled = |node: &Node| {
        let head = Head::of(node)?;
        let mark = match head.stem.light()? {
            'Σ' => Mark::Sum,
            'Π' => Mark::Product,
            _ => return None,
        };
        let starts = |part: &Node| rows::is_separator(part, Separator::Relation(Sign::Equal));
        head.sub.iter().any(starts).then(|| {
            let base = Box::new(Node { kind: Kind::Mark(mark), span: node.span });
            let kind = Kind::Scripted { base, sub: head.sub.to_vec(), sup: head.sup.to_vec() };
            Node { kind, span: node.span }
        })
    };
    row.iter().find_map(respelled)?;
    Some(row.iter().map(|node| respelled(node).unwrap_or_else(|| node.clone())).collect())
}

/// `f(g(x))` for the `(f \circ g)(x)` that starts the row.
pub fn composition(row: &[Node]) -> Option<Row> {
    let Kind::Bracket(Delimiter::Round, inside) = &row[0].kind else { return None };
    let [outer, ring, inner] = &inside[..] else { return None };
    let is_function = |node: &Node| {
        Head::of(node)
            .and_then(|head| head.stem.light())
            .is_some_and(|letter| "fghσφϕψ".contains(letter))
    };
    let call = Call::at(&row[1..]).filter(|call| call.sub.is_empty() && call.sup.is_empty())?;
    (rows::operator(ring) == Some(Operator::Circle) && is_function(outer) && is_function(inner))
        .then(|| {
            let argument = Kind::Bracket(Delimiter::Round, vec![inner.clone(), row[1].clone()]);
            vec![outer.clone(), Node { kind: argument, span: call.span }]
        })
}

/// The conditions under a sum as one row, with `1 \le i \le n` for each way to list a range.
pub fn conditions(sub: &[Node]) -> Row {
    let node = |kind| Node { kind, span: crate::syntax::Span::of(sub) };
    let is_member = |node: &Node| rows::relation(node) == Some(Sign::In);
    if sub.iter().any(is_member) && rows::split(sub, Separator::Comma).count() > 1 {
        let clauses: Vec<_> = rows::split(sub, Separator::Comma).map(conditions).collect();
        return clauses.join(&node(Kind::Separator(Separator::Comma)));
    }
    let one = [rows::number(1, crate::syntax::Span::of(sub))];
    let ends = match sub {
        [_, sign, set] if rows::is_separator(sign, Separator::Relation(Sign::In)) => {
            match &set.kind {
                Kind::Bracket(Delimiter::Square, count) if !rows::has_separator(count) => {
                    Some((&one[..], &count[..]))
                }
                Kind::Bracket(Delimiter::Curly, list) => ends_of_list(list),
                _ => None,
            }
        }
        [_, sign, list @ ..] if rows::is_separator(sign, Separator::Relation(Sign::Equal)) => {
            ends_of_list(list)
        }
        _ => None,
    };
    let at_most = [node(Kind::Separator(Separator::Relation(Sign::AtMost)))];
    ends.map_or(sub.to_vec(), |(first, last)| [first, &at_most, &sub[..1], &at_most, last].concat())
}

/// The ends of `1, \dots, n`, `1, 2, \dots, n` or `1:n`.
fn ends_of_list(list: &[Node]) -> Option<(&[Node], &[Node])> {
    let is_gap =
        |node: &Node| rows::is_mark(node, Mark::Dots) || rows::is_separator(node, Separator::Colon);
    let gap = list.iter().position(is_gap)?;
    let items = |row| {
        rows::split(row, Separator::Comma).filter(|item| !item.is_empty()).collect::<Vec<_>>()
    };
    let follows =
        |a, b| rows::whole_number(a).zip(rows::whole_number(b)).is_some_and(|(a, b)| b == a + 1);
    match (&items(&list[..gap])[..], &items(&list[gap + 1..])[..]) {
        (before @ &[first, ..], &[last])
            if before.windows(2).all(|pair| follows(pair[0], pair[1])) =>
        {
            (!rows::has_separator(first) && !rows::has_separator(last)).then_some((first, last))
        }
        _ => None,
    }
}
