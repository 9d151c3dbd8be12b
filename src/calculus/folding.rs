//! Arithmetic on the coefficients of series. The order of a series is told from which of them are
//! written as zero, so this folds more than the arena does.

use crate::expr::{Arena, Function, Id, Op, Rational, SymbolId};

pub fn times(arena: &mut Arena, a: Id, b: Id) -> Id {
    let product = arena.mul(a, b);
    if arena.is_zero(a) || arena.is_zero(b) { arena.zero(arena.shape(product)) } else { product }
}

pub fn plus(arena: &mut Arena, a: Id, b: Id) -> Id {
    if arena.neg(a) == b { arena.zero(arena.shape(a)) } else { arena.add(a, b) }
}

/// The count of right angles in a plain multiple of π.
fn right_angles(arena: &Arena, angle: Id) -> Option<i64> {
    let times = match *arena.op(angle) {
        Op::Number(_) if arena.is_zero(angle) => return Some(0),
        Op::Pi => return Some(2),
        Op::Scale(a, b) | Op::Scale(b, a) if *arena.op(b) == Op::Pi => arena.as_number(a)?,
        _ => return None,
    };
    let count = times * Rational::from(2);
    count.is_int().then(|| i64::try_from(count.numerator()).ok())?
}

pub fn folded_at_zero(arena: &mut Arena, root: Id, small: SymbolId) -> Id {
    arena.rewrite(root, |arena, op| match *op {
        Op::Symbol(symbol, _) if symbol == small => Some(arena.integer(0)),
        Op::Scale(a, b) | Op::Mul(a, b) => Some(times(arena, a, b)),
        Op::Add(a, b) => Some(plus(arena, a, b)),
        Op::Map(function @ (Function::Sin | Function::Cos), of)
            if let Some(quarters) = right_angles(arena, of) =>
        {
            let turned = quarters.rem_euclid(4) + i64::from(function == Function::Cos);
            Some(arena.integer([0, 1, 0, -1, 0][turned as usize]))
        }
        Op::Map(function, of) => match (function, arena.as_integer(of)?) {
            (Function::Exp, 0) => Some(arena.integer(1)),
            (Function::Atan | Function::Erf, 0) | (Function::Ln, 1) => Some(arena.integer(0)),
            _ => None,
        },
        Op::Power(base, _) if arena.as_integer(base) == Some(1) => Some(base),
        Op::Power(base, exponent) => {
            let power = exact_power(arena.as_number(base)?, arena.as_number(exponent)?)?;
            Some(arena.number(power))
        }
        _ => None,
    })
}

/// A power of short numbers, if it is rational, as `4^{1/2}` is.
fn exact_power(base: &Rational, exponent: &Rational) -> Option<Rational> {
    let times = i8::try_from(exponent.numerator()).ok()?;
    let degree = u32::from(u8::try_from(exponent.denominator()).ok()?);
    let root = |whole: i32| {
        let guess = f64::from(whole).powf(f64::from(degree).recip()).round() as i32;
        (guess.checked_pow(degree) == Some(whole)).then(|| Rational::from(guess))
    };
    let above = root(i32::try_from(base.numerator()).ok()?)?;
    let below = root(i32::try_from(base.denominator()).ok()?)?;
    let factor = match times {
        0.. => above / below,
        _ if above.is_zero() => return None,
        _ => below / above,
    };
    Some((0..times.unsigned_abs()).fold(Rational::ONE, |power, _| power * &factor))
}
