//! `\lim`, by the series of its operand.

use super::integral::is_infinite;
use crate::calculus::limit::{self, Target};
use crate::calculus::mentions;
use crate::expr::{Domain, Function, Op, Shape, Structure};
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::names::entry::Binding;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows;
use crate::source::Values;
use crate::syntax::{Kind, Mark, Node, Operator, Row, Separator, Sign};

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

fn limit(reader: &mut Reader, name: Name, written: &[Node], head: &Head, rest: Cursor) -> Read {
    let (start, target) = (*rest, target(reader, written)?);
    let is_array = name.stem.is_heavy()
        || reader.scope.entries().any(|entry| {
            entry.name == name
                && matches!(&entry.binding, Binding::Symbol(kind, _) if !kind.sizes.is_empty())
        });
    if is_array {
        return reader.computed(Err("its variable is no scalar".into()), head.span);
    }
    let is_complex = target.point.is_some_and(|point| reader.arena.is_complex(point))
        || reader.is_guessed_complex(&name)
        || reader.declared_values(&name) == Some(&Values::Built(Structure::Complex));
    let mut counts_terms = |node: &Node| {
        rows::is_mark(node, Mark::Sum) && rows::mentions(rows::unscripted(node).2, &name.stem)
    };
    let one = reader.arena.integer(1);
    let domain = match is_complex {
        true => Domain::Built(Structure::Complex),
        // The bounds are never drawn from: they only mark the variable as whole.
        false if target == Target::INFINITY && rows::any(start, &mut counts_terms) => {
            Domain::Integer(one, one)
        }
        false => Domain::Real,
    };
    let (symbol, local) = reader.stand_in(name, domain, Shape::SCALAR);
    let body = reader.with_locals([local], |reader| reader.term(rest))?.id;
    let (span, arena) = (head.span.join(taken(start, rest)), &reader.arena);
    if !mentions(arena, body, symbol)
        && reader.scope.is_open()
        && !arena.symbols_in(&[body]).is_empty()
    {
        let reason = "its operand does not show how it depends on the variable";
        return reader.computed(Err(reason.into()), span);
    }
    // The series is taken along the real axis, which tells all only of an analytic function.
    let tells_direction = |id| {
        matches!(arena.op(id), Op::Part(..) | Op::Map(Function::Abs | Function::Sign, _))
            && mentions(arena, id, symbol)
    };
    if is_complex && arena.reachable(&[body]).into_iter().any(tells_direction) {
        let reason = "it may depend on the direction in the complex plane";
        return reader.computed(Err(reason.into()), span);
    }
    // A complex variable has one infinity, in all directions.
    let target =
        if is_complex && target.point.is_none() { Target { sign: None, ..target } } else { target };
    let value = limit::limit(&mut reader.arena, body, symbol, target);
    reader.computed(value, span).map(|value| reader.granted(value))
}

/// `a`, `a^+`, `a-`, `-\infty` or `\pm\infty`.
pub(super) fn target(reader: &mut Reader, row: &[Node]) -> Read<Target> {
    let sign_of = |operator| if operator == Operator::Minus { -1 } else { 1 };
    if let [.., last] = row
        && row.len() <= 2
        && rows::is_mark(last, Mark::Infinity)
    {
        let sign = [Operator::Plus, Operator::Minus].into_iter().find(|&it| is_infinite(row, it));
        return Ok(Target { point: None, sign: sign.map(sign_of) });
    }
    let (point, side) = approached(row);
    Ok(Target { point: Some(reader.scalar(&point)?), sign: side.map(sign_of) })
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
