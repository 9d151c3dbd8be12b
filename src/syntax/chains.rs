//! Pieces are gathered into chains: each continues one, starts one, or is a remark.

use super::item::{Item, Part};
use super::pieces::{self, Entry, Piece};
use super::reader::{Read, Tag};
use super::{
    Block, Chain, Context, Kind, Node, Operator, Separator, Sign, Span, WrittenRelation,
    WrittenSide, rows, vocabulary,
};

pub fn block(read: Read, context: Context) -> Block {
    let Read { items, tags, braces } = read;
    let breaks = items.iter().filter(|item| matches!(item.part, Part::Break));
    let tags = Tags { tags, breaks: breaks.map(|item| item.span.start).collect() };
    let mut gatherer = Gatherer { context, ..Gatherer::default() };
    let mut pieces = pieces::cut(items, context).into_iter();
    while let Some(piece) = pieces.next() {
        gatherer.place(piece, pieces.as_slice());
    }
    let chains = gatherer
        .drafts
        .into_iter()
        .enumerate()
        .map(|(at, draft)| draft.finish(&tags, at == 0))
        .collect();
    let side = |row: super::Row| WrittenSide::new(Span::of(&row), Ok(row));
    let braces = braces.into_iter().map(|(body, label)| [body, label].map(side)).collect();
    Block { chains, tag: tags.first(|_| true), braces }
}

struct Tags {
    tags: Vec<Tag>,
    /// Where the rows end.
    breaks: Vec<usize>,
}

impl Tags {
    fn first(&self, test: impl Fn(&Tag) -> bool) -> Option<String> {
        let tags = self.tags.iter().filter(|tag| test(tag));
        tags.min_by_key(|tag| !tag.shown).map(|tag| tag.name.clone())
    }

    fn of_row_at(&self, offset: usize) -> Option<String> {
        let row = |offset| self.breaks.partition_point(|&end| end < offset);
        self.first(|tag| row(tag.at) == row(offset))
    }
}

/// A chain whose sides are still items.
struct Draft {
    /// Each side that is complete, with the relation after it.
    done: Vec<(Vec<Item>, Sign, Span)>,
    side: Vec<Item>,
    /// Its last relation stands beside a `&`.
    aligned: bool,
    /// No other chain stands before it in its row.
    leads_row: bool,
    implied: bool,
    lead: String,
}

impl Draft {
    fn is_unfinished(&self) -> bool {
        self.side.last().is_none_or(Item::is_unfinished)
    }

    /// Whether all it has so far is the name of a row, as in `\text{prior} \quad p(w) = …`.
    fn is_label(&self) -> bool {
        let is_word = |item: &Item| matches!(item.kind(), Some(Kind::Word(_) | Kind::Text(_)));
        self.done.is_empty() && self.side.iter().all(is_word)
    }

    fn finish(mut self, tags: &Tags, is_first: bool) -> Chain {
        // A chain that breaks off after a relation goes on in another block.
        if self.side.is_empty()
            && let Some((side, ..)) = self.done.pop()
        {
            self.side = side;
        }
        let (mut sides, mut relations) = (Vec::new(), Vec::new());
        for (side, sign, span) in self.done {
            sides.push(written(side, span.start));
            relations.push(WrittenRelation { sign, span, tag: None });
        }
        sides.push(written(self.side, 0));
        for (relation, right) in relations.iter_mut().zip(&sides[1..]) {
            relation.tag = tags.of_row_at(right.span.end);
        }
        let is_range = !self.leads_row && states_range(&sides, &relations);
        let is_aside =
            !is_first && !self.implied && (is_range || vocabulary::introduces_aside(&self.lead));
        Chain { sides, relations, implied: self.implied, lead: self.lead, is_aside }
    }
}

/// Whether the chain says what a letter runs over: `i = 1, …, n`, `1 \le i \le n`, `i \ne j`, `x > 0`.
fn states_range(sides: &[WrittenSide], relations: &[WrittenRelation]) -> bool {
    let rows: Vec<_> = sides.iter().map(|side| &side.nodes[..]).collect();
    let are_letters = |row: &[Node]| {
        row.iter()
            .all(|node| matches!(node.kind, Kind::Letter(_) | Kind::Separator(Separator::Comma)))
            && row.iter().skip(1).step_by(2).all(|node| matches!(node.kind, Kind::Separator(_)))
    };
    let is_number = |row: &[Node]| matches!(row, [Node { kind: Kind::Number(_), .. }]);
    let is_list = |row: &[Node]| {
        row.iter().any(|node| matches!(node.kind, Kind::Separator(Separator::Comma)))
    };
    let is_order = Sign::is_order;
    match (&rows[..], relations.first().map(|relation| relation.sign)) {
        (&[names, _], Some(Sign::In | Sign::NotEqual)) => are_letters(names),
        (&[names, values], Some(Sign::Equal)) => are_letters(names) && is_list(values),
        (&[names, bound], Some(sign)) => is_order(sign) && are_letters(names) && is_number(bound),
        (&[bound, names, _], Some(sign)) => {
            is_order(sign) && is_number(bound) && are_letters(names)
        }
        _ => false,
    }
}

fn written(items: Vec<Item>, otherwise_at: usize) -> WrittenSide {
    let spans = items.iter().filter(|item| !item.is_layout()).map(|item| item.span);
    let span = spans.reduce(Span::join).unwrap_or(Span::new(otherwise_at, otherwise_at));
    WrittenSide::new(span, rows::side(items))
}

