//! Signs that are typed in two characters, and `<` and `>` as brackets.

use super::Parser;
use crate::syntax::item::{Facing, Item, Part, QUAD, last_visible};
use crate::syntax::{Delimiter, Kind, Separator, Sign, Span};

impl Parser<'_> {
    /// Adds a separator, joining the signs that are typed in two characters.
    pub(super) fn separator(&mut self, separator: Separator, span: Span, out: &mut Vec<Item>) {
        use Separator::{Colon, Relation};
        let before = out.last().filter(|last| last.span.end >= span.start || separator != Colon);
        let joined = match (before.and_then(Item::kind), separator) {
            (Some(Kind::Separator(first)), second) => match (*first, second) {
                (Colon, Relation(Sign::Equal)) => Some(Part::relation(Sign::Defines)),
                (Relation(Sign::Equal), Colon) => Some(Part::relation(Sign::DefinedBy)),
                (Relation(first), Relation(second))
                    if out[out.len() - 1].span.end == span.start =>
                {
                    joined_signs(first, second)
                }
                _ => None,
            },
            _ => None,
        };
        if let Some(part) = joined {
            let start = out.pop().map_or(span, |first| first.span);
            self.push(out, part, start);
        } else if let Some(open) =
            angle_opener(out).filter(|_| separator == Relation(Sign::Greater))
        {
            out[open].part = Part::Open(Delimiter::Angle, Facing::Either);
            self.push(out, Part::Close(Delimiter::Angle, Facing::Either), span);
        } else {
            self.push(out, Part::Node(Kind::Separator(separator)), span);
        }
    }
}

fn joined_signs(first: Sign, second: Sign) -> Option<Part> {
    Some(match (first, second) {
        (Sign::Less, Sign::Equal) => Part::relation(Sign::AtMost),
        (Sign::Greater, Sign::Equal) => Part::relation(Sign::AtLeast),
        (Sign::Equal, Sign::Equal) => Part::relation(Sign::Equal),
        (Sign::Equal, Sign::Greater) => Part::Implies,
        (Sign::Less, Sign::Less) | (Sign::Greater, Sign::Greater) => Part::relation(Sign::Other),
        _ => return None,
    })
}

/// The last `<`, if it can only be a bracket, as in `<x, y>`.
fn angle_opener(items: &[Item]) -> Option<usize> {
    const REACH: usize = 40;
    let is_boundary = |item: &Item| {
        item.sign().is_some() || matches!(item.part, Part::Break | Part::Space(QUAD..))
    };
    let distance = items.iter().rev().take(REACH).position(is_boundary)?;
    let at = items.len() - 1 - distance;
    let is_pair = || {
        items[at..]
            .iter()
            .any(|item| matches!(item.kind(), Some(Kind::Separator(Separator::Comma))))
    };
    let opens = last_visible(&items[..at]).is_none_or(Item::is_unfinished);
    (items[at].sign() == Some(Sign::Less) && (opens || is_pair())).then_some(at)
}
