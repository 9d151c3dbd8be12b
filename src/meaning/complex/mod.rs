//! Complex numbers as they are written: the imaginary unit, conjugates and principal branches.

pub mod conjugate;
pub mod unit;

use super::reader::{Read, Reader};
use super::shapes::Typed;
use crate::calculus::formula;
use crate::expr::{Arena, Id, Op, Part, Rational};

pub fn real_part(reader: &mut Reader, value: Typed) -> Read {
    Ok(part(reader, Part::Real, value.id))
}

pub fn imaginary_part(reader: &mut Reader, value: Typed) -> Read {
    Ok(part(reader, Part::Imaginary, value.id))
}

pub fn conjugate_of(reader: &mut Reader, value: Typed) -> Read {
    Ok(part(reader, Part::Conjugate, value.id))
}

pub fn argument(reader: &mut Reader, value: Typed) -> Read {
    let value = reader.as_scalar(value, "only a scalar has an argument")?;
    reader.guess_complex(value);
    note_branch(reader);
    Ok(reader.arena.argument(value))
}

fn part(reader: &mut Reader, part: Part, value: Id) -> Id {
    reader.guess_complex(value);
    reader.arena.part(part, value)
}

/// A document may mean another branch, or the same angle but for whole turns.
fn note_branch(reader: &mut Reader) {
    let clause = "complex logarithms, roots and arguments take their principal values";
    reader.choices.say(clause.into());
    if reader.scope.is_open() {
        reader.doubt("it fails for the principal branch, but another may be meant");
    }
}

/// The operand of a root or a logarithm. Beside an imaginary unit, the `-a` of `\sqrt{-a}` is complex.
pub fn continued(reader: &mut Reader, mut operand: Id) -> Id {
    let arena = &reader.arena;
    let is_negated = is_negative_number(arena, operand) || matches!(arena.op(operand), Op::Neg(_));
    if is_negated && arena.is_scalar(operand) && unit::is_in_link(reader) {
        let zero = reader.arena.integer(0);
        operand = reader.arena.complex(operand, zero);
    }
    if reader.arena.is_complex(operand) && reader.arena.is_scalar(operand) {
        note_branch(reader);
    }
    operand
}

/// `\sqrt{-4}` is `2i` in any link.
pub fn root_of_negative(arena: &mut Arena, base: Id, exponent: Id) -> Option<Id> {
    let halves = formula!(arena, mul(2, exponent));
    arena.as_integer(halves).filter(|halves| halves % 2 != 0 && is_negative_number(arena, base))?;
    let i = arena.imaginary_unit();
    Some(formula!(arena, mul(power(i, halves), power(neg(base), exponent))))
}

fn is_negative_number(arena: &Arena, id: Id) -> bool {
    arena.as_number(id).is_some_and(|value| *value < Rational::ZERO)
}