#[derive(Default)]
struct Gatherer {
    drafts: Vec<Draft>,
    /// The chain that the last piece went to.
    current: usize,
    /// The chain that the next row would continue: not an aside such as "since x = y".
    main: usize,
    /// For each column, the chain that last had a relation there.
    columns: Vec<Option<usize>>,
    /// Some piece of this row has been placed.
    row_begun: bool,
    context: Context,
}

enum Placement {
    Continues(usize),
    Starts,
    Remark,
}

impl Gatherer {
    fn place(&mut self, piece: Piece, later: &[Piece]) {
        if piece.before.new_row {
            (self.current, self.row_begun) = (self.main, false);
        }
        match self.placement(&piece, later) {
            Placement::Remark => return,
            Placement::Starts => self.start(&piece),
            Placement::Continues(chain) => {
                self.current = chain;
                let side = &mut self.drafts[chain].side;
                if !piece.opens_with_relation() {
                    side.extend(piece.before.comma);
                    let span = side.last().map(|item| item.span).unwrap_or_default();
                    side.extend(piece.before.new_row.then_some(Item { part: Part::Break, span }));
                }
            }
        }
        self.row_begun = true;
        piece.entries.into_iter().for_each(|entry| self.add(entry));
    }

    fn start(&mut self, piece: &Piece) {
        let main_is_open = self.drafts.get(self.main).is_none_or(|main| main.done.is_empty());
        let leads_row = !self.row_begun || main_is_open;
        self.current = self.drafts.len();
        if leads_row || piece.before.implied {
            self.main = self.current;
        }
        self.drafts.push(Draft {
            done: Vec::new(),
            side: Vec::new(),
            aligned: false,
            leads_row,
            implied: piece.before.implied,
            lead: piece.before.lead.clone(),
        });
    }

    fn add(&mut self, entry: Entry) {
        let draft = &mut self.drafts[self.current];
        match entry {
            Entry::Item(item) => draft.side.push(item),
            Entry::Relation { item, column, aligned } => {
                let Some(sign) = item.sign() else { return };
                draft.aligned = aligned;
                match draft.done.last_mut() {
                    // The relation that ended a row is repeated at the start of the next.
                    Some(last) if draft.side.is_empty() && last.1 == sign => last.2 = item.span,
                    _ => draft.done.push((std::mem::take(&mut draft.side), sign, item.span)),
                }
                if aligned {
                    self.columns.resize(self.columns.len().max(column + 1), None);
                    self.columns[column] = Some(self.current);
                }
            }
        }
    }

    fn placement(&self, piece: &Piece, later: &[Piece]) -> Placement {
        let before = &piece.before;
        let next = later.first().filter(|next| !next.before.new_row);
        let is_statement = piece.has_relation() || next.is_some_and(Piece::opens_with_relation);
        let Some(draft) = self.drafts.get(self.current) else {
            let is_label = next.is_some() && !is_statement && piece.is_remark();
            return if is_label { Placement::Remark } else { Placement::Starts };
        };
        let continues = Placement::Continues(self.current);
        if piece.opens_with_relation() {
            return Placement::Continues(self.chain_above(piece));
        }
        if before.implied || before.stop || !before.lead.is_empty() {
            let wraps = before.new_row && !is_statement && piece.opening_operator().is_some();
            return if wraps && !before.implied { continues } else { Placement::Starts };
        }
        if draft.is_unfinished() && before.comma.is_none() {
            return continues;
        }
        let in_list = before.comma.is_some() && !before.gap && !before.new_row && before.tabs == 0;
        let is_followed = next.is_some_and(|next| next.opening_operator().is_some());
        if !in_list && !is_statement && !is_followed && piece.is_remark() {
            return Placement::Remark;
        }
        let goes_on = if before.comma.is_some() {
            extends_list(draft, piece, later)
        } else if let Some(operator) = piece.opening_operator() {
            let is_indented = before.new_row && draft.aligned && piece.column > 0;
            operator != Operator::Minus || !is_statement || draft.done.is_empty() || is_indented
        } else if before.new_row {
            !is_statement && !draft.done.is_empty() && (piece.column > 0 || before.gap)
        } else if draft.done.is_empty() {
            !(is_statement && draft.is_label())
        } else if before.tabs > 1 && !is_statement {
            // A column of its own is no factor, but in a step only words make it a remark.
            let is_remark = self.context == Context::Document || piece.has_words();
            return if is_remark { Placement::Remark } else { Placement::Starts };
        } else {
            !is_statement
        };
        if goes_on { continues } else { Placement::Starts }
    }

    /// The chain that a piece which opens with a relation belongs to.
    fn chain_above(&self, piece: &Piece) -> usize {
        let above = self.columns.get(piece.column).copied().flatten();
        let beside = above.filter(|&chain| !self.drafts[chain].leads_row);
        match beside {
            Some(chain) if piece.column > 1 || (!self.row_begun && chain > self.main) => chain,
            _ if piece.before.lead.is_empty() => self.current,
            _ => self.main,
        }
    }
}

/// Whether a comma is within a side, as in `x, y \in S` and `i = 1, \dots, N`.
fn extends_list(draft: &Draft, piece: &Piece, later: &[Piece]) -> bool {
    if piece.before.new_row {
        return false;
    }
    if draft.done.is_empty() {
        return true;
    }
    let is_listed = |piece: &&Piece| piece.before.comma.is_some() && !piece.before.gap;
    let next_sign = later.iter().take_while(is_listed).find_map(Piece::first_sign);
    let is_counting = matches!(draft.side.first().and_then(Item::kind), Some(Kind::Number(_)));
    let starts_names = next_sign == Some(Sign::In) && !is_counting;
    !piece.has_relation() && !starts_names && (is_counting || !piece.before.gap)
}
