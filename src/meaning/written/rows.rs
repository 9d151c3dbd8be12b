//! Questions about written rows that need no scope.

use std::borrow::Cow;

use super::name::{Head, Stem};
use crate::syntax::{Delimiter, Font, Kind, Mark, Node, Operator, Row, Separator, Sign, Span};

/// A bracket that may hold arguments, with the scripts that follow it.
#[derive(Clone, Copy, Debug)]
pub struct Call<'n> {
    pub delimiter: Delimiter,
    pub inside: &'n [Node],
    pub sub: &'n [Node],
    pub sup: &'n [Node],
    pub span: Span,
}

impl<'n> Call<'n> {
    /// The round, square or curly bracket that the row starts with.
    pub fn at(row: &'n [Node]) -> Option<Self> {
        let node = row.first()?;
        match unscripted(node) {
            (
                Kind::Bracket(
                    delimiter @ (Delimiter::Round | Delimiter::Square | Delimiter::Curly),
                    inside,
                ),
                sub,
                sup,
            ) => Some(Self { delimiter: *delimiter, inside, sub, sup, span: node.span }),
            _ => None,
        }
    }

    pub fn arguments(&self) -> Vec<&'n [Node]> {
        self.inside.split(|node| is_bar(node) || is_separator(node, Separator::Comma)).collect()
    }

    /// What stands before and after the first bar or semicolon.
    pub fn conditional(&self) -> Option<(&'n [Node], &'n [Node])> {
        let bar = self.inside.iter().position(is_bar)?;
        Some((&self.inside[..bar], &self.inside[bar + 1..]))
    }

    /// The arguments before any bar: what a probability is the probability of.
    pub fn subjects(&self) -> impl Iterator<Item = &'n [Node]> + use<'n> {
        split(self.conditional().map_or(self.inside, |(before, _)| before), Separator::Comma)
    }
}

/// A node's base, subscript and superscript.
pub fn unscripted(node: &Node) -> (&Kind, &[Node], &[Node]) {
    match &node.kind {
        Kind::Scripted { base, sub, sup } => (&base.kind, sub, sup),
        kind => (kind, &[], &[]),
    }
}

pub fn split(row: &[Node], at: Separator) -> impl Iterator<Item = &[Node]> {
    row.split(move |node| is_separator(node, at))
}

pub fn is_separator(node: &Node, which: Separator) -> bool {
    matches!(node.kind, Kind::Separator(separator) if separator == which)
}

pub fn has_separator(row: &[Node]) -> bool {
    row.iter().any(|node| matches!(node.kind, Kind::Separator(_)))
}

fn is_bar(node: &Node) -> bool {
    matches!(node.kind, Kind::Separator(Separator::Bar | Separator::Semicolon))
}

/// Whether the node is this mark, with or without scripts.
pub fn is_mark(node: &Node, which: Mark) -> bool {
    matches!(unscripted(node).0, Kind::Mark(mark) if *mark == which)
}

pub fn leading_primes(sup: &[Node]) -> usize {
    sup.iter().take_while(|node| is_mark(node, Mark::Prime)).count()
}

pub fn operator(node: &Node) -> Option<Operator> {
    match node.kind {
        Kind::Operator(operator) => Some(operator),
        Kind::Mark(Mark::Star) => Some(Operator::Times),
        _ => None,
    }
}

pub fn is_sign(node: &Node) -> bool {
    matches!(
        operator(node),
        Some(Operator::Plus | Operator::Minus | Operator::PlusMinus | Operator::MinusPlus)
    )
}

pub fn light_letter(node: &Node) -> Option<char> {
    match &node.kind {
        Kind::Letter(l)
            if !l.bold && l.accents.is_empty() && matches!(l.font, Font::Plain | Font::Roman) =>
        {
            Some(l.symbol)
        }
        _ => None,
    }
}

