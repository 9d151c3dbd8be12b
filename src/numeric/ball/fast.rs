//! Balls of two `f64`s, for the bulk of the trials.
//!
//! An overflow leaves a radius that is infinite or NaN, and an underflow one of at least
//! [`TINY`], so neither can look like agreement.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use super::magnitude::power_of_two;
use super::{Ball, Magnitude, Widest};
use crate::expr::Rational;

/// The relative error of one rounding.
const ROUNDING: f64 = f64::EPSILON / 2.0;
/// The relative error allowed to the platform's `exp`, `ln`, `sin`, `cos` and `atan`.
const LIBM: f64 = 4.0 * f64::EPSILON;
/// Covers the roundings made in working out a radius, even over the longest dot product.
const UP: f64 = 1.0 + 1e-9;
/// Covers whatever underflowed.
const TINY: f64 = 1e-290;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fast {
    mid: f64,
    rad: f64,
}

impl Fast {
    /// A result that is off by `spread` through its operands, and by `relative` through rounding.
    #[inline]
    fn rounded(mid: f64, spread: f64, relative: f64) -> Self {
        Self { mid, rad: (spread + mid.abs() * relative) * UP + TINY }
    }

    #[inline]
    fn product_spread(self, other: Self) -> f64 {
        self.mid.abs() * other.rad + self.rad * (other.mid.abs() + other.rad)
    }

    /// Exact, and with so few bits that the product of two such is exact too.
    #[inline]
    fn is_short(self) -> bool {
        self.rad == 0.0 && self.mid.to_bits().trailing_zeros() >= 27
    }

    /// The distance from zero, which is not positive if the ball holds zero.
    #[inline]
    fn clearance(self) -> f64 {
        self.mid.abs() - self.rad
    }

    /// A function whose slope is at most one, and whose value at zero is exact.
    fn gently(self, function: fn(f64) -> f64) -> Self {
        let mid = function(self.mid);
        if self.is_zero() { Self::exact(mid) } else { Self::rounded(mid, self.rad, LIBM) }
    }

    /// An `f64` that no value in the ball is below, and one that none is above.
    pub fn ends(self) -> (f64, f64) {
        if self.rad == 0.0 {
            return (self.mid, self.mid);
        }
        ((self.mid - self.rad).next_down(), (self.mid + self.rad).next_up())
    }
}

impl Add for Fast {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        // Knuth's two-sum gives the rounding error itself, so whole numbers stay exact.
        let mid = self.mid + other.mid;
        let part = mid - self.mid;
        let error = (self.mid - (mid - part)) + (other.mid - part);
        Self { mid, rad: (self.rad + other.rad + error.abs()) * UP }
    }
}

impl Sub for Fast {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Neg for Fast {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { mid: -self.mid, rad: self.rad }
    }
}

impl Mul for Fast {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let mid = self.mid * other.mid;
        let spread = self.product_spread(other);
        let is_exact = spread == 0.0
            && if mid == 0.0 {
                self.is_zero() || other.is_zero()
            } else {
                self.is_short() && other.is_short() && mid.is_normal()
            };
        if is_exact { Self { mid, rad: 0.0 } } else { Self::rounded(mid, spread, ROUNDING) }
    }
}

impl Ball for Fast {
    const BITS: i64 = 53;
    const COST: u64 = 1;
    const ZERO: Self = Self { mid: 0.0, rad: 0.0 };
    const ONE: Self = Self { mid: 1.0, rad: 0.0 };
    const UNKNOWN: Self = Self { mid: 0.0, rad: f64::INFINITY };

    #[inline]
    fn exact(value: f64) -> Self {
        if value.is_finite() { Self { mid: value, rad: 0.0 } } else { Self::UNKNOWN }
    }

    fn rational(value: &Rational) -> Self {
        match value.to_f64() {
            dashu_base::Approximation::Exact(mid) => Self::exact(mid),
            dashu_base::Approximation::Inexact(mid, _) => Self::rounded(mid, 0.0, f64::EPSILON),
        }
    }

    fn from_widest(value: &Widest) -> Self {
        Self::rounded(value.approximate(), value.radius().to_f64(), f64::EPSILON)
    }

    fn to_widest(self) -> Widest {
        Widest::exact(self.mid).widened(self.radius())
    }

    #[inline]
    fn approximate(self) -> f64 {
        self.mid
    }

    #[inline]
    fn midpoint(self) -> Self {
        Self::exact(self.mid)
    }

