//! Boxes of complex numbers about the real line. A function that is analytic and bounded on one
//! is close to a polynomial on the piece of the line within it.

use super::interval::Interval;
use super::tape::Enclosure;
use crate::expr::Function;

/// Each covers a few roundings.
const UP: f64 = 1.0 + 4.0 * f64::EPSILON;
const DOWN: f64 = 1.0 - 4.0 * f64::EPSILON;

/// An operation gives `None` unless it is analytic all over the box.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    real: Interval,
    /// How far it reaches above the real line, and below.
    height: f64,
    /// The modulus, which may exclude zero though the box of a product does not.
    pub size: Interval,
}

/// At least the product of two bounds that are not negative.
fn above(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b * UP + f64::MIN_POSITIVE }
}

impl Region {
    pub fn new(real: Interval, height: f64) -> Self {
        Self::with_size(real, height, Interval::ALL)
    }

    fn with_size(real: Interval, height: f64, size: Interval) -> Self {
        let (real, height) = (real.meet(Interval::within(size.high)), height.min(size.high));
        let (long, short) = (real.most().max(height), real.most().min(height));
        let slope = if short < long { (short / long).max(1e-9) } else { 1.0 };
        let furthest = if short == 0.0 { long } else { above(long, (1.0 + slope * slope).sqrt()) };
        Self { real, height, size: size.meet(Interval::new(real.least(), furthest)) }
    }

    fn exp(self) -> Self {
        let size = self.real.exp();
        let least_cos = (DOWN - above(self.height, self.height) / 2.0 * UP).max(-1.0);
        let real = size * Interval::new(least_cos, 1.0);
        Self::with_size(real, above(size.high, self.height), size)
    }

    fn ln(self) -> Option<Self> {
        let run = self.real.recip().filter(|_| self.real.low > 0.0)?;
        let angle = Interval::about(above(self.height, run.high).atan());
        Some(Self::new(self.size.ln(), angle.high))
    }

    /// At least the modulus of the function's derivative.
    fn steepest(self, function: Function) -> Option<Interval> {
        let (nearest, height) =
            (Interval::point(self.real.least()), Interval::new(0.0, self.height));
        // No derivative of the digamma function is larger off the line than on it.
        let polygamma = |order: u8| Some(self.real.map(Function::Polygamma(order))?.abs());
        match function {
            Function::Sin | Function::Cos => Some(Interval::about(self.height.exp())),
            Function::Erf => {
                Some((height.square() - nearest.square()).exp() * Interval::point(2.0))
            }
            Function::Atan => (nearest.square() + (Interval::ONE - height).square()).recip(),
            Function::LnGamma => Some(polygamma(0)? + height * polygamma(1)?),
            Function::Polygamma(order) => polygamma(order.checked_add(1)?),
            _ => None,
        }
    }
}

impl Enclosure for Region {
    fn constant(&self, value: Interval) -> Self {
        Self { real: value, height: 0.0, size: value.abs() }
    }

    fn plus(&self, other: &Self) -> Self {
        let (a, b) = (self.size, other.size);
        let size =
            Interval::new((a.low - b.high).max(b.low - a.high) * DOWN, (a.high + b.high) * UP);
        Self::with_size(self.real + other.real, (self.height + other.height) * UP, size)
    }

    fn times(&self, other: &Self) -> Self {
        let real = self.real * other.real + Interval::within(above(self.height, other.height));
        let height = above(self.real.most(), other.height) + above(self.height, other.real.most());
        Self::with_size(real, height, self.size * other.size)
    }

    fn squared(&self) -> Self {
        let real = self.real.square() - Interval::new(0.0, above(self.height, self.height));
        Self::with_size(real, 2.0 * above(self.real.most(), self.height), self.size.square())
    }

    fn recip(&self) -> Option<Self> {
        let size = self.size.recip()?;
        let height = above(above(self.height, size.high), size.high);
        Some(Self::with_size(self.real * size * size, height, size))
    }

    fn real_power(&self, exponent: Interval) -> Option<Self> {
        Some(self.ln()?.scaled(exponent).exp())
    }

    fn map(&self, function: Function) -> Option<Self> {
        match function {
            _ if self.height == 0.0 => Some(self.constant(self.real.map(function)?)),
            Function::Exp => Some(self.exp()),
            Function::Ln => self.ln(),
            _ => {
                let spread = above(self.steepest(function)?.most(), self.height);
                Some(Self::new(self.real.map(function)? + Interval::within(spread), spread))
            }
        }
    }
}