/// `\top`, or a `T` in any font.
pub fn is_transpose(node: &Node) -> bool {
    match &node.kind {
        Kind::Mark(Mark::Top) => true,
        Kind::Letter(letter) => {
            letter.symbol == 'T' || (letter.symbol == 't' && letter.font != Font::Plain)
        }
        _ => false,
    }
}

pub fn whole_number(row: &[Node]) -> Option<i64> {
    Offset::of(row).filter(|offset| offset.from.is_none()).map(|offset| offset.by)
}

pub fn number(value: i64, span: Span) -> Node {
    Node { kind: Kind::Number(value.to_string()), span }
}

/// How many nodes the row's first term has, with its sign. A sign after an operator starts no term.
pub fn term_length(row: &[Node]) -> usize {
    let awaits_operand = |node: &Node| {
        operator(node).is_some() || is_mark(node, Mark::Sum) || is_mark(node, Mark::Product)
    };
    (1..row.len())
        .find(|&at| is_sign(&row[at]) && !awaits_operand(&row[at - 1]))
        .unwrap_or(row.len())
}

/// The row's terms, each with its sign.
pub fn terms(mut row: &[Node]) -> impl Iterator<Item = &[Node]> {
    std::iter::from_fn(move || row.split_off(..term_length(row)).filter(|term| !term.is_empty()))
}

/// The node with each of its [`Node::rows`] replaced.
pub fn with_inner_rows(node: &Node, rows: Vec<Row>) -> Node {
    let mut rows = rows.into_iter();
    let mut next = || rows.next().unwrap_or_default();
    let kind = match &node.kind {
        Kind::Scripted { .. } => Kind::Scripted {
            base: Box::new(as_one_node(next(), node.span)),
            sub: next(),
            sup: next(),
        },
        Kind::Accented(accent, _) => Kind::Accented(*accent, next()),
        Kind::Bracket(delimiter, _) => Kind::Bracket(*delimiter, next()),
        Kind::Group(_) => Kind::Group(next()),
        Kind::Fraction(..) => Kind::Fraction(next(), next()),
        Kind::Binomial(..) => Kind::Binomial(next(), next()),
        Kind::Root { .. } => Kind::Root { degree: next(), body: next() },
        Kind::Matrix(cells) => {
            Kind::Matrix(cells.iter().map(|row| row.iter().map(|_| next()).collect()).collect())
        }
        leaf => leaf.clone(),
    };
    Node { kind, span: node.span }
}

pub fn as_one_node(mut row: Row, span: Span) -> Node {
    if row.len() == 1 {
        row.remove(0)
    } else {
        Node { kind: Kind::Bracket(Delimiter::Round, row), span }
    }
}

/// Whether any node, at any depth, passes the test.
pub fn any(row: &[Node], test: &mut impl FnMut(&Node) -> bool) -> bool {
    row.iter().any(|node| test(node) || node.rows().into_iter().any(|inner| any(inner, test)))
}

pub fn mentions(row: &[Node], stem: &Stem) -> bool {
    any(row, &mut |node| is_stem(node, stem))
}

pub fn is_stem(node: &Node, stem: &Stem) -> bool {
    matches!((&node.kind, stem), (Kind::Letter(a), Stem::Letter(b)) if a == b)
}

/// The row with `value` in place of a letter, bracketed where it would otherwise come apart.
pub fn substitute(row: &[Node], letter: &Stem, value: &[Node]) -> Row {
    let mut result = Row::new();
    for (at, node) in row.iter().enumerate() {
        if !is_stem(node, letter) {
            let inner = node.rows().into_iter().map(|inner| substitute(inner, letter, value));
            result.push(with_inner_rows(node, inner.collect()));
            continue;
        }
        let value = value.iter().map(|part| Node { kind: part.kind.clone(), span: node.span });
        let starts_item = at == 0 || has_separator(&row[at - 1..at]);
        if starts_item
            && row
                .get(at + 1)
                .is_none_or(|next| is_sign(next) || matches!(next.kind, Kind::Separator(_)))
        {
            result.extend(value);
        } else {
            result.push(as_one_node(value.collect(), node.span));
        }
    }
    result
}

