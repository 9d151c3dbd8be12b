//! An integrand at one point of its symbols, as scalar operations that run on whole ranges.

use super::interval::Interval;
use crate::expr::Function;
use crate::numeric::{Fast, scalar};

/// What is known of a value while the variable runs over some set. An operation gives `None`
/// where it may be undefined.
pub trait Enclosure: Clone {
    /// A constant, over the same set as `self`.
    fn constant(&self, value: Interval) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn recip(&self) -> Option<Self>;
    /// Of a base that is not negative.
    fn real_power(&self, exponent: Interval) -> Option<Self>;
    fn map(&self, function: Function) -> Option<Self>;

    fn squared(&self) -> Self {
        self.times(self)
    }

    fn scaled(&self, factor: Interval) -> Self {
        self.times(&self.constant(factor))
    }

    fn whole_power(&self, exponent: u64) -> Self {
        match exponent {
            0 => self.constant(Interval::ONE),
            1 => self.clone(),
            _ if exponent.is_multiple_of(2) => self.whole_power(exponent / 2).squared(),
            _ => self.whole_power(exponent - 1).times(self),
        }
    }
}

/// At one point.
impl Enclosure for Fast {
    fn constant(&self, value: Interval) -> Self {
        value.to_ball()
    }

    fn plus(&self, other: &Self) -> Self {
        *self + *other
    }

    fn times(&self, other: &Self) -> Self {
        *self * *other
    }

    fn recip(&self) -> Option<Self> {
        scalar::recip(*self).ok()
    }

    fn real_power(&self, exponent: Interval) -> Option<Self> {
        scalar::power(*self, exponent.to_ball()).ok()
    }

    fn map(&self, function: Function) -> Option<Self> {
        scalar::apply(function, *self).ok()
    }
}

/// The position of an operation on its tape.
pub type Slot = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Variable,
    Constant(Interval),
    Add(Slot, Slot),
    Mul(Slot, Slot),
    Recip(Slot),
    WholePower(Slot, u64),
    RealPower(Slot, Interval),
    Map(Function, Slot),
    /// A sign like `(-1)^k`, at even and at odd values of the variable.
    Alternating([i8; 2]),
}

impl Operation {
    fn with_operands(mut self, mut slot: impl FnMut(Slot) -> Slot) -> Self {
        match &mut self {
            Self::Variable | Self::Constant(_) | Self::Alternating(_) => {}
            Self::Add(a, b) | Self::Mul(a, b) => (*a, *b) = (slot(*a), slot(*b)),
            Self::Recip(a) | Self::WholePower(a, _) | Self::RealPower(a, _) | Self::Map(_, a) => {
                *a = slot(*a);
            }
        }
        self
    }
}

/// Each operation's operands come before it, and the last gives the integrand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tape {
    pub operations: Vec<Operation>,
    /// If the terms of a series are taken in pairs, the first of the two.
    pub first_of_pair: Option<Slot>,
}

impl Tape {
    /// Without the arithmetic that the integrand does not use, as the other entries of a matrix.
    /// What may be undefined stays, since then the integrand is.
    pub fn pruned(self) -> Self {
        use Operation::{Add, Constant, Mul};
        let mut is_used: Vec<_> = self
            .operations
            .iter()
            .map(|it| !matches!(it, Constant(_) | Add(..) | Mul(..)))
            .collect();
        for (at, operation) in self.operations.iter().enumerate().rev() {
            operation.with_operands(|slot| {
                is_used[slot] |= is_used[at];
                slot
            });
        }
        let (mut operations, mut moved) = (Vec::new(), Vec::with_capacity(is_used.len()));
        for (operation, is_used) in self.operations.into_iter().zip(is_used) {
            moved.push(operations.len());
            operations.extend(is_used.then(|| operation.with_operands(|slot| moved[slot])));
        }
        Self { operations, first_of_pair: None }
    }

    pub fn alternates(&self) -> bool {
        self.operations.iter().any(|operation| matches!(operation, Operation::Alternating(_)))
    }

    /// The sum of the terms at `k` and `k + 1`, which is smooth where `k` has the parity of `first`.
    pub fn paired(&self, first: i64) -> Self {
        let mut operations = vec![Operation::Variable];
        for offset in 0..2 {
            operations.push(Operation::Constant(Interval::point(offset as f64)));
            let base = operations.len();
            operations.extend(self.operations.iter().map(|&operation| match operation {
                Operation::Variable => Operation::Add(0, base - 1),
                Operation::Alternating(signs) => {
                    let sign = signs[(first + offset).rem_euclid(2) as usize];
                    Operation::Constant(Interval::point(sign.into()))
                }
                _ => operation.with_operands(|slot| base + slot),
            }));
        }
        let first_of_pair = self.operations.len() + 1;
        operations.push(Operation::Add(first_of_pair, operations.len() - 1));
        Self { operations, first_of_pair: Some(first_of_pair) }
    }

    pub fn value<E: Enclosure>(&self, variable: &E) -> Option<E> {
        self.values(variable, &[])?.pop()
    }

    /// The value of every operation. Given their ranges on a piece of the real line, an absolute
    /// value or a sign that does not turn there is continued smoothly beyond it.
    pub fn values<E: Enclosure>(&self, variable: &E, on_line: &[Interval]) -> Option<Vec<E>> {
        let mut values: Vec<E> = Vec::with_capacity(self.operations.len());
        for &operation in &self.operations {
            let value = match operation {
                Operation::Variable => variable.clone(),
                Operation::Constant(value) => variable.constant(value),
                Operation::Add(a, b) => values[a].plus(&values[b]),
                Operation::Mul(a, b) => values[a].times(&values[b]),
                Operation::Recip(a) => values[a].recip()?,
                Operation::WholePower(a, exponent) => values[a].whole_power(exponent),
                Operation::RealPower(a, exponent) => values[a].real_power(exponent)?,
                Operation::Alternating(_) => return None,
                Operation::Map(function, a) => match (function, on_line.get(a)) {
                    (Function::Abs, Some(range)) if range.low >= 0.0 => values[a].clone(),
                    (Function::Abs, Some(range)) if range.high <= 0.0 => {
                        values[a].scaled(-Interval::ONE)
                    }
                    (Function::Sign, Some(range)) if range.least() > 0.0 => {
                        variable.constant(Interval::point(range.low.signum()))
                    }
                    _ => values[a].map(function)?,
                },
            };
            values.push(value);
        }
        Some(values)
    }
}
