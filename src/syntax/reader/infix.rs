//! `\over` and its kin, which take all that stands before and after them in their group.

use crate::syntax::item::{Bar, Facing, Infix, Item, Part};
use crate::syntax::{Delimiter, Kind, Span, rows};

pub fn applied(items: Vec<Item>) -> Vec<Item> {
    if !items.iter().any(|item| matches!(item.part, Part::Infix(_))) {
        return items;
    }
    // A cell is a group, and so is what stands between `\left` and `\right`.
    let (mut done, mut outer, mut start) = (Vec::new(), Vec::new(), 0);
    let goes_on = continuations(&items);
    for (item, goes_on) in items.into_iter().zip(goes_on) {
        match item.part {
            Part::Open(_, Facing::Left)
            | Part::Close(_, Facing::Left)
            | Part::Bar(Bar { facing: Facing::Left, .. }) => {
                outer.push(std::mem::replace(&mut start, done.len() + 1));
            }
            Part::Open(_, Facing::Right)
            | Part::Close(_, Facing::Right)
            | Part::Bar(Bar { facing: Facing::Right, .. })
                if let Some(before) = outer.pop() =>
            {
                apply(&mut done, std::mem::replace(&mut start, before));
            }
            Part::Tab | Part::Break if !goes_on => {
                apply(&mut done, start);
                start = done.len() + 1;
            }
            _ => {}
        }
        done.push(item);
    }
    std::iter::once(start).chain(outer.into_iter().rev()).for_each(|start| apply(&mut done, start));
    done
}

/// For each item, whether it is in the `\\ &` before a sign that carries a long row on.
fn continuations(items: &[Item]) -> Vec<bool> {
    let mut marks = Vec::new();
    for run in items.chunk_by(|a, _| a.is_layout() || matches!(a.part, Part::Tab | Part::Break)) {
        let has = |is_it: fn(&Part) -> bool| run.iter().any(|item| is_it(&item.part));
        let is_signed = run.last().is_some_and(Item::is_operator);
        let goes_on =
            is_signed && has(|it| matches!(it, Part::Break)) && has(|it| matches!(it, Part::Tab));
        marks.extend(run.iter().map(|_| goes_on));
    }
    marks
}

/// Makes one item of the group that reaches from `start` to the end, if it has an infix.
fn apply(items: &mut Vec<Item>, start: usize) {
    let found = items.iter().enumerate().skip(start).find_map(|(at, item)| match item.part {
        Part::Infix(infix) => Some((at, infix)),
        _ => None,
    });
    let Some((at, infix)) = found else { return };
    let span = items[start..].iter().map(|item| item.span).reduce(Span::join).unwrap_or_default();
    let below = items.split_off(at + 1);
    items.pop();
    let above = items.split_off(start);
    let is_round = matches!(items.last().map(|it| &it.part), Some(Part::Open(Delimiter::Round, _)));
    let pair =
        |build: fn(_, _) -> Kind, above, below| Ok(build(rows::row(above)?, rows::row(below)?));
    let kind: super::Parsed<Kind> = match infix {
        Infix::Fraction => pair(Kind::Fraction, above, below),
        Infix::Binomial => pair(Kind::Binomial, above, below),
        Infix::Stack(r"\atop") if is_round => pair(Kind::Binomial, above, below),
        Infix::Stack(name) => Ok(Kind::Abridged(
            name.into(),
            [above, below].iter().flat_map(|it| rows::cells(it)).collect(),
        )),
    };
    items.push(Item { part: kind.map_or_else(Part::from, Part::Node), span });
}
