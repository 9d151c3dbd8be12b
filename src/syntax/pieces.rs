//! A block is cut wherever a statement might end: at rows, columns, gaps, punctuation and prose.

use super::item::{GAP, Item, Part, last_visible};
use super::{Delimiter, Kind, Mark, Operator, Separator, Sign, vocabulary};

/// What stands between a piece and the one before.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    pub new_row: bool,
    pub tabs: usize,
    pub gap: bool,
    pub comma: Option<Item>,
    /// A full stop, colon or semicolon.
    pub stop: bool,
    pub implied: bool,
    pub lead: String,
}

#[derive(Debug, Default)]
pub struct Piece {
    pub before: Boundary,
    /// How many `&` precede it in its row.
    pub column: usize,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub enum Entry {
    Item(Item),
    /// A relation outside all brackets; it is aligned if it stands beside a `&`.
    Relation {
        item: Item,
        column: usize,
        aligned: bool,
    },
}

impl Piece {
    pub fn has_relation(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::Relation { .. }))
    }

    pub fn opens_with_relation(&self) -> bool {
        matches!(self.entries.first(), Some(Entry::Relation { .. }))
    }

    pub fn first_sign(&self) -> Option<Sign> {
        self.entries.iter().find_map(|entry| match entry {
            Entry::Relation { item, .. } => item.sign(),
            Entry::Item(_) => None,
        })
    }

    pub fn opening_operator(&self) -> Option<Operator> {
        match self.items().next()?.kind()? {
            Kind::Operator(operator) => Some(*operator),
            Kind::Mark(Mark::Star) => Some(Operator::Times),
            _ => None,
        }
    }

    fn items(&self) -> impl DoubleEndedIterator<Item = &Item> + Clone {
        self.entries.iter().map(|(Entry::Item(item) | Entry::Relation { item, .. })| item)
    }

    /// Whether it only comments on its row: `(3)`, `(\because x > 0)`, a word, or dots.
    pub fn is_remark(&self) -> bool {
        let items: Vec<&Item> = self.items().filter(|item| !item.is_layout()).collect();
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
    let is_prose =
        |item: &&Item| matches!(item.kind(), Some(Kind::Word(word)) if !vocabulary::is_name(word));
    let is_plain = |item: &&Item| !item.is_operator() && depth_change(item) == 0;
    items.iter().all(is_word) || (items.iter().any(is_prose) && items.iter().all(is_plain))
}

fn is_dots(item: &Item) -> bool {
    matches!(item.kind(), Some(Kind::Mark(Mark::Dots | Mark::VerticalDots)))
}

fn depth_change(item: &Item) -> isize {
    match item.part {
        Part::Open(..) => 1,
        Part::Close(..) => -1,
        _ => 0,
    }
}

fn is_one_bracket(items: &[&Item]) -> bool {
    let mut depth = 0;
    let closed = items.iter().position(|item| {
        depth += depth_change(item);
        depth == 0
    });
    closed == Some(items.len() - 1)
}

/// Whether prose or a relation stands among the items, outside further brackets.
fn states_something(items: &[&Item]) -> bool {
    let mut depth = 0;
    items.iter().any(|item| {
        depth += depth_change(item);
        depth == 0 && (item.sign().is_some() || prose_of(item).is_some())
    })
}

fn prose_of(item: &Item) -> Option<&str> {
    match item.kind()? {
        Kind::Text(words) => Some(words),
        Kind::Word(word) if vocabulary::is_connective(word) => Some(word),
        _ => None,
    }
}

/// For each item, whether a matched pair of brackets encloses it. A relation that starts a row or
/// a column is enclosed by nothing, so that a stray bracket stays in its own row.
fn enclosed(items: &[Item]) -> Vec<bool> {
    let mut changes = vec![0_isize; items.len()];
    let mut open = Vec::new();
    let mut starts_cell = false;
    for (at, item) in items.iter().enumerate() {
        let before_tab = matches!(items.get(at + 1), Some(Item { part: Part::Tab, .. }));
        match item.part {
            Part::Open(..) => open.push(at),
            Part::Close(..) => open.pop().into_iter().for_each(|opener| {
                changes[opener] += 1;
                changes[at] -= 1;
            }),
            _ if item.sign().is_some() && (starts_cell || before_tab) => open.clear(),
            _ => {}
        }
        starts_cell =
            matches!(item.part, Part::Tab | Part::Break) || (starts_cell && item.is_layout());
    }
    let depths = changes.iter().scan(0, |depth, change| {
        *depth += change;
        Some(*depth > 0)
    });
    depths.collect()
}

