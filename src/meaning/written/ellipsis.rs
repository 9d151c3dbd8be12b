//! Dots with an evident pattern. What stands on their two sides is compared, the places where it
//! differs become an index, and everything else that was written must fit the same template.

use std::ops::Range;

use super::name::{Name, Stem, label};
use super::rows::{self, Offset};
use crate::syntax::{self, Delimiter, Kind, Mark, Node, Operator, Row, Separator, Sign, Span};

/// Letters from a private area, which no author's index can be.
const RUNNING: char = '\u{E000}';
const ROW: char = '\u{E001}';
const COLUMN: char = '\u{E002}';

/// Neighbouring items that are `template` for `index` from `from` to `to`.
#[derive(Debug)]
pub struct Run {
    pub items: Range<usize>,
    pub template: Row,
    pub index: Name,
    pub from: Row,
    pub to: Row,
}

/// A matrix with dots in both directions.
#[derive(Debug)]
pub struct Table {
    pub general: Row,
    pub diagonal: Option<Row>,
    /// Rows and columns, unless no entry tells them.
    pub extent: Option<(Row, Row)>,
}

pub fn table_indices() -> (Name, Name) {
    (Name::bare(Stem::plain(ROW)), Name::bare(Stem::plain(COLUMN)))
}

pub fn is_dots(item: &[Node]) -> bool {
    matches!(
        item,
        [Node { kind: Kind::Mark(Mark::Dots | Mark::VerticalDots | Mark::DiagonalDots), .. }]
    )
}

/// The row with each `a_1 + … + a_N` and `a_1 ⋯ a_N` as a bracketed sum or product.
pub fn spell_out(row: &[Node]) -> Option<Row> {
    let mut terms: Vec<Row> = rows::terms(row).map(<[Node]>::to_vec).collect();
    if terms.first().is_some_and(|first| !rows::is_sign(&first[0])) {
        terms[0].insert(
            0,
            Node {
                kind: Kind::Operator(Operator::Plus),
                span: Span::new(row[0].span.start, row[0].span.start),
            },
        );
    }
    while let Some(dots) = terms.iter().position(|term| is_dots(&term[1..])) {
        let items: Vec<_> =
            terms.iter().enumerate().map(|(at, term)| &term[usize::from(at == dots)..]).collect();
        let run = run(&items)
            .filter(|run| rows::operator(&terms[dots][0]) == rows::operator(&run.template[0]))?;
        let span = Span::of(&terms[run.items.clone()].concat());
        let sum = vec![
            Node { kind: Kind::Operator(Operator::Plus), span },
            series(Mark::Sum, &run, span),
        ];
        terms.splice(run.items, [sum]);
    }
    terms
        .iter()
        .map(|term| spell_out_product(term))
        .collect::<Option<Vec<_>>>()
        .map(|terms| terms.concat())
}

fn spell_out_product(term: &[Node]) -> Option<Row> {
    if !term.iter().any(|node| rows::is_mark(node, Mark::Dots)) {
        return Some(term.to_vec());
    }
    let factors: Row = term
        .iter()
        .filter(|node| !matches!(rows::operator(node), Some(Operator::Dot | Operator::Times)))
        .cloned()
        .collect();
    let dots = factors.iter().position(|node| rows::is_mark(node, Mark::Dots))?;
    let (before, after) = (&factors[..dots], &factors[dots + 1..]);
    (1..=4).rev().find_map(|width| {
        let mut items: Vec<_> = before.rchunks(width).rev().collect();
        items.push(&factors[dots..=dots]);
        items.extend(after.chunks(width));
        let run = run(&items).filter(|run| {
            run.template.len() == width
                && !run.template.iter().any(|node| rows::operator(node).is_some())
        })?;
        let uses_index = |node: &Node| rows::mentions(std::slice::from_ref(node), &run.index.stem);
        (uses_index(&run.template[width - 1])
            && (width == 1
                || run.items.len() > 3
                || before.len() <= width + 1
                || !uses_index(&run.template[0])))
        .then_some(())?;
        let product = series(Mark::Product, &run, Span::of(&items[run.items.clone()].concat()));
        Some(
            [items[..run.items.start].concat(), vec![product], items[run.items.end..].concat()]
                .concat(),
        )
    })
}

