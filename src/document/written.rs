//! Names, lists and sizes as they are written, before anything is known of them.

use super::evidence::Property;
use crate::meaning::rows;
use crate::meaning::{self, Class, Head, Name, Stem};
use crate::syntax::{Delimiter, Kind, Node, Operator, Separator};

pub fn is_capital(stem: &Stem) -> bool {
    stem.letter().is_some_and(|letter| letter.symbol.is_uppercase())
}

/// The name in a node, with the rest of its superscript.
pub fn name_in(node: &Node) -> Option<(Name, &[Node])> {
    let head = Head::of(node).filter(|head| head.stem.letter().is_some())?;
    let (label, power) = head.sup.split_at(meaning::marked_label_length(head.sup));
    Some((head.name(label), power))
}

/// The row as one name without any power.
pub fn lone_name(row: &[Node]) -> Option<Name> {
    match row {
        [only] => name_in(only).filter(|(_, power)| power.is_empty()).map(|(name, _)| name),
        _ => None,
    }
}

/// The items of a list or of a one-line matrix, transposed or not.
pub fn listed(node: &Node) -> Option<Vec<&[Node]>> {
    match rows::unscripted(node).0 {
        Kind::Bracket(Delimiter::Round | Delimiter::Square | Delimiter::Curly, inside)
            if rows::has_separator(inside) =>
        {
            Some(rows::split(inside, Separator::Comma).collect())
        }
        Kind::Matrix(cells) if cells.len() == 1 || cells.iter().all(|row| row.len() == 1) => {
            Some(cells.iter().flatten().map(Vec::as_slice).collect())
        }
        _ => None,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Size {
    One,
    Named(Name),
    Other,
}

/// The sizes in `n \times p` or `n`, each a name or nothing.
pub fn sizes(row: &[Node]) -> Vec<Size> {
    let size = |part: &[Node]| match rows::whole_number(part) {
        Some(1) => Size::One,
        _ => lone_name(part).filter(|name| !name.stem.is_heavy()).map_or(Size::Other, Size::Named),
    };
    row.split(|node| rows::operator(node) == Some(Operator::Times)).map(size).collect()
}

/// What stated sizes say of a name, and of themselves.
pub fn sized(name: &Name, sizes: &[Size]) -> Vec<(Name, Property)> {
    let named = |size: &Size| match size {
        Size::Named(name) => Some(name.clone()),
        _ => None,
    };
    let (class, dims) = match sizes {
        [] | [Size::One] | [Size::One, Size::One] => (Class::Scalar, [None, None]),
        [rows] | [rows, Size::One] => (Class::Vector, [named(rows), None]),
        [Size::One, cols] => (Class::Row, [None, named(cols)]),
        [rows, cols] => (Class::Matrix, [named(rows), named(cols)]),
        _ => return Vec::new(),
    };
    let mut properties =
        vec![(name.clone(), Property::Is(class)), (name.clone(), Property::Sizes(dims))];
    properties.extend(sizes.iter().filter_map(named).map(|size| (size, Property::Is(Class::Size))));
    properties
}

/// Every name in the row, at any depth.
pub fn names(row: &[Node]) -> Vec<Name> {
    let mut names = Vec::new();
    for node in row {
        names.extend(name_in(node).map(|(name, _)| name));
        let inner = node.rows().into_iter().skip(usize::from(Head::of(node).is_some()));
        names.extend(inner.flat_map(self::names));
    }
    names
}

/// Whether the row is a lone zero, in any type.
pub fn is_zero(row: &[Node]) -> bool {
    let is_typed_zero = |head: Head| head.stem.unaccented() == Some('0');
    rows::whole_number(row) == Some(0) || Head::spanning(row).is_some_and(is_typed_zero)
}

/// Whether the row names nothing but numbers, zeros, ones and identities.
pub fn is_value(row: &[Node]) -> bool {
    row.iter().all(|node| match Head::of(node) {
        Some(head) if head.stem.letter().is_some() => {
            matches!(head.stem.unaccented(), Some('0' | '1' | 'I' | 'O'))
        }
        _ => node.rows().into_iter().all(is_value),
    })
}

/// A name's letter in small type, which it shares with its entries and its rows.
pub fn letter(name: &Name) -> Option<char> {
    name.stem.letter()?.symbol.to_lowercase().next()
}

/// How many indices the typical entry has, if the node shows one of this name, as in `A = (a_{ij})`.
pub fn typical_entry(name: &Name, node: &Node) -> Option<usize> {
    let Kind::Bracket(Delimiter::Round | Delimiter::Square | Delimiter::Curly, inside) =
        rows::unscripted(node).0
    else {
        return None;
    };
    let entry = Head::spanning(inside).filter(|entry| letter(&entry.name(&[])) == letter(name))?;
    let indices = rows::index_parts(entry.sub);
    let is_index =
        |part: &[Node]| Head::spanning(part).is_some_and(|it| meaning::is_index_letter(&it.stem));
    indices.iter().all(|part| is_index(part)).then_some(indices.len()).filter(|count| *count > 0)
}
