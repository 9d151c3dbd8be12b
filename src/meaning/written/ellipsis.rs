//! Dots with an evident pattern. What stands on their two sides is compared, the places where it
//! differs become an index, and everything else that was written must fit the same template.

use std::ops::Range;

use super::name::{Name, Stem, label};
use super::rows::{self, Offset};
use crate::syntax::{self, Delimiter, Kind, Mark, Node, Operator, Row, Separator, Sign, Span};

/// The first of some letters from a private area, which no author's index can be.
const RUNNING: char = '\u{E003}';

/// Neighbouring items that are `template` for `index` from `from` to `to`.
#[derive(Debug)]
pub struct Run {
    pub items: Range<usize>,
    pub template: Row,
    pub index: Name,
    pub from: Row,
    pub to: Row,
}

pub fn is_dots(item: &[Node]) -> bool {
    matches!(
        item,
        [Node { kind: Kind::Mark(Mark::Dots | Mark::VerticalDots | Mark::DiagonalDots), .. }]
    )
}

/// An index that none of the items has yet, as they may if dots stand within dots.
pub fn fresh_index(items: &[&[Node]]) -> Stem {
    let mut letters = (RUNNING..).map(Stem::plain);
    letters
        .find(|letter| !items.iter().any(|item| rows::mentions(item, letter)))
        .unwrap_or(Stem::plain(RUNNING))
}

/// Finds the run among some items.
type Finder<'f> = &'f mut dyn FnMut(&[&[Node]]) -> Option<Run>;

/// The row with each `a_1 + … + a_N` and `a_1 ⋯ a_N` as a bracketed sum or product.
pub fn spell_out(row: &[Node], find: Finder) -> Option<Row> {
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
        let run = find(&items)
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
        .map(|term| spell_out_product(term, find))
        .collect::<Option<Vec<_>>>()
        .map(|terms| terms.concat())
}