fn series(mark: Mark, run: &Run, span: Span) -> Node {
    let node = |kind| Node { kind, span };
    let start =
        [run.index.stem.node(span), node(Kind::Separator(Separator::Relation(Sign::Equal)))];
    let operator = Kind::Scripted {
        base: Box::new(node(Kind::Mark(mark))),
        sub: [&start[..], &run.from].concat(),
        sup: run.to.clone(),
    };
    node(Kind::Group(vec![
        node(operator),
        node(Kind::Bracket(Delimiter::Round, run.template.clone())),
    ]))
}

/// The sum of `last` with each number from `first` up to `count` in the place of `count`.
pub fn counting_up(last: &[Node], count: &Stem, first: i64, span: Span) -> Node {
    let index = Stem::plain(RUNNING);
    let template = rows::substitute(last, count, &[index.node(span)]);
    let (from, to) = (vec![rows::number(first, span)], vec![count.node(span)]);
    series(Mark::Sum, &Run { items: 0..0, template, index: Name::bare(index), from, to }, span)
}

/// The run around the first dots among the items.
pub fn run(items: &[&[Node]]) -> Option<Run> {
    let dots = items.iter().position(|item| is_dots(item))?;
    let (mut first, mut last) = (dots.checked_sub(1)?, dots + 1);
    let mut ends = differences(items[first], items.get(last)?)?;
    let (start, end) = ends.first()?;
    let step = if length(start, end).0 > length(end, start).0
        || (same_base(start, end) && end.by < start.by)
    {
        -1
    } else {
        1
    };
    let all_alike = |ends: &[(Offset, Offset)]| {
        ends.iter().all(|(a, b)| length(a, b) == length(&ends[0].0, &ends[0].1))
    };
    // A neighbour of the same form must be the next step: `1 + 3 + … + n` is no such run.
    let moved = |old: &[(Offset, Offset)], new: &[(Offset, Offset)], by: (i64, i64)| {
        old.iter().zip(new).all(|((a, b), (c, d))| {
            same_base(a, c) && same_base(b, d) && (c.by - a.by, d.by - b.by) == by
        })
    };
    let alike = |a: usize, b: usize, count: usize| {
        differences(items.get(a)?, items.get(b)?).filter(|wider| wider.len() == count)
    };
    while let Some(wider) = first.checked_sub(1).and_then(|before| alike(before, last, ends.len()))
    {
        moved(&ends, &wider, (-step, 0)).then_some(())?;
        (first, ends) = (first - 1, wider);
    }
    while let Some(wider) =
        alike(first, last + 1, ends.len()).filter(|wider| moved(&ends, wider, (0, step)))
    {
        (last, ends) = (last + 1, wider);
    }
    all_alike(&ends).then_some(())?;
    let span = Span::of(items[first]);
    let (from, to) = if step > 0 { (&ends[0].0, &ends[0].1) } else { (&ends[0].1, &ends[0].0) };
    let template = generalise(items[first], items[last], false, &mut |a, _| {
        let here = Offset::of(a)?;
        let running = Offset { from: Some(Stem::plain(RUNNING).node(span)), by: 0 };
        if step > 0 {
            return same_base(&here, from)
                .then(|| Offset { by: here.by - from.by, ..running }.row(span));
        }
        let minus = Node { kind: Kind::Operator(Operator::Minus), span };
        from.from.is_none().then(|| {
            [Offset { by: here.by + from.by, ..here }.row(span), vec![minus], running.row(span)]
                .concat()
        })
    })?;
    Some(Run {
        items: first..last + 1,
        template,
        index: Name::bare(Stem::plain(RUNNING)),
        from: from.row(span),
        to: to.row(span),
    })
}

