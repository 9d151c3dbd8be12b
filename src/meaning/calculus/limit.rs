//! `\lim`, by the series of its operand.

use super::integral::is_infinite;
use crate::calculus::{formula, hidden_symbol, mentions, taylor};
use crate::expr::{Domain, Shape};
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows;
use crate::syntax::{Kind, Node, Operator, Row, Separator, Sign};

pub fn is_limit(node: &Node) -> bool {
    matches!(rows::unscripted(node).0, Kind::Word(word) if word == "lim")
}

pub fn read(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    matches!(&head.stem, Stem::Word(word) if word == "lim").then_some(())?;
    let [name, target] =
        rows::split(head.sub, Separator::Relation(Sign::To)).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let name = Name::of(name).filter(|_| !rest.is_empty() && !target.is_empty())?;
    Some(limit(reader, name, target, head, rest))
}

fn limit(reader: &mut Reader, name: Name, target: &[Node], head: &Head, rest: Cursor) -> Read {
    let start = *rest;
    let (symbol, local) = reader.stand_in(name, Domain::Real, Shape::SCALAR);
    let body = reader.with_locals([local], |reader| reader.term(rest))?.id;
    let span = head.span.join(taken(start, rest));
    let is_constant = !mentions(&reader.arena, body, symbol);
    if is_constant && reader.scope.is_open() && !reader.arena.symbols_in(&[body]).is_empty() {
        return reader.computed(
            Err("its operand does not show how it depends on the variable".into()),
            span,
        );
    }
    let small = hidden_symbol(&mut reader.arena, Domain::Real, Shape::SCALAR);
    let step = reader.arena.value_of(small);
    let (point, side) = approached(target);
    let (position, is_one_sided) = if is_infinite(target, Operator::Plus) {
        (reader.arena.inverse(step), true)
    } else if is_infinite(target, Operator::Minus) {
        let arena = &mut reader.arena;
        (formula!(arena, neg(inverse(step))), true)
    } else {
        let point = reader.scalar(&point)?;
        let step = if side == Some(Operator::Minus) { reader.arena.neg(step) } else { step };
        (reader.arena.add(point, step), side.is_some())
    };
    let moved = reader.arena.substitute_symbol(body, symbol, position);
    let value = taylor::limit(&mut reader.arena, moved, small, is_one_sided);
    reader.computed(value, span).map(|value| reader.granted(value))
}

/// The point of `a`, `a^+` or `a-`, and the side from which it is approached.
fn approached(target: &[Node]) -> (Row, Option<Operator>) {
    let Some((last, before)) = target.split_last() else { return (Row::new(), None) };
    match &last.kind {
        _ if rows::is_sign(last) && !before.is_empty() => (before.to_vec(), rows::operator(last)),
        Kind::Scripted { base, sub, sup } if matches!(&sup[..], [sign] if rows::is_sign(sign)) => {
            let kind = Kind::Scripted { base: base.clone(), sub: sub.clone(), sup: Row::new() };
            let bare =
                if sub.is_empty() { (**base).clone() } else { Node { kind, span: last.span } };
            ([before, &[bare]].concat(), rows::operator(&sup[0]))
        }
        _ => (target.to_vec(), None),
    }
}