fn spell_out_product(term: &[Node], find: Finder) -> Option<Row> {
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
    // Single factors come first where a third confirms their step: `n (n-1) ⋯ 2 · 1` has no pairs.
    [(1, 4), (4, 3), (3, 3), (2, 3), (1, 3)].into_iter().find_map(|(width, fewest)| {
        let mut items: Vec<_> = before.rchunks(width).rev().collect();
        items.push(&factors[dots..=dots]);
        items.extend(after.chunks(width));
        let run = if width == 1 { find(&items) } else { run(&items) }.filter(|run| {
            run.items.len() >= fewest
                && run.template.len() == width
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

/// The run around the first dots among the items.
pub fn run(items: &[&[Node]]) -> Option<Run> {
    let dots = items.iter().position(|item| is_dots(item))?;
    let ends = differences(items[dots.checked_sub(1)?], items.get(dots + 1)?)?;
    let (start, end) = ends.first()?;
    let falls = (start.from.is_some() && end.from.is_none())
        || (same_base(start, end) && end.by < start.by);
    let run_by = |step| {
        let steps = steps_of(&ends, step)?;
        let (range, ends) = widened(items, dots, ends.clone(), &steps)?;
        templated(items, range, &ends, &steps)
    };
    // Between two letters, only a neighbour shows that the indices fall: `F_j F_{j-1} ⋯ F_i`.
    let may_fall = start.from.is_some() && end.from.is_some() && !same_base(start, end);
    run_by(if falls { -1 } else { 1 })
        .or_else(|| run_by(-1).filter(|run| may_fall && run.items.len() > 3))
}

/// An index in the first and in the last item of a run.
type Ends = (Offset, Offset);

/// Each index's step, given the first's. All must go the same distance, up or down.
fn steps_of(ends: &[Ends], first: i64) -> Option<Vec<i64>> {
    let distance = |a: &Offset, b: &Offset| (base(a), base(b), b.by - a.by);
    let expected = distance(&ends[0].0, &ends[0].1);
    let step = |(a, b): &Ends| {
        (distance(a, b) == expected)
            .then_some(first)
            .or((distance(b, a) == expected).then_some(-first))
    };
    ends.iter().map(step).collect()
}

/// Takes in the neighbours that carry the steps on. One of the same form before the dots must:
/// `1 + 3 + … + n` is no such run.
fn widened(
    items: &[&[Node]],
    dots: usize,
    mut ends: Vec<Ends>,
    steps: &[i64],
) -> Option<(Range<usize>, Vec<Ends>)> {
    let (mut first, mut last) = (dots - 1, dots + 1);
    let moved = |old: &[Ends], new: &[Ends], by: (i64, i64)| {
        old.iter().zip(new).zip(steps).all(|(((a, b), (c, d)), step)| {
            same_base(a, c)
                && same_base(b, d)
                && (c.by - a.by, d.by - b.by) == (by.0 * step, by.1 * step)
        })
    };
    let alike = |a: usize, b: usize| {
        differences(items.get(a)?, items.get(b)?).filter(|wider| wider.len() == steps.len())
    };
    while let Some(wider) = first.checked_sub(1).and_then(|before| alike(before, last)) {
        moved(&ends, &wider, (-1, 0)).then_some(())?;
        (first, ends) = (first - 1, wider);
    }
    while let Some(wider) = alike(first, last + 1).filter(|wider| moved(&ends, wider, (0, 1))) {
        (last, ends) = (last + 1, wider);
    }
    Some((first..last + 1, ends))
}

/// The run's own index always rises, so one that falls is written as a difference.
fn templated(items: &[&[Node]], range: Range<usize>, ends: &[Ends], steps: &[i64]) -> Option<Run> {
    let (span, index) = (Span::of(items[range.start]), fresh_index(items));
    let (from, to) = match steps.iter().position(|&step| step > 0) {
        Some(rising) => (&ends[rising].0, &ends[rising].1),
        None => (&ends[0].1, &ends[0].0),
    };
    let sign = |operator| Node { kind: Kind::Operator(operator), span };
    let mut places = ends.iter().zip(steps);
    let template = generalise(items[range.start], items[range.end - 1], false, &mut |_, _| {
        let ((start, _), &step) = places.next()?;
        if step > 0 {
            return Some(Offset { from: Some(index.node(span)), by: start.by - from.by }.row(span));
        }
        let mut row = Offset { by: start.by + from.by, ..start.clone() }.row(span);
        row.extend(from.from.iter().flat_map(|letter| [sign(Operator::Plus), letter.clone()]));
        row.extend([sign(Operator::Minus), index.node(span)]);
        Some(row)
    })?;
    Some(Run {
        items: range,
        template,
        index: Name::bare(index),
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
pub fn generalise(a: &[Node], b: &[Node], in_script: bool, hole: Hole) -> Option<Row> {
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
        !matches!(node.kind, Kind::Scripted { .. })
            && Offset::of(std::slice::from_ref(node)).is_some()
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
            let is_power = !sup.is_empty() || !b_sup.is_empty();
            let [sup, b_sup] = [sup, b_sup]
                .map(|sup| if is_power && sup.is_empty() { &first_power[..] } else { sup });
            let kind = Kind::Scripted {
                base: Box::new(generalise_node(base, b_base, hole)?),
                sub: generalise(sub, b_sub, true, hole)?,
                sup: generalise(sup, b_sup, true, hole)?,
            };
            Some(Node { kind, span: a.span })
        }
        (_, Kind::Scripted { sub, .. }) if sub.is_empty() => {
            generalise_node(&with_empty_scripts(a), b, hole)
        }
        (Kind::Scripted { sub, .. }, _) if sub.is_empty() => {
            generalise_node(a, &with_empty_scripts(b), hole)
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

fn with_empty_scripts(node: &Node) -> Node {
    Node {
        kind: Kind::Scripted { base: Box::new(node.clone()), sub: Row::new(), sup: Row::new() },
        span: node.span,
    }
}
