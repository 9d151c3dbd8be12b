//! Brackets of a formula whose partner is in the prose, or in the next formula.

use std::collections::BTreeMap;

use crate::source::Item;

#[derive(Clone, Copy)]
struct Bracket {
    item: usize,
    at: usize,
    opens: bool,
}

/// Takes out of inline formulas the round brackets that pair with the prose, in each paragraph
/// whose brackets all have partners.
pub fn mend(items: &mut [Item]) {
    let mut paragraphs = vec![Vec::new()];
    for (index, item) in items.iter().enumerate() {
        let found = match item {
            Item::Prose(text) => text.match_indices(['(', ')', '\n']).collect(),
            Item::Math(math) if !math.display => unpaired(&math.latex.text),
            _ => Vec::new(),
        };
        for (at, sign) in found {
            match (sign, paragraphs.last_mut()) {
                ("(" | ")", Some(last)) => {
                    last.push(Bracket { item: index, at, opens: sign == "(" })
                }
                _ => paragraphs.push(Vec::new()),
            }
        }
    }
    let mut loose = BTreeMap::<usize, Vec<Bracket>>::new();
    for paragraph in paragraphs.into_iter().filter(|it| is_balanced(it)) {
        paragraph.into_iter().for_each(|it| loose.entry(it.item).or_default().push(it));
    }
    for (index, brackets) in loose {
        let Item::Math(math) = &mut items[index] else { continue };
        let text = &math.latex.text;
        let edit = |&Bracket { at, opens, .. }: &Bracket| {
            let beyond = if opens { &text[..at] } else { &text[at + 1..] };
            let is_at_edge = beyond.chars().all(|c| c.is_whitespace() || "().,;:".contains(c));
            // Inside, it shows that a side goes on elsewhere, so that side must stay unread.
            (
                at..at + 1,
                if is_at_edge {
                    " "
                } else if opens {
                    r"\text{(…}"
                } else {
                    r"\text{…)}"
                },
            )
        };
        math.latex = math.latex.edited(brackets.iter().map(edit));
    }
}

/// Marks each run of formulas over which a bracket stays open, and then closes.
pub fn note_shared(items: &mut [Item]) {
    /// The longest text that may stand within such a bracket, such as "and".
    const LONGEST_GAP: usize = 12;
    let (mut run, mut depth) = (Vec::new(), 0);
    for item in items {
        match item {
            Item::Math(math) => {
                let count = |signs: [char; 2], brace| {
                    let text = &math.latex.text;
                    (text.matches(signs).count() + text.matches(brace).count()) as isize
                };
                depth += count(['(', '['], r"\{") - count([')', ']'], r"\}");
                run.push(math);
                if depth > 0 {
                    continue;
                }
                let is_shared = depth == 0 && run.len() > 1;
                run.iter_mut().for_each(|math| math.shares_brackets = is_shared);
            }
            Item::Prose(text) if text.trim().len() <= LONGEST_GAP => continue,
            _ => {}
        }
        (run, depth) = (Vec::new(), 0);
    }
}

/// The round brackets without a partner. A square one may be it, in an interval.
fn unpaired(latex: &str) -> Vec<(usize, &str)> {
    let mut left: Vec<(usize, &str)> = Vec::new();
    for (at, sign) in latex.match_indices(['(', ')', '[', ']']) {
        let closes = |last: &mut (usize, &str)| "([".contains(last.1) && ")]".contains(sign);
        if left.pop_if(closes).is_none() {
            left.push((at, sign));
        }
    }
    let is_sized = |at: usize| latex[..at].ends_with(r"\left") || latex[..at].ends_with(r"\right");
    left.retain(|&(at, sign)| "()".contains(sign) && !is_sized(at));
    left
}

fn is_balanced(brackets: &[Bracket]) -> bool {
    let step = |depth: usize, it: &Bracket| depth.checked_add_signed(if it.opens { 1 } else { -1 });
    brackets.iter().try_fold(0, step) == Some(0)
}
