//! The derivative of a jump. It is zero wherever it has a value, but an integral must see its impulse.

use std::collections::BTreeSet;

use super::formula::{formula, mentions};
use crate::expr::{Arena, Function, Id, Op, SymbolId};

/// The sign of a scalar, but undefined at zero, where conventions differ.
pub fn strict_sign(arena: &mut Arena, at: Id) -> Id {
    formula!(arena, inverse(sign(at)))
}

/// The slope of the sign of a scalar, in a form that no constructor folds away.
pub fn spike(arena: &mut Arena, at: Id) -> Id {
    let sign = strict_sign(arena, at);
    formula!(arena, sub(power(sign, 0), 1))
}

/// The scalar at whose zero the operation is a [`spike`].
pub fn spike_at(arena: &Arena, op: &Op) -> Option<Id> {
    let Op::Add(power, minus_one) = *op else { return None };
    let Op::Power(reciprocal, zero) = *arena.op(power) else { return None };
    let Op::Inverse(sign) = *arena.op(reciprocal) else { return None };
    let Op::Map(Function::Sign, at) = *arena.op(sign) else { return None };
    (arena.is_zero(zero) && arena.as_integer(minus_one) == Some(-1)).then_some(at)
}

/// The scalars at whose zeros the roots have spikes.
pub fn spikes(arena: &Arena, roots: &[Id]) -> Vec<Id> {
    arena.ops_under(roots).filter_map(|op| spike_at(arena, op)).collect()
}

/// The scalars at whose zeros a product of scalars may jump, as `x / |x|` and `|x| / x` do.
pub fn turns_of_quotient(arena: &Arena, product: Id, moves: impl Fn(Id) -> bool) -> Vec<Id> {
    let (mut pending, mut factors) = (vec![(product, false)], BTreeSet::new());
    let mut seen = BTreeSet::new();
    while let Some((id, divides)) = pending.pop() {
        match *arena.op(id) {
            _ if !moves(id) || !arena.is_scalar(id) || !seen.insert((id, divides)) => {}
            Op::Scale(a, b) => pending.extend([(a, divides), (b, divides)]),
            Op::Neg(a) => pending.push((a, divides)),
            Op::Inverse(a) => pending.push((a, !divides)),
            _ => _ = factors.insert((id, divides)),
        }
    }
    let has_opposite = |divides: bool| factors.iter().any(|other| other.1 != divides);
    let opposed = factors.iter().filter(|(_, divides)| has_opposite(*divides));
    opposed.filter_map(|&(id, _)| under_modulus(arena, id)).collect()
}

/// The real `x` of `|x|` or of `\sqrt{x^2}`, unless that is a sign.
fn under_modulus(arena: &Arena, id: Id) -> Option<Id> {
    let inner = match *arena.op(id) {
        Op::Map(Function::Abs, inner) => inner,
        Op::Power(square, root) if arena.as_number(root).is_some_and(|it| !it.is_int()) => {
            let Op::Power(inner, two) = *arena.op(square) else { return None };
            (arena.as_integer(two) == Some(2)).then_some(inner)?
        }
        _ => return None,
    };
    (!arena.is_complex(inner) && !matches!(arena.op(inner), Op::Map(Function::Sign, _)))
        .then_some(inner)
}

pub fn has_spike_in(arena: &Arena, root: Id, symbol: SymbolId) -> bool {
    spikes(arena, &[root]).into_iter().any(|at| mentions(arena, at, symbol))
}
