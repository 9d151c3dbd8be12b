//! Ranges of real numbers. A ball cannot say "positive, and as small or as large as you like".

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::hash::{Hash, Hasher};
use std::ops::{Add, Mul, Neg, Sub};

use super::tape::Enclosure;
use crate::expr::Function;
use crate::numeric::ball::{Ball, Fast, Magnitude};
use crate::numeric::scalar;

/// The relative error allowed to the platform's functions, and one rounding more.
const LIBM: f64 = 5.0 * f64::EPSILON;
/// Where `ln Γ` is least, and that least value.
const GAMMA_TROUGH: Interval = Interval::new(1.46, 1.47);
const LEAST_LN_GAMMA: f64 = -0.1215;

/// Finite numbers from `low` to `high`. An infinite end says that there is no bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Eq for Interval {}

impl Hash for Interval {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero turns a negative zero into the one that it equals.
        ((self.low + 0.0).to_bits(), (self.high + 0.0).to_bits()).hash(state);
    }
}

impl Interval {
    pub const ZERO: Self = Self::point(0.0);
    pub const ONE: Self = Self::point(1.0);
    /// Any share of something.
    pub const SHARE: Self = Self::new(0.0, 1.0);
    pub const ALL: Self = Self::within(f64::INFINITY);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    pub const fn within(bound: f64) -> Self {
        Self::new(-bound, bound)
    }

    /// What a function of the platform may have meant by `value`.
    pub fn about(value: f64) -> Self {
        let value = value.clamp(f64::MIN, f64::MAX);
        let slack = value.abs() * LIBM + f64::MIN_POSITIVE;
        Self::new(value - slack, value + slack)
    }

    pub fn of<B: Ball>(ball: B) -> Self {
        let middle = ball.approximate().clamp(f64::MIN, f64::MAX);
        let error = (ball - B::exact(middle)).upper().to_f64();
        if middle.is_nan() || error.is_nan() {
            return Self::ALL;
        }
        let range = Self::point(middle) + Self::within(error);
        match ball.sign() {
            Some(sign) if sign.is_gt() => range.at_least(0.0),
            Some(sign) if sign.is_lt() => -(-range).at_least(0.0),
            _ => range,
        }
    }

    pub fn to_ball<B: Ball>(self) -> B {
        if let Some(value) = self.as_point() {
            return B::exact(value);
        }
        let middle = self.low.midpoint(self.high);
        let radius = (self.high - middle).max(middle - self.low).next_up();
        B::exact(middle).widened(Magnitude::of(radius))
    }

    /// At least the absolute value.
    pub fn most(self) -> f64 {
        self.high.max(-self.low)
    }

