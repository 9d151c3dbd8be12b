//! Intervals, whose brackets need not match.

use super::item::{Item, Part, last_visible};
use super::{Delimiter, Kind, Separator, Span};

/// An interval whose open ends are square brackets that face outwards.
pub fn reversed(items: &[Item]) -> Option<Span> {
    let is_bracket = |at: &usize| matches!(items[*at].part, Part::Open(..) | Part::Close(..));
    let is_square = |at: &usize| {
        matches!(
            items[*at].part,
            Part::Open(Delimiter::Square, _) | Part::Close(Delimiter::Square, _)
        )
    };
    let is_opener = |at: usize| matches!(items[at].part, Part::Open(..));
    // An unknown command may be `\cup` or its like.
    let bounds_term = |item: Option<&Item>| {
        item.is_none_or(|item| {
            matches!(item.part, Part::Stop | Part::Script(_))
                || matches!(
                    item.kind(),
                    Some(
                        Kind::Operator(_)
                            | Kind::Separator(_)
                            | Kind::Unknown(_)
                            | Kind::UnknownOver(..)
                            | Kind::Abridged(..)
                            | Kind::Text(_)
                    )
                )
        })
    };
    (0..items.len()).filter(is_square).find_map(|start| {
        let end = (start + 1..items.len()).find(is_square)?;
        let inside = &items[start + 1..end];
        let is_balanced = (start + 1..end).filter(is_bracket).count() % 2 == 0;
        let comma = inside.iter().position(|item| item.kind().is_some_and(parts_ends))?;
        let before = last_visible(&items[..start]);
        let after = items[end + 1..].iter().find(|item| !item.is_layout());
        let starts_well = is_opener(start)
            || before.is_some_and(Item::is_unfinished)
            || bounds_term(before) && !matches!(before, Some(Item { part: Part::Script(_), .. }));
        let ends_well = !is_opener(end)
            || bounds_term(after)
            || matches!(after, Some(Item { part: Part::Close(..), .. }));
        let is_reversed = !is_opener(start) || is_opener(end);
        (is_reversed && is_balanced && starts_well && ends_well && comma > 0)
            .then(|| items[start].span.join(items[end].span))
    })
}

/// Whether it may stand between the two ends.
pub fn parts_ends(kind: &Kind) -> bool {
    matches!(kind, Kind::Separator(Separator::Comma | Separator::Semicolon))
}