fn base(offset: &Offset) -> Option<String> {
    offset.from.as_ref().map(|node| label(std::slice::from_ref(node)))
}

fn same_base(a: &Offset, b: &Offset) -> bool {
    base(a) == base(b)
}

/// `b - a`, led by whether only `a` has a letter.
fn length(a: &Offset, b: &Offset) -> (bool, Option<String>, Option<String>, i64) {
    (a.from.is_some() && b.from.is_none(), base(a), base(b), b.by - a.by)
}

/// The pairs of indices at which two items differ, if they differ in nothing else.
fn differences(a: &[Node], b: &[Node]) -> Option<Vec<(Offset, Offset)>> {
    let mut pairs = Vec::new();
    generalise(a, b, false, &mut |a, b| {
        pairs.push((Offset::of(a)?, Offset::of(b)?));
        Some(Row::new())
    })?;
    Some(pairs)
}

type Hole<'h> = &'h mut dyn FnMut(&[Node], &[Node]) -> Option<Row>;

/// What two rows share, with what `hole` makes of each pair of indices that differ.
fn generalise(a: &[Node], b: &[Node], in_script: bool, hole: Hole) -> Option<Row> {
    if syntax::print(a) == syntax::print(b) {
        return Some(a.to_vec());
    }
    if in_script {
        return generalise_script(a, b, hole);
    }
    (a.len() == b.len())
        .then(|| a.iter().zip(b).map(|(a, b)| generalise_node(a, b, hole)).collect())?
}

fn generalise_script(a: &[Node], b: &[Node], hole: Hole) -> Option<Row> {
    let (left, right) = (rows::index_parts(a), rows::index_parts(b));
    if left.len() > 1 && left.len() == right.len() {
        let parts: Option<Vec<_>> =
            left.iter().zip(&right).map(|(a, b)| generalise(a, b, true, hole)).collect();
        let comma = Node { kind: Kind::Separator(Separator::Comma), span: Span::of(a) };
        return Some(if rows::has_separator(a) {
            parts?.join(&comma)
        } else {
            parts?.into_iter().map(|part| rows::as_one_node(part, comma.span)).collect()
        });
    }
    match (a, b) {
        ([x @ Node { kind: Kind::Bracket(..), .. }], [y])
            if matches!(y.kind, Kind::Bracket(..)) =>
        {
            let inside = generalise(x.rows()[0], y.rows()[0], true, hole)?;
            Some(vec![rows::with_inner_rows(x, vec![inside])])
        }
        _ if Offset::of(a).is_some() && Offset::of(b).is_some() => hole(a, b),
        _ => generalise(a, b, false, hole),
    }
}

fn generalise_node(a: &Node, b: &Node, hole: Hole) -> Option<Node> {
    let (one, other) = (std::slice::from_ref(a), std::slice::from_ref(b));
    if syntax::print(one) == syntax::print(other) {
        return Some(a.clone());
    }
    let is_number = |node: &Node| matches!(node.kind, Kind::Number(_));
    // The `1` of `1 + r + … + r^N` is no number that counts up to `r^N`.
    let counts = |node: &Node| {
        rows::unscripted(node).2.is_empty() && Offset::of(std::slice::from_ref(node)).is_some()
    };
    if (is_number(a) || is_number(b)) && counts(a) && counts(b) {
        return Some(rows::as_one_node(hole(one, other)?, a.span));
    }
    match (&a.kind, &b.kind) {
        (
            Kind::Scripted { base, sub, sup },
            Kind::Scripted { base: b_base, sub: b_sub, sup: b_sup },
        ) => {
            let first_power = [rows::number(1, a.span)];
            let sup = if sup.is_empty() && !b_sup.is_empty() { &first_power[..] } else { sup };
            let kind = Kind::Scripted {
                base: Box::new(generalise_node(base, b_base, hole)?),
                sub: generalise(sub, b_sub, true, hole)?,
                sup: generalise(sup, b_sup, true, hole)?,
            };
            Some(Node { kind, span: a.span })
        }
        (_, Kind::Scripted { sub, .. }) if sub.is_empty() => {
            let kind =
                Kind::Scripted { base: Box::new(a.clone()), sub: Row::new(), sup: Row::new() };
            generalise_node(&Node { kind, span: a.span }, b, hole)
        }
        _ => {
            let (left, right) = (a.rows(), b.rows());
            let emptied = |node: &Node| syntax::print(&[rows::with_inner_rows(node, Vec::new())]);
            (!left.is_empty() && left.len() == right.len() && emptied(a) == emptied(b))
                .then_some(())?;
            let inner = left.into_iter().zip(right).map(|(a, b)| {
                if rows::whole_number(a).is_some() {
                    generalise(a, b, true, hole)
                } else {
                    generalise(a, b, false, hole)
                }
            });
            Some(rows::with_inner_rows(a, inner.collect::<Option<_>>()?))
        }
    }
}