    /// At most the absolute value.
    pub fn least(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub fn is_bounded(self) -> bool {
        self.most() < f64::INFINITY
    }

    pub fn as_point(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The part of one range of a value that lies in another.
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn at_least(self, bound: f64) -> Self {
        Self::new(self.low.max(bound), self.high)
    }

    pub fn abs(self) -> Self {
        Self::new(self.least(), self.most())
    }

    pub fn square(self) -> Self {
        self.abs() * self.abs()
    }

    pub fn exp(self) -> Self {
        let at = |x: f64| if x == 0.0 { Self::ONE } else { Self::about(x.exp()) };
        Self::new(at(self.low).low.max(0.0), at(self.high).high)
    }

    /// Of the positive part of the range.
    pub fn ln(self) -> Self {
        let at = |x: f64| if x == 1.0 { Self::ZERO } else { Self::about(x.ln()) };
        Self::new(at(self.low.max(0.0)).low, at(self.high.max(0.0)).high)
    }

    /// The range of a sine or cosine, which has a crest at `crest`.
    fn wave(self, function: Function, crest: f64) -> Option<Self> {
        let slack = 1e-12 * (1.0 + self.most());
        if self.width() + slack > TAU {
            return Some(Self::within(1.0));
        }
        let passes =
            |at: f64| at + TAU * ((self.low - slack - at) / TAU).ceil() <= self.high + slack;
        let ends = self.between_ends(function)?;
        let low = if passes(crest + PI) { -1.0 } else { ends.low.max(-1.0) };
        Some(Self::new(low, if passes(crest) { 1.0 } else { ends.high.min(1.0) }))
    }

    /// The range of a function that is monotonic here.
    fn between_ends(self, function: Function) -> Option<Self> {
        let at = |x: f64| {
            let (low, high) = scalar::apply(function, Fast::exact(x)).ok()?.ends();
            Some(Self::new(low, high))
        };
        let first = at(self.low)?;
        Some(if self.low == self.high { first } else { first.hull(at(self.high)?) })
    }
}

impl Enclosure for Interval {
    fn constant(&self, value: Interval) -> Self {
        value
    }

    fn plus(&self, other: &Self) -> Self {
        *self + *other
    }

    fn times(&self, other: &Self) -> Self {
        *self * *other
    }

    fn squared(&self) -> Self {
        self.square()
    }

    fn recip(&self) -> Option<Self> {
        if self.high < 0.0 {
            return (-*self).recip().map(Neg::neg);
        }
        let at = |x: f64| match 1.0 / x {
            exact if exact.is_normal() && x.to_bits().trailing_zeros() >= 52 => Self::point(exact),
            rounded => Self::new(rounded.next_down().max(0.0), rounded.next_up()),
        };
        (self.low > 0.0).then(|| Self::new(at(self.high).low, at(self.low).high))
    }

    fn real_power(&self, exponent: Interval) -> Option<Self> {
        let is_defined = self.low > 0.0 || (self.low == 0.0 && exponent.low > 0.0);
        is_defined.then(|| (self.ln() * exponent).exp())
    }

    fn map(&self, function: Function) -> Option<Self> {
        let x = *self;
        // Beyond this, a function that levels off is at its limit to every digit.
        let near = Self::new(x.low.clamp(-1e100, 1e100), x.high.clamp(-1e100, 1e100));
        let sign = |x: f64| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0));
        match function {
            Function::Exp => Some(x.exp()),
            Function::Ln => (x.low > 0.0).then(|| x.ln()),
            Function::Abs => Some(x.abs()),
            Function::Sign => Some(Self::new(sign(x.low), sign(x.high))),
            Function::Sin => x.wave(function, FRAC_PI_2),
            Function::Cos => x.wave(function, 0.0),
            Function::Atan => near.between_ends(function),
            Function::Erf => Some(near.between_ends(function)?.meet(Self::within(1.0))),
            Function::LnGamma if x.low < GAMMA_TROUGH.high && x.high > GAMMA_TROUGH.low => {
                Some(x.between_ends(function)?.hull(Self::point(LEAST_LN_GAMMA)))
            }
            Function::LnGamma | Function::Polygamma(_) => x.between_ends(function),
        }
    }
}

/// Rounded downward, and exact if it can be.
fn sum_down(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let part = sum - a;
    let error = (a - (sum - part)) + (b - part);
    if error >= 0.0 { sum } else { sum.next_down() }
}

/// Rounded downward, but never across zero, and exact for the numbers that are drawn.
#[inline]
fn product_down(a: f64, b: f64) -> f64 {
    let product = a * b;
    let spare_bits = |x: f64| (x.to_bits() | 1 << 52).trailing_zeros();
    let is_exact = spare_bits(a) + spare_bits(b) >= 53 || a.abs() == 1.0 || b.abs() == 1.0;
    if a == 0.0 || b == 0.0 || (product == 0.0 && product.is_sign_positive()) {
        0.0
    } else if is_exact && product.is_normal() {
        product
    } else {
        product.next_down()
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(sum_down(self.low, other.low), -sum_down(-self.high, -other.high))
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        // With each range reaching above zero, the signs tell which corners matter.
        let upright = |x: Self| if x.high <= 0.0 { (-x, true) } else { (x, false) };
        let ((a, is_a_flipped), (b, is_b_flipped)) = (upright(self), upright(other));
        let high = -product_down(-a.high, b.high);
        let product = match (a.low >= 0.0, b.low >= 0.0) {
            (true, true) => Self::new(product_down(a.low, b.low), high),
            (true, false) => Self::new(product_down(a.high, b.low), high),
            (false, true) => Self::new(product_down(a.low, b.high), high),
            (false, false) => Self::new(
                product_down(a.low, b.high).min(product_down(a.high, b.low)),
                high.max(-product_down(-a.low, b.low)),
            ),
        };
        if is_a_flipped == is_b_flipped { product } else { -product }
    }
}