    #[inline]
    fn radius(self) -> Magnitude {
        Magnitude::of(self.rad)
    }

    fn widened(self, by: Magnitude) -> Self {
        Self { mid: self.mid, rad: (self.rad + by.to_f64()) * UP }
    }

    #[inline]
    fn upper(self) -> Magnitude {
        Magnitude::of((self.mid.abs() + self.rad) * UP)
    }

    #[inline]
    fn lower(self) -> Magnitude {
        let clearance = self.clearance();
        if clearance > 0.0 { Magnitude::of(clearance * (2.0 - UP)) } else { Magnitude::ZERO }
    }

    #[inline]
    fn is_finite(self) -> bool {
        self.rad < f64::INFINITY
    }

    #[inline]
    fn sign(self) -> Option<Ordering> {
        let is_certain = self.mid.abs() > self.rad || self.rad == 0.0;
        self.mid.partial_cmp(&0.0).filter(|_| is_certain)
    }

    #[inline]
    fn outweighs(self, other: Self) -> bool {
        self.mid.abs() > other.mid.abs()
    }

    #[inline]
    fn as_integer(self) -> Option<i64> {
        let whole = self.mid as i64;
        (self.rad == 0.0 && whole as f64 == self.mid && whole.unsigned_abs() >> 53 == 0)
            .then_some(whole)
    }

    fn scaled(self, exponent: i64) -> Self {
        if exponent.abs() > 1000 {
            return Self::UNKNOWN;
        }
        self * Self::exact(power_of_two(exponent))
    }

    fn over(self, divisor: u32) -> Self {
        let divisor = f64::from(divisor);
        Self::rounded(self.mid / divisor, self.rad / divisor, ROUNDING)
    }

    #[inline]
    fn abs(self) -> Self {
        Self { mid: self.mid.abs(), rad: self.rad }
    }

    #[inline]
    fn recip(self) -> Self {
        let (mid, clearance) = (1.0 / self.mid, self.clearance());
        if self.rad == 0.0 && self.mid.to_bits().trailing_zeros() >= 52 && mid.is_normal() {
            Self { mid, rad: 0.0 }
        } else if clearance > TINY {
            Self::rounded(mid, self.rad / clearance * mid.abs(), ROUNDING)
        } else {
            Self::UNKNOWN
        }
    }

    fn sqrt(self) -> Self {
        let root = Self::exact(self.mid.sqrt());
        if self.rad == 0.0 && root * root == self {
            root
        } else if self.is_positive() {
            Self::rounded(root.mid, self.rad / root.mid, ROUNDING)
        } else {
            Self::UNKNOWN
        }
    }

    fn exp(self) -> Self {
        if self.is_zero() {
            Self::ONE
        } else if self.rad < 1.0 {
            // e^r - 1 ≤ r + r² for r ≤ 1.
            let mid = self.mid.exp();
            Self::rounded(mid, mid * self.rad * (1.0 + self.rad), LIBM)
        } else {
            Self::UNKNOWN
        }
    }

    fn ln(self) -> Self {
        if self == Self::ONE {
            Self::ZERO
        } else if self.is_positive() {
            Self::rounded(self.mid.ln(), self.rad / self.clearance(), LIBM)
        } else {
            Self::UNKNOWN
        }
    }

    fn sin(self) -> Self {
        self.gently(f64::sin)
    }

    fn cos(self) -> Self {
        self.gently(f64::cos)
    }

    fn atan(self) -> Self {
        self.gently(f64::atan)
    }

    fn pi() -> Self {
        Self::rounded(std::f64::consts::PI, 0.0, ROUNDING)
    }

    #[inline(always)]
    fn dot(pairs: impl Iterator<Item = (Self, Self)>) -> Self {
        let (mut mid, mut rounded, mut spread) = (0.0, 0.0, 0.0);
        for (a, b) in pairs {
            let product = a.mid * b.mid;
            mid += product;
            rounded += product.abs() + f64::abs(mid);
            spread += a.product_spread(b);
        }
        Self { mid, rad: (spread + rounded * ROUNDING) * UP + TINY }
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        Self::rounded(self.mid * other.mid, self.product_spread(other), ROUNDING)
    }

    #[inline]
    fn minus_product(self, a: Self, b: Self) -> Self {
        let product = a.mid * b.mid;
        let spread = self.rad + a.product_spread(b) + product.abs() * ROUNDING;
        Self::rounded(self.mid - product, spread, ROUNDING)
    }
}
