//! What stands in a formula but is no mathematics: equation numbers, reasons and other prose.

use super::item::{self, GAP, Item, Part, last_visible};
use super::pieces::Boundary;
use super::{Delimiter, Kind, Mark, Operator, Separator, vocabulary};

/// Whether the items only comment on their row: `(3)`, `(\because x > 0)`, a word, or dots.
pub fn is_remark<'i>(items: impl IntoIterator<Item = &'i Item>) -> bool {
    let items: Vec<&Item> = items.into_iter().filter(|item| !item.is_layout()).collect();
    let items = match items.as_slice() {
        [dots, rest @ ..] if is_dots(dots) => rest,
        all => all,
    };
    match items {
        [] => true,
        [only] => matches!(only.kind(), Some(Kind::Text(_) | Kind::Word(_))),
        [first, inside @ .., _] => {
            matches!(first.part, Part::Open(Delimiter::Round | Delimiter::Square, _))
                && is_one_bracket(items)
                && (is_equation_number(inside) || is_worded(inside) || states_something(inside))
        }
    }
}

/// `3`, `*`, `3.5a` or `A.7`.
fn is_equation_number(items: &[&Item]) -> bool {
    let is_number = |item: &&Item| {
        matches!(
            item.part,
            Part::Stop | Part::Node(Kind::Number(_) | Kind::Mark(Mark::Star | Mark::Dagger))
        )
    };
    match items.iter().map(|item| item.kind()).collect::<Vec<_>>()[..] {
        [Some(Kind::Number(number)), Some(Kind::Letter(part))] => {
            number.contains('.') && !number.starts_with('0') && ('a'..='f').contains(&part.symbol)
        }
        [Some(Kind::Letter(_)), Some(Kind::Number(number))] => number.starts_with("0."),
        _ => items.iter().all(is_number),
    }
}

/// Words with at most some names and numbers, as in `A \text{ symmetric}`.
fn is_worded(items: &[&Item]) -> bool {
    let is_word = |item: &&Item| matches!(item.kind(), Some(Kind::Word(_)));
    let is_plain = |item: &&Item| !item.is_operator() && item.depth_change() == 0;
    items.iter().all(is_word) || (items.iter().copied().any(is_prose) && items.iter().all(is_plain))
}

pub fn is_prose(item: &Item) -> bool {
    match item.kind() {
        Some(Kind::Word(word)) => !vocabulary::is_name(word),
        kind => matches!(kind, Some(Kind::Text(_))),
    }
}

pub fn is_dots(item: &Item) -> bool {
    matches!(item.kind(), Some(Kind::Mark(Mark::Dots | Mark::VerticalDots)))
}

fn is_one_bracket(items: &[&Item]) -> bool {
    let mut depth = 0;
    let closed = items.iter().position(|item| {
        depth += item.depth_change();
        depth == 0
    });
    closed == Some(items.len() - 1)
}

/// Whether prose or a relation stands among the items, outside further brackets.
fn states_something(items: &[&Item]) -> bool {
    let mut depth = 0;
    items.iter().any(|item| {
        depth += item.depth_change();
        depth == 0 && (item.sign().is_some() || prose_of(item).is_some())
    })
}

pub fn prose_of(item: &Item) -> Option<&str> {
    match item.kind()? {
        Kind::Text(words) => Some(words),
        Kind::Word(word) if vocabulary::is_connective(word) => Some(word),
        _ => None,
    }
}

/// One row without its final punctuation and the remarks that trail it.
pub fn without_trimmings(mut items: Vec<Item>) -> Vec<Item> {
    items.truncate(start_of_remark(&items).unwrap_or(items.len()));
    loop {
        let Some((last, before)) = items.split_last() else { return items };
        let is_punctuation = matches!(
            last.part,
            Part::Stop | Part::Node(Kind::Separator(Separator::Comma | Separator::Semicolon))
        );
        let is_remark = prose_of(last).is_some_and(|words| {
            let gap = before.last().is_some_and(|item| match item.part {
                Part::Space(width) => width >= GAP,
                _ => item.is_layout(),
            });
            last_visible(before).is_some()
                && interrupts(words, &Boundary { gap, ..Boundary::default() }, before, &[])
        });
        if !(last.is_layout() || is_punctuation || is_remark) {
            return items;
        }
        items.pop();
    }
}

/// Where a remark such as `\quad (3)` or `\quad \text{since } x > 0` takes the rest of the row.
fn start_of_remark(items: &[Item]) -> Option<usize> {
    let is_gap = |item: &Item| matches!(item.part, Part::Tab | Part::Space(GAP..));
    let gap = items.iter().rposition(is_gap)?;
    let (before, after) = (&items[..gap], &items[gap + 1..]);
    let is_reason = after.first().and_then(prose_of).is_some_and(vocabulary::introduces_aside);
    let is_complete = !last_visible(before)?.is_unfinished() && item::depth(before) == 0;
    (is_complete && (is_reason || is_remark(after))).then_some(gap)
}

/// Whether prose stands between statements, and not for a value as in `a + \text{higher terms}`.
pub fn interrupts(words: &str, pending: &Boundary, before: &[Item], after: &[Item]) -> bool {
    let is_wanted = last_visible(before).is_some_and(Item::is_unfinished);
    let is_apart = before.is_empty()
        || pending.new_row
        || pending.gap
        || pending.tabs > 0
        || pending.comma.is_some()
        || !pending.lead.is_empty();
    let is_aside = words.starts_with(['(', '[']) || words.ends_with(':');
    let next = after.iter().find(|item| matches!(item.part, Part::Break) || !item.is_layout());
    let is_operand = next.is_some_and(|next| {
        next.is_operator() || next.sign().is_some() || matches!(next.part, Part::Script(_))
    });
    if is_wanted {
        return is_aside && is_apart && next.is_none_or(|next| matches!(next.part, Part::Break));
    }
    vocabulary::is_connective(words) || is_aside || (is_apart && !is_operand)
}

/// Whether dots lead to the number of their row, as in `a = b \cdots (1)`. After `(n-1)` they count down.
pub fn leads_to_number(before: &[Item], after: &[Item]) -> bool {
    const LONGEST_NUMBER: usize = 8;
    let in_row = after.iter().take_while(|item| !matches!(item.part, Part::Break));
    let number: Vec<_> = in_row.filter(|item| !item.is_layout()).take(LONGEST_NUMBER).collect();
    let counts_down = before.last_chunk().is_some_and(|[minus, step, close]| {
        matches!(minus.kind(), Some(Kind::Operator(Operator::Minus)))
            && matches!(step.kind(), Some(Kind::Number(_)))
            && matches!(close.part, Part::Close(..))
    });
    last_visible(before).is_some_and(|last| {
        !last.is_unfinished() && !matches!(last.kind(), Some(Kind::Separator(_)))
    }) && !counts_down
        && (1..LONGEST_NUMBER).contains(&number.len())
        && is_remark(number)
}