pub fn cut(items: Vec<Item>) -> Vec<Piece> {
    let enclosed = enclosed(&items);
    let mut cutter = Cutter::default();
    cutter.pending.new_row = true;
    for (at, item) in items.iter().enumerate() {
        match item.part {
            Part::Break => cutter.column = 0,
            Part::Tab => cutter.column += 1,
            _ => {}
        }
        if enclosed[at] || !cutter.absorb(item, &items[..at], &items[at + 1..]) {
            cutter.add(item.clone(), enclosed[at], items.get(at + 1));
        }
    }
    cutter.pieces
}

#[derive(Default)]
struct Cutter {
    pieces: Vec<Piece>,
    pending: Boundary,
    column: usize,
}

impl Cutter {
    /// Takes the item as part of a boundary, if it is one.
    fn absorb(&mut self, item: &Item, before: &[Item], after: &[Item]) -> bool {
        let pending = &mut self.pending;
        match &item.part {
            Part::Break => {
                (pending.new_row, pending.tabs, pending.gap) = (true, 0, false);
                if !vocabulary::is_connective(&pending.lead) {
                    pending.lead.clear();
                }
            }
            Part::Tab => pending.tabs += 1,
            Part::Space(width) => pending.gap |= *width >= GAP,
            Part::Implies => pending.implied = true,
            Part::Node(Kind::Separator(Separator::Comma)) => pending.comma = Some(item.clone()),
            Part::Node(Kind::Separator(Separator::Semicolon | Separator::Colon)) => {
                pending.stop = true
            }
            Part::Stop
                if after
                    .first()
                    .is_none_or(|next| next.is_layout() || prose_of(next).is_some()) =>
            {
                pending.stop = true;
            }
            _ if item.sign() == Some(Sign::To) && is_implication(before, after) => {
                pending.implied = true
            }
            _ => match prose_of(item).filter(|words| interrupts(words, pending, before, after)) {
                Some(words) => pending.lead = words.trim_end_matches([',', ':']).to_owned(),
                None => return false,
            },
        }
        true
    }

    fn add(&mut self, item: Item, enclosed: bool, next: Option<&Item>) {
        let before = std::mem::take(&mut self.pending);
        let is_relation = !enclosed && item.sign().is_some();
        let aligned = before.tabs > 0 || matches!(next, Some(Item { part: Part::Tab, .. }));
        let last = self.pieces.last().and_then(|piece| piece.entries.last());
        let is_firm =
            before.implied || before.stop || before.comma.is_some() || !before.lead.is_empty();
        let is_cut = match last {
            None => true,
            Some(_) if is_firm => true,
            Some(Entry::Relation { .. }) if !is_relation => false,
            Some(_) if is_relation => before.new_row || before.tabs > 1,
            Some(_) => before.new_row || before.tabs > 0 || before.gap,
        };
        let column = self.column;
        if is_cut {
            self.pieces.push(Piece { before, column, entries: Vec::new() });
        }
        let entry =
            if is_relation { Entry::Relation { item, column, aligned } } else { Entry::Item(item) };
        if let Some(piece) = self.pieces.last_mut() {
            piece.entries.push(entry);
        }
    }
}

/// Whether `\to` stands for "implies": at the start of a row, or between two equations.
fn is_implication(before: &[Item], after: &[Item]) -> bool {
    let in_row = |item: &&Item| !matches!(item.part, Part::Break);
    let is_equal = |item: &Item| item.sign() == Some(Sign::Equal);
    let mut earlier = before.iter().rev().take_while(in_row);
    after.iter().take_while(in_row).any(is_equal)
        && (earlier.clone().all(Item::is_layout) || earlier.any(is_equal))
}

/// Whether prose stands between statements, and not for a value as in `a + \text{higher terms}`.
fn interrupts(words: &str, pending: &Boundary, before: &[Item], after: &[Item]) -> bool {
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
    let piece =
        Piece { entries: after.iter().cloned().map(Entry::Item).collect(), ..Piece::default() };
    let is_reason = after.first().and_then(prose_of).is_some_and(vocabulary::introduces_aside);
    let is_complete = !last_visible(before)?.is_unfinished()
        && before.iter().map(depth_change).sum::<isize>() == 0;
    (is_complete && (is_reason || piece.is_remark())).then_some(gap)
}
