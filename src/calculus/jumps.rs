//! The derivative of a jump. It is zero wherever it has a value, but an integral must see its impulse.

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
    arena.reachable(roots).into_iter().filter_map(|id| spike_at(arena, arena.op(id))).collect()
}

pub fn has_spike_in(arena: &Arena, root: Id, symbol: SymbolId) -> bool {
    spikes(arena, &[root]).into_iter().any(|at| mentions(arena, at, symbol))
}
