//! Index notation: the summation convention, and the Levi-Civita symbol.

use crate::calculus::formula;
use crate::expr::Id;
use crate::meaning::dialect::{self, Dimensions};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows;
use crate::source::Values;
use crate::syntax::{Delimiter, Kind, Mark, Node, Row, Separator, Sign, Span};

/// Whether the node is this letter, undeclared, with so many indices.
fn is_tensor(reader: &Reader, node: &Node, letters: &str, rank: usize) -> bool {
    Head::of(node).is_some_and(|head| {
        head.stem.light().is_some_and(|letter| letters.contains(letter))
            && rows::split_into(head.sub, rank).is_some()
            && reader.scope.resolve(&head, None).is_none()
            && !reader.is_known(&Name::bare(head.stem))
    })
}

fn has_delta(reader: &Reader) -> bool {
    reader.link_has(|tail| is_tensor(reader, &tail[0], "δ", 2))
}

/// In a document `\varepsilon_{ijk}` is as often an error term.
fn has_levi_civita(reader: &Reader) -> bool {
    let dialect = reader.dialect();
    *reader.spaces.has_levi_civita.get_or_init(|| {
        reader.link_has(|tail| is_tensor(reader, &tail[0], "εϵ", 3))
            && (!reader.scope.is_open()
                || dialect.sums_indices
                || dialect.is_spatial
                || has_delta(reader))
    })
}

/// Whether every undeclared small letter in a subscript is an index that is summed when repeated.
fn is_in_force(reader: &Reader) -> bool {
    reader.dialect().sums_indices || has_levi_civita(reader)
}

fn may_be_index(reader: &Reader, name: &Name) -> bool {
    name.stem.light().is_some_and(|letter| letter.is_lowercase() && !"xyz".contains(letter))
        && !reader.scope.has_value(name)
        && reader.scope.size(name).is_none()
}

fn declared_range(reader: &Reader, name: &Name) -> Option<String> {
    match reader.declared_values(name)? {
        Values::Summed(last) => Some(last.clone()),
        _ => None,
    }
}

/// Whether the convention makes this letter an index.
pub fn is_index(reader: &Reader, node: &Node) -> bool {
    Name::of(std::slice::from_ref(node)).is_some_and(|name| {
        (may_be_index(reader, &name) && is_in_force(reader))
            || declared_range(reader, &name).is_some()
    })
}

/// The last value of the convention's indices, where that is a number.
pub fn last_index(reader: &mut Reader) -> Option<i64> {
    if has_levi_civita(reader) {
        return Some(3);
    }
    let dialect = Some(reader.dialect()).filter(|dialect| dialect.sums_indices)?;
    match dialect.dimensions {
        Some(Dimensions::Exactly(count)) => Some(count),
        Some(Dimensions::Any) => None,
        None => reader.choices.follows(&dialect::THREE_AXES).then_some(3),
    }
}

/// The row with a `\sum` before each term for each index that it repeats.
pub fn spelled_out(reader: &mut Reader, row: &[Node]) -> Read<Option<Row>> {
    let mut sums = Vec::new();
    for term in rows::terms(row) {
        let letters = open_indices(term);
        let mut own = Row::new();
        for (at, letter) in letters.iter().enumerate() {
            let count = letters.iter().filter(|other| *other == letter).count();
            let is_repeated = count > 1 || is_repeated_by_square(reader, letter, term);
            if is_repeated && !letters[..at].contains(letter) {
                own.extend(sum_over(reader, letter, count, term)?);
            }
        }
        sums.push(own);
    }
    if sums.iter().all(Vec::is_empty) {
        return Ok(None);
    }
    let summed = rows::terms(row).zip(sums).flat_map(|(term, sums)| {
        if sums.is_empty() {
            return term.to_vec();
        }
        let (sign, body) = term.split_at(usize::from(rows::is_sign(&term[0])));
        let kind = Kind::Bracket(Delimiter::Round, [&sums, body].concat());
        [sign, &[Node { kind, span: Span::of(term) }]].concat()
    });
    Ok(Some(summed.collect()))
}

/// `a_i^2` may be short for `a_i a_i`.
fn is_repeated_by_square(reader: &mut Reader, letter: &Stem, term: &[Node]) -> bool {
    let is_squared = |node: &Node| {
        rows::whole_number(rows::unscripted(node).2) == Some(2)
            && open_indices(std::slice::from_ref(node)).contains(letter)
    };
    let is_squared_above = |node: &Node| matches!(&node.kind, Kind::Fraction(above, _) if rows::terms(above).count() == 1 && above.iter().any(is_squared));
    term.iter().any(|node| is_squared(node) || is_squared_above(node))
        && is_index(reader, &letter.node(Span::of(term)))
        && reader.local(&Name::bare(letter.clone())).is_none()
        && reader.choices.follows(&dialect::SQUARE_IS_SUMMED)
}

