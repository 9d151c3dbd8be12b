//! A block is cut wherever a statement might end: at rows, columns, gaps, punctuation and prose.

use super::item::{GAP, Item, Part};
use super::remarks::{interrupts, is_dots, is_prose, is_remark, leads_to_number, prose_of};
use super::{Context, Kind, Mark, Operator, Separator, Sign, vocabulary};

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

    pub fn is_remark(&self) -> bool {
        is_remark(self.items())
    }

    /// Whether it holds prose, and not only names such as `\ln`.
    pub fn has_words(&self) -> bool {
        self.items().any(is_prose)
    }

    fn items(&self) -> impl DoubleEndedIterator<Item = &Item> + Clone {
        self.entries.iter().map(|(Entry::Item(item) | Entry::Relation { item, .. })| item)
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

pub fn cut(items: Vec<Item>, context: Context) -> Vec<Piece> {
    let enclosed = enclosed(&items);
    let mut cutter = Cutter { context, ..Cutter::default() };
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
    context: Context,
}

impl Cutter {
    /// Whether a colon here has a value on either side, and ends no label like "for all i".
    fn is_between_values(&self, after: &[Item]) -> bool {
        let row = self.pieces.iter().rposition(|piece| piece.before.new_row).unwrap_or_default();
        let is_label = |piece: &Piece| {
            let lead = &piece.before.lead;
            !lead.is_empty()
                && (vocabulary::introduces_aside(lead) || !vocabulary::is_connective(lead))
        };
        let next = after.iter().find(|item| !matches!(item.part, Part::Space(..GAP)));
        !self.pending.new_row
            && self.pending.lead.is_empty()
            && !self.pieces[row..].iter().any(is_label)
            && self.pieces.last().is_some_and(|piece| !piece.is_remark() && !piece.has_words())
            && next.is_some_and(|next| !next.is_layout() && !is_prose(next))
    }

    /// Takes the item as part of a boundary, if it is one.
    fn absorb(&mut self, item: &Item, before: &[Item], after: &[Item]) -> bool {
        if matches!(item.kind(), Some(Kind::Separator(Separator::Colon)))
            && self.context == Context::Step
            && self.is_between_values(after)
        {
            return false;
        }
        if groups_digits(item, before.last(), after.first()) {
            return false;
        }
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
            _ if is_dots(item) && leads_to_number(before, after) => pending.gap = true,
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

/// Whether the item is the comma of `35,786`: three digits follow it, and no space.
fn groups_digits(item: &Item, before: Option<&Item>, after: Option<&Item>) -> bool {
    let whole_digits = |it: &Item| match it.kind() {
        Some(Kind::Number(digits)) => Some(digits.find('.').unwrap_or(digits.len())),
        _ => None,
    };
    let is_group = |it: &Item| whole_digits(it) == Some(3) && it.span.start == item.span.end;
    matches!(item.kind(), Some(Kind::Separator(Separator::Comma)))
        && before.and_then(whole_digits).is_some_and(|it| it <= 3)
        && after.is_some_and(is_group)
}

/// Whether `\to` stands for "implies": at the start of a row, or between two equations.
fn is_implication(before: &[Item], after: &[Item]) -> bool {
    let in_row = |item: &&Item| !matches!(item.part, Part::Break);
    let is_equal = |item: &Item| item.sign() == Some(Sign::Equal);
    let mut earlier = before.iter().rev().take_while(in_row);
    after.iter().take_while(in_row).any(is_equal)
        && (earlier.clone().all(Item::is_layout) || earlier.any(is_equal))
}
