//! Complex numbers as they are written: the imaginary unit, conjugates and principal branches.

pub mod conjugate;

use crate::calculus::formula;
use crate::expr::{Arena, Id, Op, Part, Rational};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::powers;
use crate::lower::draft::{Cursor, Draft};
use crate::term::Head;

pub fn real_part(env: &Env, out: &mut Draft, value: Typed) -> Read {
    Ok(part(env, &mut out.infer, Part::Real, value.id))
}

pub fn imaginary_part(env: &Env, out: &mut Draft, value: Typed) -> Read {
    Ok(part(env, &mut out.infer, Part::Imaginary, value.id))
}

pub fn conjugate_of(env: &Env, out: &mut Draft, value: Typed) -> Read {
    Ok(part(env, &mut out.infer, Part::Conjugate, value.id))
}

pub fn argument(env: &Env, out: &mut Draft, value: Typed) -> Read {
    let value = out.infer.as_scalar(env, value, "only a scalar has an argument")?;
    out.infer.guess_complex(env, value);
    note_branch(env, &mut out.infer);
    Ok(out.infer.arena.argument(value))
}

pub fn part(env: &Env, infer: &mut Inference, part: Part, value: Id) -> Id {
    infer.guess_complex(env, value);
    infer.arena.part(part, value)
}

/// A document may mean another branch, or the same angle but for whole turns.
fn note_branch(env: &Env, infer: &mut Inference) {
    let clause = "complex logarithms, roots and arguments take their principal values";
    infer.choices.say(clause.into());
    if env.scope.is_open() {
        infer.doubt("it fails for the principal branch, but another may be meant");
    }
}

/// The operand of a root or a logarithm. Beside an imaginary unit, the `-a` of `\sqrt{-a}` is complex.
pub fn continued(env: &Env, infer: &mut Inference, mut operand: Id) -> Id {
    let arena = &infer.arena;
    let is_negated = is_negative_number(arena, operand) || matches!(arena.op(operand), Op::Neg(_));
    if is_negated && arena.is_scalar(operand) && infer.has_unit(env) {
        let zero = infer.arena.integer(0);
        operand = infer.arena.complex(operand, zero);
    }
    if infer.arena.is_complex(operand) && infer.arena.is_scalar(operand) {
        note_branch(env, infer);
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

pub fn imaginary_unit(env: &Env, out: &mut Draft, head: &Head, _: Cursor) -> Option<Read> {
    (head.sub.is_empty() && out.infer.is_unit(env, &head.stem)).then_some(())?;
    if env.scope.is_open() {
        out.infer.choices.say(format!("`{}` is the imaginary unit", head.name(&[])));
    }
    let unit = out.infer.arena.imaginary_unit();
    Some(powers::superscript(env, out, Typed::new(unit, head.span), head.sup))
}
