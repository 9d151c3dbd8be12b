//! Balls with a long midpoint, and exponents so wide that nothing people write overflows.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::float::Float;
use super::magnitude::MAX_EXPONENT;
use super::{Ball, Magnitude, Widest, elementary};
use crate::expr::Rational;

/// A ball whose midpoint has `64 N` bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Long<const N: usize> {
    mid: Float<N>,
    rad: Magnitude,
}

impl<const N: usize> Long<N> {
    #[inline(always)]
    fn new((mid, error): (Float<N>, Magnitude), spread: Magnitude) -> Self {
        let rad = spread + error;
        match mid.exponent {
            exponent if exponent > MAX_EXPONENT => Self::UNKNOWN,
            exponent if exponent < -MAX_EXPONENT => Self::ZERO.widened(rad + mid.upper()),
            _ => Self { mid, rad },
        }
    }

    fn whole(value: &UBig) -> Self {
        Self::new(Float::from_whole(value), Magnitude::ZERO)
    }

    /// The midpoint rounded toward zero, if it is below `2^BITS`.
    pub fn truncated(self) -> IBig {
        self.mid.to_whole()
    }

    /// The natural logarithm of the midpoint's absolute value, to about 53 bits.
    pub(super) fn rough_ln(self) -> f64 {
        (2.0 * self.mid.fraction()).ln() + (self.mid.exponent - 1) as f64 * std::f64::consts::LN_2
    }

    /// Refines a 50-bit `guess` by a `step` that doubles its good bits.
    fn newton(guess: Self, step: impl Fn(Self) -> Self) -> Self {
        let rounds = (Self::BITS as u64).div_ceil(48).next_power_of_two().ilog2();
        (0..rounds).fold(guess, |value, _| step(value).midpoint())
    }
}

impl<const N: usize> Add for Long<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.mid.plus(&other.mid), self.rad + other.rad)
    }
}

impl<const N: usize> Sub for Long<N> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<const N: usize> Neg for Long<N> {
    type Output = Self;

    #[inline]
    fn neg(mut self) -> Self {
        self.mid.negative = !self.mid.negative && !self.mid.is_zero();
        self
    }
}

impl<const N: usize> Mul for Long<N> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let spread = match (self.rad.is_zero(), other.rad.is_zero()) {
            (true, true) => Magnitude::ZERO,
            (true, false) => self.mid.upper() * other.rad,
            (false, true) => self.rad * other.mid.upper(),
            (false, false) => self.mid.upper() * other.rad + self.rad * other.upper(),
        };
        Self::new(self.mid.times(&other.mid), spread)
    }
}

impl<const N: usize> Ball for Long<N> {
    const BITS: i64 = Float::<N>::BITS;
    const COST: u64 = 10 + (N * N / 3) as u64;
    const ZERO: Self = Self { mid: Float::ZERO, rad: Magnitude::ZERO };
    const ONE: Self = Self { mid: Float::ONE, rad: Magnitude::ZERO };
    const UNKNOWN: Self = Self { mid: Float::ZERO, rad: Magnitude::INFINITE };

    fn exact(value: f64) -> Self {
        if !value.is_finite() {
            return Self::UNKNOWN;
        }
        Self { mid: Float::from_f64(value), rad: Magnitude::ZERO }
    }

    fn rational(value: &Rational) -> Self {
        let numerator = Self::whole(&value.numerator().unsigned_abs());
        let size = match u32::try_from(value.denominator()) {
            Ok(denominator) => numerator.over(denominator),
            Err(_) => numerator * Self::whole(value.denominator()).recip(),
        };
        if *value.numerator() < IBig::ZERO { -size } else { size }
    }

    fn from_widest(value: &Widest) -> Self {
        Self::new(value.mid.resized(), value.rad)
    }

    fn to_widest(self) -> Widest {
        Widest::new(self.mid.resized(), self.rad)
    }

    fn approximate(self) -> f64 {
        self.mid.to_f64()
    }

    fn midpoint(self) -> Self {
        Self { mid: self.mid, rad: Magnitude::ZERO }
    }

    fn radius(self) -> Magnitude {
        self.rad
    }

    fn widened(self, by: Magnitude) -> Self {
        Self { mid: self.mid, rad: self.rad + by }
    }

    #[inline]
    fn upper(self) -> Magnitude {
        self.mid.upper() + self.rad
    }

    #[inline]
    fn lower(self) -> Magnitude {
        self.mid.lower().reduced_by(self.rad)
    }

    fn is_finite(self) -> bool {
        self.rad.is_finite()
    }

    #[inline]
    fn sign(self) -> Option<Ordering> {
        if self.mid.lower() > self.rad {
            Some(if self.mid.negative { Ordering::Less } else { Ordering::Greater })
        } else {
            self.rad.is_zero().then_some(Ordering::Equal)
        }
    }

    fn outweighs(self, other: Self) -> bool {
        self.mid.outweighs(&other.mid)
    }

    fn as_integer(self) -> Option<i64> {
        self.mid.as_integer().filter(|_| self.rad.is_zero())
    }

    fn scaled(mut self, exponent: i64) -> Self {
        if !self.mid.is_zero() {
            self.mid.exponent += exponent;
        }
        Self::new((self.mid, Magnitude::ZERO), self.rad.scaled(exponent))
    }

    fn over(self, divisor: u32) -> Self {
        Self::new(self.mid.over(divisor), self.rad / Magnitude::of(divisor.into()))
    }

    fn abs(mut self) -> Self {
        self.mid.negative = false;
        self
    }

    fn recip(self) -> Self {
        if !self.excludes_zero() {
            return Self::UNKNOWN;
        }
        let x = self.midpoint().abs();
        let guess = Self::exact(1.0 / x.mid.fraction()).scaled(-x.mid.exponent);
        let y = Self::newton(guess, |y| y + y * (Self::ONE - x * y));
        let y = if self.mid.negative { -y } else { y };
        // Whatever y is, 1/x - y = (1 - xy)/x.
        y.widened((Self::ONE - self * y).upper() / self.lower())
    }

    fn sqrt(self) -> Self {
        if !self.is_positive() {
            return if self.is_zero() { self } else { Self::UNKNOWN };
        }
        let (x, half) = (self.midpoint(), self.mid.exponent >> 1);
        let rough = x.scaled(-2 * half).approximate().sqrt();
        let mut root = Self::exact(rough).scaled(half);
        if root * root != x {
            let guess = Self::exact(1.0 / rough).scaled(-half);
            let inverse = Self::newton(guess, |y| y + (y * (Self::ONE - x * y * y)).scaled(-1));
            root = (x * inverse).midpoint();
        }
        // Whatever y > 0 is, |√x - y| ≤ |x - y²|/y.
        root.widened((self - root * root).upper() / root.lower())
    }

    fn exp(self) -> Self {
        elementary::exp(self)
    }

    fn ln(self) -> Self {
        elementary::ln(self)
    }

    fn sin(self) -> Self {
        elementary::sinusoid(self, 1)
    }

    fn cos(self) -> Self {
        elementary::sinusoid(self, 0)
    }

    fn atan(self) -> Self {
        elementary::atan(self)
    }

    fn pi() -> Self {
        Self::from_widest(&elementary::PI)
    }
}
