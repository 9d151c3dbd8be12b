//! Ball arithmetic: a midpoint and a radius that together enclose the true value.

mod decimal;
mod elementary;
mod fast;
mod float;
mod long;
mod magnitude;
pub mod special;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::{Add, Mul, Neg, Sub};

pub use fast::Fast;
pub use long::Long;
pub use magnitude::Magnitude;

use crate::expr::Rational;

pub type Long192 = Long<3>;
pub type Long384 = Long<6>;
pub type Widest = Long<24>;

/// Every operation encloses its result for every value in its operands. One that cannot, such as
/// the reciprocal of a ball that holds zero, gives a ball that is not finite.
pub trait Ball:
    Copy
    + Debug
    + PartialEq
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + 'static
{
    /// Of the midpoint.
    const BITS: i64;
    /// Roughly what an operation costs, beside one on `f64` balls.
    const COST: u64;
    const ZERO: Self;
    const ONE: Self;
    /// Holds every number.
    const UNKNOWN: Self;

    fn exact(value: f64) -> Self;
    fn rational(value: &Rational) -> Self;
    fn from_widest(value: &Widest) -> Self;
    fn to_widest(self) -> Widest;

    /// The midpoint as an `f64`, which may overflow or underflow.
    fn approximate(self) -> f64;
    fn midpoint(self) -> Self;
    fn radius(self) -> Magnitude;
    fn widened(self, by: Magnitude) -> Self;
    /// At least the absolute value.
    fn upper(self) -> Magnitude;
    /// At most the absolute value.
    fn lower(self) -> Magnitude;
    fn is_finite(self) -> bool;
    /// The sign if it is certain; `Equal` only for an exact zero.
    fn sign(self) -> Option<Ordering>;
    /// Whether this midpoint is further from zero than the other.
    fn outweighs(self, other: Self) -> bool;
    /// The value, if it is exactly a whole number of at most 53 bits.
    fn as_integer(self) -> Option<i64>;

    /// Times `2^exponent`.
    fn scaled(self, exponent: i64) -> Self;
    fn over(self, divisor: u32) -> Self;
    fn abs(self) -> Self;
    fn recip(self) -> Self;
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn atan(self) -> Self;
    fn pi() -> Self;

    fn integer(value: i64) -> Self {
        if value.unsigned_abs() >> 53 == 0 {
            Self::exact(value as f64)
        } else {
            Self::rational(&value.into())
        }
    }

    fn is_positive(self) -> bool {
        self.sign() == Some(Ordering::Greater)
    }

    fn is_negative(self) -> bool {
        self.sign() == Some(Ordering::Less)
    }

    fn is_zero(self) -> bool {
        self.sign() == Some(Ordering::Equal)
    }

    fn excludes_zero(self) -> bool {
        self.sign().is_some_and(Ordering::is_ne)
    }

    /// Whether it fell below even the exponents of long balls, so that nothing is left of it.
    fn has_vanished(self) -> bool {
        !self.is_zero() && self.upper().has_vanished()
    }

    fn powi(self, mut exponent: u64) -> Self {
        let (mut square, mut product) = (self, Self::ONE);
        while exponent > 1 {
            if exponent & 1 == 1 {
                product = product * square;
            }
            square = square * square;
            exponent >>= 1;
        }
        if exponent == 1 { product * square } else { product }
    }

    /// The sum of the products. It may be inexact where `+` and `*` would be exact.
    fn dot(pairs: impl Iterator<Item = (Self, Self)>) -> Self {
        pairs.fold(Self::ZERO, |sum, (a, b)| sum + a * b)
    }

    /// The product. It may be inexact where `*` would be exact.
    fn times(self, other: Self) -> Self {
        self * other
    }

    /// `self - a * b`. It may be inexact where `-` and `*` would be exact.
    fn minus_product(self, a: Self, b: Self) -> Self {
        self - a * b
    }
}