/// A subscript's indices: split at commas, or else `ij` and `12` into single characters.
pub fn index_parts(sub: &[Node]) -> Vec<Cow<'_, [Node]>> {
    let is_atom = |node: &Node| {
        matches!(
            unscripted(node).0,
            Kind::Letter(_)
                | Kind::Number(_)
                | Kind::Separator(Separator::Colon)
                | Kind::Operator(Operator::Dot)
                | Kind::Mark(Mark::Star)
        )
    };
    if !sub.iter().all(is_atom) {
        return split(sub, Separator::Comma).map(Cow::Borrowed).collect();
    }
    let characters = sub.iter().flat_map(|node| match &node.kind {
        Kind::Number(digits) => digits
            .chars()
            .map(|digit| {
                Cow::Owned(vec![Node { kind: Kind::Number(digit.into()), span: node.span }])
            })
            .collect(),
        _ => vec![Cow::Borrowed(std::slice::from_ref(node))],
    });
    characters.collect()
}

/// A subscript as exactly `count` parts, if it can be read so.
pub fn split_into(sub: &[Node], count: usize) -> Option<Vec<Cow<'_, [Node]>>> {
    match count {
        _ if sub.is_empty() => (count == 0).then(Vec::new),
        1 if !has_separator(sub)
            && (sub.len() == 1 || !sub.iter().all(|node| Head::of(node).is_some())) =>
        {
            Some(vec![Cow::Borrowed(sub)])
        }
        _ => Some(index_parts(sub)).filter(|parts| parts.len() == count),
    }
}

/// A whole number, or a name plus one: `3`, `N`, `t-1`.
#[derive(Clone, Debug)]
pub struct Offset {
    pub from: Option<Node>,
    pub by: i64,
}

impl Offset {
    pub fn of(row: &[Node]) -> Option<Self> {
        if let [Node { kind: Kind::Bracket(Delimiter::Round, inside), .. }] = row {
            return Self::of(inside);
        }
        let mut offset = Self { from: None, by: 0 };
        for term in terms(row) {
            let (sign, node) = match term {
                [node] => (1, node),
                [sign, node] if operator(sign) == Some(Operator::Plus) => (1, node),
                [sign, node] if operator(sign) == Some(Operator::Minus) => (-1, node),
                _ => return None,
            };
            match &node.kind {
                Kind::Number(digits) => offset.by += sign * i64::from(digits.parse::<u32>().ok()?),
                _ if sign == 1 && offset.from.is_none() && Head::of(node).is_some() => {
                    offset.from = Some(node.clone())
                }
                _ => return None,
            }
        }
        (!row.is_empty()).then_some(offset)
    }

    pub fn row(&self, span: Span) -> Row {
        let mut row = Row::from_iter(self.from.clone());
        if self.by < 0 || (self.by > 0 && !row.is_empty()) {
            row.push(Node {
                kind: Kind::Operator(if self.by < 0 { Operator::Minus } else { Operator::Plus }),
                span,
            });
        }
        if self.by != 0 || row.is_empty() {
            row.push(number(self.by.abs(), span));
        }
        row
    }
}

pub fn relation(node: &Node) -> Option<Sign> {
    match node.kind {
        Kind::Separator(Separator::Relation(sign)) => Some(sign),
        _ => None,
    }
}

/// A copy of a row from another text, with every part placed at `span`.
pub fn placed_at(row: &[Node], span: Span) -> Row {
    let place = |node: &Node| {
        let inner = node.rows().into_iter().map(|inner| placed_at(inner, span));
        Node { span, ..with_inner_rows(node, inner.collect()) }
    };
    row.iter().map(place).collect()
}
