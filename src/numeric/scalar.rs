//! Functions of one ball, with their domains.

use std::cmp::Ordering;

use super::ball::{Ball, Magnitude, Widest, special};
use super::fault::Trouble;
use crate::expr::Function;

pub fn apply<B: Ball>(function: Function, x: B) -> Result<B, Trouble> {
    finite(match function {
        Function::Exp => x.exp(),
        Function::Ln => positive(x)?.ln(),
        Function::Abs => x.abs(),
        Function::Sign => B::integer(x.sign().ok_or(Trouble::Unsure)? as i64),
        Function::Sin => x.sin(),
        Function::Cos => x.cos(),
        Function::Atan => x.atan(),
        Function::Erf => special::erf(x),
        Function::LnGamma => special::ln_gamma(positive(x)?),
        Function::Polygamma(order) => special::polygamma(order, positive(x)?),
    })
}

/// What the function costs, in multiplications.
pub fn cost<B: Ball>(function: Function) -> u64 {
    let bits = B::BITS as u64;
    match function {
        Function::Abs | Function::Sign => 1,
        Function::Erf | Function::LnGamma | Function::Polygamma(_) => 3 * bits,
        _ if bits < 64 => 8,
        _ => 50 + bits / 8,
    }
}

/// How many bits down the function's value lies the part that tells it from a simpler one:
/// `exp x` from 1 for a tiny `x`, or `erf x` from 1 for a large one.
pub fn depth<B: Ball>(function: Function, x: B) -> i64 {
    if !x.excludes_zero() {
        return 0;
    }
    let size = x.upper().log2();
    match function {
        Function::Exp => -size,
        Function::Sin | Function::Cos => -2 * size,
        Function::Atan => size.max(-2 * size),
        Function::Erf => (-2 * size).max((1.5 * x.approximate().powi(2)).min(1e17) as i64),
        Function::LnGamma | Function::Polygamma(_) => size.abs(),
        Function::Ln | Function::Abs | Function::Sign => 0,
    }
}

fn finite<B: Ball>(x: B) -> Result<B, Trouble> {
    if x.is_finite() { Ok(x) } else { Err(Trouble::Overflow) }
}

fn positive<B: Ball>(x: B) -> Result<B, Trouble> {
    match x.sign() {
        Some(Ordering::Greater) => Ok(x),
        Some(Ordering::Equal) => Err(Trouble::Singular),
        Some(Ordering::Less) => Err(Trouble::Negative),
        None => Err(Trouble::Unsure),
    }
}

pub fn recip<B: Ball>(x: B) -> Result<B, Trouble> {
    positive(x.abs()).map(|_| x.recip())
}

/// An index, or a limit of a sum.
#[inline]
pub fn whole<B: Ball>(x: B) -> Result<i64, Trouble> {
    x.as_integer().ok_or_else(|| match x {
        _ if is_fractional(x) => Trouble::BadIndex,
        _ if x.lower().log2() >= 52 => Trouble::TooMuchWork,
        _ => Trouble::Unsure,
    })
}

/// Whether the ball holds no whole number.
fn is_fractional<B: Ball>(x: B) -> bool {
    let rest = x - B::exact(x.approximate().round());
    rest.excludes_zero() && rest.upper() < Magnitude::ONE
}

pub fn power<B: Ball>(base: B, exponent: B) -> Result<B, Trouble> {
    let whole_power =
        |base: B, n: i64| finite(if n < 0 { recip(base)? } else { base }.powi(n.unsigned_abs()));
    if let Some(n) = exponent.as_integer() {
        return whole_power(base, n);
    }
    match base.sign() {
        Some(Ordering::Greater) => match exponent.scaled(1).as_integer() {
            Some(halves) => whole_power(base.sqrt(), halves),
            None => finite((exponent * base.ln()).exp()),
        },
        Some(Ordering::Equal) if exponent.is_positive() => Ok(B::ZERO),
        Some(Ordering::Equal) if exponent.is_negative() => Err(Trouble::Singular),
        Some(Ordering::Less) if is_fractional(exponent) => Err(Trouble::Negative),
        // The norm of a difference that vanishes: no precision shows that its square is not negative.
        None if B::BITS == Widest::BITS && exponent.is_positive() && base.is_finite() => {
            let bound = B::ONE.scaled(base.upper().log2() + 1);
            // A bound that has underflowed is no better.
            let bound = Some(bound).filter(|it| it.is_positive()).ok_or(Trouble::Unsure)?;
            Ok(B::ZERO.widened(power(bound, exponent)?.upper()))
        }
        _ => Err(Trouble::Unsure),
    }
}
