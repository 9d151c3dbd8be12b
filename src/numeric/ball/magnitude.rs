//! Bounds on absolute values, with an exponent that does not overflow.

use std::ops::{Add, Div, Mul};

/// No number's binary exponent is beyond this, either way.
pub const MAX_EXPONENT: i64 = 1 << 52;

const UP: f64 = 1.0 + 4.0 * f64::EPSILON;
const DOWN: f64 = 1.0 - 4.0 * f64::EPSILON;

/// `fraction · 2^exponent`, with the fraction in `[1, 2)`. The operators round upward.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Magnitude {
    exponent: i64,
    fraction: f64,
}

impl Magnitude {
    pub const ZERO: Self = Self { exponent: -8 * MAX_EXPONENT, fraction: 0.0 };
    pub const ONE: Self = Self { exponent: 0, fraction: 1.0 };
    pub const INFINITE: Self = Self { exponent: 8 * MAX_EXPONENT, fraction: f64::INFINITY };

    /// The absolute value of `value`; infinite for a NaN.
    #[inline]
    pub fn of(value: f64) -> Self {
        if value != 0.0 && value.abs() < f64::MIN_POSITIVE {
            return Self::new(value.abs() * power_of_two(64), -64);
        }
        Self::new(value.abs(), 0)
    }

    /// `value · 2^exponent`, for a `value` that is neither negative nor subnormal.
    #[inline]
    pub fn new(value: f64, exponent: i64) -> Self {
        let bits = value.to_bits();
        let exponent = exponent + (bits >> 52) as i64 - 1023;
        if value == 0.0 {
            Self::ZERO
        } else if !value.is_finite() || exponent > 2 * MAX_EXPONENT {
            Self::INFINITE
        } else {
            let fraction = f64::from_bits(bits & ((1 << 52) - 1) | 1023 << 52);
            Self { exponent: exponent.max(-2 * MAX_EXPONENT), fraction }
        }
    }

    #[inline]
    pub fn two_to(exponent: i64) -> Self {
        Self::new(1.0, exponent)
    }

    /// The binary logarithm, rounded down.
    pub fn log2(self) -> i64 {
        self.exponent
    }

    pub fn is_zero(self) -> bool {
        self.fraction == 0.0
    }

    /// Whether it is a bound that stands for an underflow.
    pub fn has_vanished(self) -> bool {
        self.exponent < -(MAX_EXPONENT >> 4)
    }

    pub fn is_finite(self) -> bool {
        self.fraction < f64::INFINITY
    }

    #[inline]
    pub fn scaled(self, exponent: i64) -> Self {
        Self::new(self.fraction, self.exponent + exponent)
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// Rounded upward.
    pub fn to_f64(self) -> f64 {
        match self.exponent {
            _ if self.is_zero() => 0.0,
            1024.. => f64::INFINITY,
            ..-1022 => f64::MIN_POSITIVE,
            exponent => self.fraction * power_of_two(exponent),
        }
    }

    /// The difference rounded downward, and never below zero.
    #[inline]
    pub fn reduced_by(self, other: Self) -> Self {
        if other.is_zero() {
            return self;
        }
        if other >= self {
            return Self::ZERO;
        }
        Self::new((self.fraction - self.aligned(other)) * DOWN, self.exponent)
    }

    /// At least the fraction that a smaller magnitude has at this one's exponent.
    #[inline]
    fn aligned(self, smaller: Self) -> f64 {
        smaller.fraction * power_of_two((smaller.exponent - self.exponent).max(-100))
    }
}

/// For an exponent in the range of normal numbers.
#[inline]
pub fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Add for Magnitude {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (big, small) =
            if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        Self::new((big.fraction + big.aligned(small)) * UP, big.exponent)
    }
}

impl Mul for Magnitude {
    type Output = Self;

    /// Zero times infinity is infinite.
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new((self.fraction * other.fraction * UP).abs(), self.exponent + other.exponent)
    }
}

impl Div for Magnitude {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::new((self.fraction / other.fraction * UP).abs(), self.exponent - other.exponent)
    }
}