fn sum_over(reader: &mut Reader, letter: &Stem, count: usize, term: &[Node]) -> Read<Option<Node>> {
    let (name, span) = (Name::bare(letter.clone()), Span::of(term));
    let is_bound = reader.local(&name).is_some_and(|at| at >= reader.first_visible_local);
    if is_bound
        || term
            .iter()
            .any(|node| rows::is_mark(node, Mark::Sum) || rows::is_mark(node, Mark::Product))
    {
        return Ok(None);
    }
    let is_contracted = |reader: &Reader| {
        term.iter().any(|node| {
            is_tensor(reader, node, "δ", 2) && rows::mentions(rows::unscripted(node).1, letter)
        })
    };
    let last = match declared_range(reader, &name) {
        Some(last) => {
            crate::meaning::names::declare::size_row(&last).map(|row| rows::placed_at(&row, span))
        }
        None if !may_be_index(reader, &name) => return Ok(None),
        None if is_in_force(reader) => {
            last_index(reader).map(|last| vec![rows::number(last, span)])
        }
        None if count == 2
            && is_contracted(reader)
            && reader.choices.follows(&dialect::DELTA_CONTRACTS) =>
        {
            match reader.dialect().dimensions {
                Some(Dimensions::Exactly(count)) => Some(vec![rows::number(count, span)]),
                _ => None,
            }
        }
        None => return Ok(None),
    };
    if count > 2 {
        let message = format!("the index `{name}` stands {count} times in {}", reader.quote(span));
        return Err(reader.unsupported(span, message));
    }
    if reader.scope.is_open() || declared_range(reader, &name).is_none() {
        reader.choices.say("repeated indices are summed".into());
    }
    let node = |kind| Node { kind, span };
    let mut sub = vec![letter.node(span)];
    if last.is_some() {
        sub.extend([
            node(Kind::Separator(Separator::Relation(Sign::Equal))),
            rows::number(1, span),
        ]);
    }
    let base = Box::new(node(Kind::Mark(Mark::Sum)));
    Ok(Some(node(Kind::Scripted { base, sub, sup: last.unwrap_or_default() })))
}

/// The letters in a term's subscripts, as often as they stand there. A bracket shows those that
/// stand once in one of its terms; the others are summed inside it.
fn open_indices(term: &[Node]) -> Vec<Stem> {
    let of_sum = |row: &[Node]| {
        let mut open: Vec<Stem> = Vec::new();
        for letters in rows::terms(row).map(open_indices) {
            let is_single = |letter: &&Stem| letters.iter().filter(|it| it == letter).count() == 1;
            let new: Vec<_> =
                letters.iter().filter(is_single).filter(|it| !open.contains(it)).cloned().collect();
            open.extend(new);
        }
        open
    };
    let mut letters = Vec::new();
    for node in term {
        let (base, sub, _) = rows::unscripted(node);
        if sub.iter().all(|part| Head::of(part).is_some() || !rows::is_sign(part)) {
            let bare = sub.iter().filter(|part| matches!(part.kind, Kind::Letter(_)));
            letters.extend(bare.filter_map(Head::of).map(|head| head.stem));
        }
        match base {
            Kind::Bracket(_, inside) | Kind::Group(inside) => letters.extend(of_sum(inside)),
            Kind::Fraction(above, below) => letters.extend([of_sum(above), of_sum(below)].concat()),
            _ => {}
        }
    }
    letters
}

/// `\varepsilon_{ijk}`, for indices from 1 to 3.
pub fn levi_civita(reader: &mut Reader, head: &Head, _: Cursor) -> Option<Read> {
    matches!(head.stem.light(), Some('ε' | 'ϵ')).then_some(())?;
    let parts = rows::split_into(head.sub, 3)
        .filter(|_| has_levi_civita(reader) || !reader.scope.is_open())?;
    parts.iter().all(|part| reader.is_index_like(part)).then_some(())?;
    let (one, three) = (reader.arena.integer(1), reader.arena.integer(3));
    let value = |reader: &mut Reader| {
        let mut index = |at: usize| reader.index_within(&parts[at], one, three, head.span);
        let (i, j, k): (Id, Id, Id) = (index(0)?, index(1)?, index(2)?);
        let arena = &mut reader.arena;
        let sign = formula!(arena, half(mul(sub(i, j), sub(j, k), sub(k, i))));
        reader.superscript(Typed::new(sign, head.span), head.sup)
    };
    Some(value(reader))
}
