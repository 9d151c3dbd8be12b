//! Brackets that open in `\text` and close in the formula, or the other way round.

use crate::syntax::item::{Facing, Item, Part, depth};
use crate::syntax::{Delimiter, Kind, Span};

/// With a bracket of the formula's own beside each text that holds the partner of one.
pub fn with_partners(items: Vec<Item>) -> Vec<Item> {
    let is_bracketed = |item: &Item| words(item).contains(['(', ')']);
    if !items.iter().any(is_bracketed) || depth(&items) == 0 {
        return items;
    }
    let (mut open, mut opens, mut closes) = (Vec::new(), Vec::new(), Vec::new());
    for (at, item) in items.iter().enumerate() {
        let brackets = match item.part {
            Part::Open(..) => "(",
            Part::Close(..) => ")",
            _ => words(item),
        };
        let in_text = item.kind().is_some();
        for bracket in brackets.matches(['(', ')']) {
            if bracket == "(" {
                open.push((at, in_text));
                continue;
            }
            match (open.pop(), in_text) {
                (Some((opener, true)), false) => opens.push(opener),
                (Some((_, false)), true) => closes.push(at),
                _ => {}
            }
        }
    }
    let mut all = Vec::new();
    for (at, item) in items.into_iter().enumerate() {
        let Span { start, end } = item.span;
        let part = Part::Open(Delimiter::Round, Facing::Either);
        all.extend(opens.contains(&at).then_some(Item { part, span: Span::new(start, start) }));
        all.push(item);
        let part = Part::Close(Delimiter::Round, Facing::Either);
        all.extend(closes.contains(&at).then_some(Item { part, span: Span::new(end, end) }));
    }
    all
}

fn words(item: &Item) -> &str {
    if let Some(Kind::Text(words)) = item.kind() { words } else { "" }
}
