//! Bras and kets: a bar that is the partner of an angle bracket.

use super::Delimiter;
use super::item::{Bar, Facing, Item, Part};

/// With the two ends of each `|a\rangle` and `\langle a|` made brackets.
pub fn paired(items: &mut [Item]) {
    let is_angle = |item: &Item| {
        matches!(item.part, Part::Open(Delimiter::Angle, _) | Part::Close(Delimiter::Angle, _))
    };
    if !items.iter().any(is_angle) {
        return;
    }
    // The brackets that are open, each followed by the bars that stand directly in it.
    let mut open: Vec<usize> = Vec::new();
    for at in 0..items.len() {
        let last = open.last().map(|&last| &items[last].part);
        match (last, &items[at].part) {
            (_, Part::Bar(Bar { double: true, .. })) => {}
            (
                Some(Part::Bar(Bar { facing: Facing::Left, .. })),
                Part::Close(Delimiter::Angle, Facing::Right),
            ) => {
                join(items, open.pop(), at, Delimiter::Ket);
            }
            (
                Some(Part::Open(Delimiter::Angle, Facing::Left)),
                Part::Bar(Bar { facing: Facing::Right, .. }),
            ) => {
                join(items, open.pop(), at, Delimiter::Bra);
            }
            (
                Some(Part::Bar(Bar { facing: Facing::Left, .. })),
                Part::Bar(Bar { facing: Facing::Right, .. }),
            ) => {
                open.pop();
            }
            (_, Part::Open(..) | Part::Bar(_)) => open.push(at),
            (_, Part::Close(Delimiter::Angle, _)) => match opener(items, &open) {
                Some((depth, Delimiter::Angle)) => open.truncate(depth),
                _ => {
                    let bar = open.pop_if(|last| matches!(items[*last].part, Part::Bar(_)));
                    join(items, bar, at, Delimiter::Ket);
                }
            },
            (_, Part::Close(..)) => {
                close_bras(items, &mut open);
                open.truncate(opener(items, &open).map_or(0, |(depth, _)| depth));
            }
            _ => {}
        }
    }
    close_bras(items, &mut open);
}

/// The innermost bracket, and its place in `open`.
fn opener(items: &[Item], open: &[usize]) -> Option<(usize, Delimiter)> {
    open.iter().enumerate().rev().find_map(|(depth, &at)| match items[at].part {
        Part::Open(delimiter, _) => Some((depth, delimiter)),
        _ => None,
    })
}

/// An angle bracket that nothing closes ends at its first bar.
fn close_bras(items: &mut [Item], open: &mut Vec<usize>) {
    while let Some((depth, Delimiter::Angle)) = opener(items, open) {
        if let Some(&bar) = open.get(depth + 1) {
            join(items, Some(open[depth]), bar, Delimiter::Bra);
        }
        open.truncate(depth);
    }
}

fn join(items: &mut [Item], start: Option<usize>, end: usize, delimiter: Delimiter) {
    if let Some(start) = start {
        items[start].part = Part::Open(delimiter, Facing::Either);
        items[end].part = Part::Close(delimiter, Facing::Either);
    }
}
