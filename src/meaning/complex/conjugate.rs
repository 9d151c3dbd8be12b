//! Bars, stars and daggers, where they conjugate. On a real name they are labels.

use super::unit;
use crate::expr::Id;
use crate::meaning::dialect;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Accent, Kind, Mark, Node};

/// Whether the text around the link, or the link itself, is about complex numbers.
pub fn is_expected(reader: &Reader) -> bool {
    reader.dialect().is_complex || unit::is_in_link(reader)
}

fn is_pseudo_inverse(reader: &Reader, mark: &Node) -> bool {
    matches!(mark.kind, Kind::Mark(Mark::Dagger))
        && reader.dialect().has_pseudo_inverses
        && !reader.dialect().has_operators
}

fn is_h(node: &Node) -> bool {
    matches!(&node.kind, Kind::Letter(letter) if letter.symbol == 'H' && letter.accents.is_empty())
}

/// The value under a superscript's mark, if that conjugates it.
pub fn by_mark(reader: &mut Reader, value: Id, mark: &Node) -> Option<Id> {
    let is_star = matches!(mark.kind, Kind::Mark(Mark::Star));
    (is_star || is_h(mark) || matches!(mark.kind, Kind::Mark(Mark::Dagger))).then_some(())?;
    let is_scalar = reader.shape(value).is_scalar();
    (!is_pseudo_inverse(reader, mark)).then_some(())?;
    let conjugates = match is_h(mark) {
        true if is_scalar => reader.arena.is_complex(value) && !reader.is_number(mark),
        true => !reader.is_count_mark(mark),
        false => reader.arena.is_complex(value) || is_expected(reader),
    };
    conjugates.then_some(())?;
    reader.guess_complex(value);
    if is_star && (is_scalar || reader.choices.follows(&dialect::STAR_KEEPS_SHAPE)) {
        return Some(reader.arena.conjugate(value));
    }
    Some(reader.arena.adjoint(value))
}

/// `\bar z`, and in a document also `z^*`, `A^\dagger` and `A^H`, where nothing has that name.
pub fn name(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    let mut letter = head.stem.letter()?.clone();
    let has_bar = letter.accents.pop_if(|accent| *accent == Accent::Bar).is_some();
    let is_mark =
        |node: &Node| is_h(node) || matches!(node.kind, Kind::Mark(Mark::Star | Mark::Dagger));
    let has_mark = reader.scope.is_open()
        && head.sup.first().is_some_and(|it| is_mark(it) && !is_pseudo_inverse(reader, it));
    (has_bar || has_mark).then_some(())?;
    let plain = Head { stem: Stem::Letter(letter), sup: &[], ..head.clone() };
    let is_known = reader.is_known(&plain.name(&[]))
        || (!reader.scope.is_open() && unit::is_unit(reader, &plain.stem))
        || reader.scope.resolve(&plain, Call::at(rest)).is_some()
        || plain.stem.containers().into_iter().any(|stem| reader.is_known(&Name::bare(stem)));
    let is_euler = plain.stem.light() == Some('e') && head.sup.first().is_some_and(is_h);
    let is_likely = reader.scope.is_open()
        && !is_euler
        && (reader.is_guessed_complex(&plain.name(&[])) || is_expected(reader));
    (is_known || is_likely).then_some(())?;

    let base = Box::new(plain.stem.node(head.span));
    let kind = Kind::Scripted { base, sub: head.sub.to_vec(), sup: Vec::new() };
    let call = &rest[..usize::from(Call::at(rest).is_some())];
    let row = [&[Node { kind, span: head.span }], call].concat();
    let mut unread = &row[..];
    let value = reader.factor(&mut unread).ok()?;
    (is_likely || reader.arena.is_complex(value.id)).then_some(())?;
    *rest = &rest[call.len() - unread.len()..];
    let id = if has_bar {
        super::part(reader, crate::expr::Part::Conjugate, value.id)
    } else {
        value.id
    };
    if !has_bar {
        reader.guess_complex(id);
    }
    Some(reader.superscript(Typed::new(id, value.span), head.sup))
}

/// `\overline{z + w}`. Over real values the bar is a mean.
pub fn overline(reader: &mut Reader, rest: Cursor) -> Option<Read> {
    let node = &rest[0];
    let (Kind::Accented(Accent::Bar, inside), sub, sup) = rows::unscripted(node) else {
        return None;
    };
    let head = Head::of(node);
    if head.is_some_and(|head| reader.scope.resolve(&head, None).is_some()) {
        return None;
    }
    let is_complex_name = |reader: &Reader, node: &Node| {
        Head::of(node).is_some_and(|head| reader.is_guessed_complex(&head.name(&[])))
    };
    let is_likely = reader.scope.is_open()
        && (is_expected(reader) || inside.iter().any(|node| is_complex_name(reader, node)));
    let names_something = rows::any(inside, &mut |node| {
        Head::of(node).is_some_and(|head| reader.scope.resolve(&head, None).is_some())
    });
    (is_likely || names_something || !reader.scope.is_open()).then_some(())?;
    let value = reader.inner(inside, node.span).ok()?;
    (is_likely || reader.arena.is_complex(value.id)).then_some(())?;
    *rest = &rest[1..];
    let conjugate = super::conjugate_of(reader, value);
    Some(conjugate.and_then(|id| reader.scripts(Typed::new(id, node.span), sub, sup)))
}