/// A matrix whose last row and column follow the dots.
pub fn table(cells: &[Vec<Row>]) -> Option<Table> {
    let (top, bottom) = (cells.first()?, cells.last()?);
    let width = top.len();
    (cells.len() > 2 && width > 2 && bottom.len() == width && is_dots(&top[width - 2]))
        .then_some(())?;
    cells[cells.len() - 2].iter().all(|cell| cell.is_empty() || is_dots(cell)).then_some(())?;
    let letter = |symbol| Some(vec![Stem::plain(symbol).node(Span::of(&top[0]))]);
    let (mut height, mut breadth): (Option<Row>, Option<Row>) = (None, None);
    let general = generalise(&top[width - 1], &bottom[0], false, &mut |a, b| match (
        rows::whole_number(a),
        rows::whole_number(b),
    ) {
        (Some(1), _) => letter(ROW).inspect(|_| height = Some(b.to_vec())),
        (_, Some(1)) => letter(COLUMN).inspect(|_| breadth = Some(a.to_vec())),
        _ => None,
    })?;
    let mut corner = None;
    let diagonal = generalise(&top[0], &bottom[width - 1], false, &mut |a, b| {
        corner = Some(b.to_vec());
        letter(ROW).filter(|_| rows::whole_number(a) == Some(1))
    });
    let height = height.or(breadth.clone()).or(corner);
    let extent = height.clone().zip(breadth.or(height));
    let fits = |table: &Table| fits_all(table, cells);
    let plain = Table { general, diagonal: None, extent };
    if fits(&plain) {
        return plain.extent.is_some().then_some(plain);
    }
    Some(Table { diagonal: Some(diagonal?), ..plain }).filter(fits)
}

fn fits_all(table: &Table, cells: &[Vec<Row>]) -> bool {
    let span = Span::default();
    let last = vec![Stem::plain(RUNNING).node(span)];
    let (height, width) =
        table.extent.as_ref().map_or((&last, &last), |(height, width)| (height, width));
    let position = |at: usize, count: usize, end: &Row| {
        if at + 1 == count { end.clone() } else { vec![rows::number(at as i64 + 1, span)] }
    };
    let mut written = cells.iter().enumerate().filter(|(at, _)| at + 2 != cells.len());
    written.all(|(i, row)| {
        let mut written = row.iter().enumerate().filter(|(at, _)| at + 2 != row.len());
        row.len() == cells[0].len()
            && written.all(|(j, cell)| {
                let (i, j) = (position(i, cells.len(), height), position(j, row.len(), width));
                let template = table
                    .diagonal
                    .as_ref()
                    .filter(|_| label(&i) == label(&j))
                    .unwrap_or(&table.general);
                let expected = rows::substitute(
                    &rows::substitute(template, &Stem::plain(ROW), &i),
                    &Stem::plain(COLUMN),
                    &j,
                );
                let bare = |row: &[Node]| syntax::print(row).replace([' ', '{', '}'], "");
                bare(&expected) == bare(cell)
            })
    })
}
