//! Elementary functions of scalars, in terms of the few that the judges know.

use super::formula::formula;
use crate::expr::{Arena, Id};

/// Twice the hyperbolic sine.
fn odd_exponential(arena: &mut Arena, x: Id) -> Id {
    formula!(arena, sub(exp(x), exp(neg(x))))
}

/// Twice the hyperbolic cosine.
fn even_exponential(arena: &mut Arena, x: Id) -> Id {
    formula!(arena, add(exp(x), exp(neg(x))))
}

pub fn tanh(arena: &mut Arena, x: Id) -> Id {
    let (odd, even) = (odd_exponential(arena, x), even_exponential(arena, x));
    arena.div(odd, even)
}

pub fn coth(arena: &mut Arena, x: Id) -> Id {
    let (odd, even) = (odd_exponential(arena, x), even_exponential(arena, x));
    arena.div(even, odd)
}

/// By the half angle, which is defined at ±1 too.
pub fn arcsine(arena: &mut Arena, x: Id) -> Id {
    let cosine = formula!(arena, sqrt(mul(add(1, x), sub(1, x))));
    formula!(arena, mul(2, atan(div(x, add(1, cosine)))))
}

pub fn arccosine(arena: &mut Arena, x: Id) -> Id {
    let angle = arcsine(arena, x);
    formula!(arena, sub(half(pi()), angle))
}

/// The root of `x² - 1` would be on the wrong branch in the left half plane.
pub fn arcosh(arena: &mut Arena, x: Id) -> Id {
    let sinh = match arena.is_complex(x) {
        true => formula!(arena, mul(sqrt(add(x, 1)), sqrt(sub(x, 1)))),
        false => formula!(arena, sqrt(sub(square(x), 1))),
    };
    formula!(arena, ln(add(x, sinh)))
}

pub fn larger(arena: &mut Arena, a: Id, b: Id) -> Id {
    formula!(arena, half(add(a, b, abs(sub(a, b)))))
}

pub fn lesser(arena: &mut Arena, a: Id, b: Id) -> Id {
    formula!(arena, half(sub(add(a, b), abs(sub(a, b)))))
}

pub fn positive_part(arena: &mut Arena, x: Id) -> Id {
    let zero = arena.integer(0);
    larger(arena, x, zero)
}
