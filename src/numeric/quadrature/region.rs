//! Boxes of complex numbers about the real line. A function that is analytic and bounded on one
//! is close to a polynomial on the piece of the line within it.

use super::interval::Interval;
use super::tape::Enclosure;
use crate::expr::Function;

/// An operation gives `None` unless it is analytic all over the box.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    real: Interval,
    /// As far below zero as above.
    imaginary: Interval,
    /// The modulus, which may exclude zero though the box of a product does not.
    pub size: Interval,
}

impl Region {
    pub fn new(real: Interval, height: f64) -> Self {
        Self::with_size(real, Interval::within(height), Interval::ALL)
    }

    fn with_size(real: Interval, imaginary: Interval, size: Interval) -> Self {
        let reach = Interval::within(size.high);
        let (real, imaginary) = (real.meet(reach), Interval::within(imaginary.most()).meet(reach));
        let furthest = Interval::about(real.most().hypot(imaginary.high)).high;
        Self { real, imaginary, size: size.meet(Interval::new(real.least(), furthest)) }
    }

    fn exp(self) -> Option<Self> {
        let (size, angle) = (self.real.exp(), self.imaginary);
        let (cos, sin) = (angle.map(Function::Cos)?, angle.map(Function::Sin)?);
        Some(Self::with_size(size * cos, size * sin, size))
    }

    fn ln(self) -> Option<Self> {
        let run = self.real.recip().filter(|_| self.real.low > 0.0)?;
        Some(Self::new(self.size.ln(), (self.imaginary * run).map(Function::Atan)?.most()))
    }

    /// At least the modulus of the function's derivative.
    fn steepest(self, function: Function) -> Option<Interval> {
        let (nearest, height) = (Interval::point(self.real.least()), self.imaginary.abs());
        // No derivative of the digamma function is larger off the line than on it.
        let polygamma = |order: u8| Some(self.real.map(Function::Polygamma(order))?.abs());
        match function {
            Function::Sin | Function::Cos => Some(height.exp()),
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
        Self { real: value, imaginary: Interval::ZERO, size: value.abs() }
    }

    fn plus(&self, other: &Self) -> Self {
        let size = Interval::new((self.size - other.size).least(), (self.size + other.size).high);
        Self::with_size(self.real + other.real, self.imaginary + other.imaginary, size)
    }

    fn times(&self, other: &Self) -> Self {
        let real = self.real * other.real - self.imaginary * other.imaginary;
        let height =
            self.real.abs() * other.imaginary.abs() + self.imaginary.abs() * other.real.abs();
        Self::with_size(real, height, self.size * other.size)
    }

    fn squared(&self) -> Self {
        let half = self.real.abs() * self.imaginary.abs();
        let real = self.real.square() - self.imaginary.square();
        Self::with_size(real, half + half, self.size.square())
    }

    fn recip(&self) -> Option<Self> {
        let size = self.size.recip()?;
        Some(Self::with_size(self.real * size * size, self.imaginary.abs() * size * size, size))
    }

    fn real_power(&self, exponent: Interval) -> Option<Self> {
        self.ln()?.scaled(exponent).exp()
    }

    fn map(&self, function: Function) -> Option<Self> {
        match function {
            _ if self.imaginary == Interval::ZERO => Some(self.constant(self.real.map(function)?)),
            Function::Exp => self.exp(),
            Function::Ln => self.ln(),
            _ => {
                let spread = (self.steepest(function)? * self.imaginary).most();
                Some(Self::new(self.real.map(function)? + Interval::within(spread), spread))
            }
        }
    }
}
