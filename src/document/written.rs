//! Names, lists and sizes as they are written, before anything is known of them.

use std::slice::from_ref;

use super::evidence::Property;
use crate::meaning::rows;
use crate::meaning::{self, Class, Head, Link, Name, Side, Stem};
use crate::syntax::{self, Accent, Delimiter, Kind, Mark, Node, Operator, Separator};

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
        _ => !matches!(node.kind, Kind::Unknown(_)) && node.rows().into_iter().all(is_value),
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

/// How many nodes a row has. The larger a link, the less likely that an edit fits by chance.
pub fn size(row: &[Node]) -> usize {
    row.iter().map(|node| node.rows().into_iter().map(size).sum::<usize>().max(1)).sum()
}

/// The names in a link's sides that stand for something, each once.
pub fn variables<'s>(sides: impl IntoIterator<Item = &'s Side>) -> Vec<Name> {
    let mut found: Vec<Name> = Vec::new();
    for name in sides.into_iter().flat_map(|side| names(side.row())) {
        let is_fixed =
            matches!(name.stem.unaccented(), Some('0' | '1' | 'I' | 'π' | 'T' | 'e' | 'd'));
        if !is_fixed && !found.contains(&name) {
            found.push(name);
        }
    }
    found
}

/// The letter of a name that is differentiated by a prime, a dot or `\frac{dy}{dx}`.
fn differentiated(node: &Node) -> Option<char> {
    if let Kind::Fraction(above, below) = &node.kind {
        // By an entry, as in `∂p_i/∂z_j`, it is a gradient that is worked out.
        below.iter().filter_map(Head::of).all(|it| it.sub.is_empty()).then_some(())?;
        let is_d = |d: &Node| {
            rows::is_mark(d, Mark::Partial)
                || Head::of(d).is_some_and(|it| it.stem.light() == Some('d'))
        };
        return match &above[..] {
            [d, name] | [d, name, Node { kind: Kind::Bracket(..), .. }] if is_d(d) => {
                Some(Head::of(name)?.stem.letter()?.symbol)
            }
            _ => None,
        };
    }
    let head = Head::of(node)?;
    let letter = head.stem.letter()?;
    let is_dotted = letter.accents.iter().any(|it| matches!(it, Accent::Dot | Accent::DoubleDot));
    (is_dotted || rows::leading_primes(head.sup) > 0).then_some(letter.symbol)
}

/// Whether a function is differentiated on the left and stands in the link once more, as the
/// unknown of `y' = y` and of `y'' + y = 0` does.
pub fn is_differential_equation(link: &Link) -> bool {
    unknown_of(link).is_some()
}

/// The letter of that function.
pub fn unknown_of(link: &Link) -> Option<char> {
    let count = |symbol: char| {
        let mut uses = 0;
        for side in [&link.left, &link.right] {
            rows::any(side.row(), &mut |node| {
                uses += usize::from(matches!(&node.kind, Kind::Letter(it) if it.symbol == symbol));
                false
            });
        }
        uses
    };
    link.left.row().iter().filter_map(differentiated).find(|symbol| count(*symbol) > 1)
}

/// Whether the row is one letter with one argument, as `x(kT)` and `x[k]` are.
pub fn is_call(row: &[Node]) -> bool {
    matches!(row, [name, _] if Head::of(name).is_some_and(|it| it.stem.light().is_some() && it.sup.is_empty()))
        && rows::Call::at(&row[1..])
            .is_some_and(|it| it.sup.is_empty() && !rows::has_separator(it.inside))
}

/// Whether the row has a `\Theta(…)`, `\Omega(…)` or `O(…)` of something that grows with `n`.
pub fn has_growth(row: &[Node]) -> bool {
    let is_growth = |pair: &[Node]| {
        let Some(rows::Call { inside, .. }) = rows::Call::at(&pair[1..]) else { return false };
        let has = |test: fn(&Node) -> bool| rows::any(inside, &mut |it| test(it));
        let counts = has(|it| matches!(rows::light_letter(it), Some('n' | 'm')));
        let shrinks = has(|it| {
            matches!(it.kind, Kind::Fraction(..))
                || matches!(rows::operator(it), Some(Operator::Slash | Operator::Minus))
        });
        match rows::light_letter(&pair[0]) {
            Some('Θ' | 'Ω') => counts,
            Some('O') => counts && !shrinks,
            _ => false,
        }
    };
    row.windows(2).any(is_growth) || row.iter().flat_map(Node::rows).any(has_growth)
}

/// How many forms the row has that nobody sets out to write: `\sqrt{1}`, `\frac{3}{3}`, `0 x`,
/// `2^2 x`, `n - 0`, `\sum_{i > i}`, `\sum_i x`.
pub fn oddities(row: &[Node]) -> usize {
    let is_same = |a: &[Node], b: &[Node]| syntax::print(a) == syntax::print(b);
    let is_odd = |node: &&Node| match &node.kind {
        Kind::Root { body, .. } => matches!(rows::whole_number(body), Some(0 | 1)),
        Kind::Fraction(above, below) => is_same(above, below),
        Kind::Scripted { base, sub, sup } => match &sub[..] {
            [a, sign, b] => rows::relation(sign).is_some() && is_same(from_ref(a), from_ref(b)),
            _ => matches!(base.kind, Kind::Number(_)) && rows::whole_number(sup) == Some(2),
        },
        _ => false,
    };
    let is_void = |pair: &&[Node]| is_zero(&pair[..1]) && Head::of(&pair[1]).is_some();
    let adds_nothing =
        matches!(row, [_, .., sign, _] if rows::is_sign(sign) && is_zero(&row[row.len() - 1..]));
    let inside: usize = row.iter().flat_map(Node::rows).map(oddities).sum();
    row.iter().filter(is_odd).count()
        + row.windows(2).filter(is_void).count()
        + (0..row.len()).filter(|&at| sums_a_constant(&row[at..])).count()
        + usize::from(adds_nothing)
        + inside
}

/// Whether the row starts with a sum whose index stands nowhere after it.
fn sums_a_constant(row: &[Node]) -> bool {
    let index = rows::unscripted(&row[0]).1.first().and_then(Head::of);
    rows::is_mark(&row[0], Mark::Sum)
        && index.is_some_and(|it| !rows::mentions(&row[1..], &it.stem))
}
