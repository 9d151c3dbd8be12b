//! Bounds such as `[1, 2] t³ exp(-t²)`, which hold for every `t` from some start on.
//!
//! With `s = ln t`, a term is a factor times the exponential of a sum of scales: `t³` is `exp(3s)`.
//! The factor and each rate may vary with `t`, within their intervals.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::interval::Interval;
use super::tape::Enclosure;

/// Numbers that cancel to this share of their size are taken to cancel exactly, as `sin π` must.
const ROUNDING: f64 = 1.0 / (1u64 << 44) as f64;
/// `ln s` is at most this times `√s`.
const LOG_OVER_ROOT: f64 = 0.74;

/// `t^power s^logs`, but `ln s` if both are zero. The faster it grows, the greater it compares.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Scale {
    power: f64,
    logs: f64,
}

impl Scale {
    const LOG_LOG: Self = Self { power: 0.0, logs: 0.0 };
    const ROOT_LOG: Self = Self { power: 0.0, logs: 0.5 };
    const LOG: Self = Self { power: 0.0, logs: 1.0 };
    const LINEAR: Self = Self { power: 1.0, logs: 0.0 };

    fn range(self, start: Start) -> Interval {
        if self == Self::LOG_LOG {
            return Interval::new(start.log_log.low.max(0.0), f64::INFINITY);
        }
        monomial(Interval::point(self.power), Interval::point(self.logs), start)
    }

    /// The range of this scale over another.
    fn over(self, other: Self, start: Start) -> Interval {
        let gap = |a: f64, b: f64| Interval::point(a) - Interval::point(b);
        match self {
            _ if self == other => Interval::ONE,
            Self::LOG_LOG => Self::ROOT_LOG.over(other, start) * Interval::new(0.0, LOG_OVER_ROOT),
            _ if other == Self::LOG_LOG => Interval::ALL.abs(),
            _ => monomial(gap(self.power, other.power), gap(self.logs, other.logs), start),
        }
    }
}

/// The range of `t^power s^logs`.
fn monomial(power: Interval, logs: Interval, start: Start) -> Interval {
    let first = (power * start.log + logs * start.log_log).exp();
    // The slope of its logarithm in `s`, times `s`, at the start; it moves the way of `power`.
    let slope = power * start.log + logs;
    let rises = power.low >= 0.0 && slope.low >= 0.0;
    let falls = power.high <= 0.0 && slope.high <= 0.0;
    Interval::new(
        if rises { first.low } else { 0.0 },
        if falls { first.high } else { f64::INFINITY },
    )
}

/// The least `t`, which is at least `e`, by its logarithms.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    log: Interval,
    log_log: Interval,
}

impl Start {
    pub fn new(t: f64) -> Self {
        let log = Interval::point(t).ln();
        Self { log, log_log: log.ln() }
    }
}

/// The sum, or zero if it is nothing but rounding.
pub fn cancelling_sum(a: Interval, b: Interval) -> Interval {
    let sum = a + b;
    let cancels = sum.least() == 0.0 && sum.most() <= ROUNDING * a.least();
    if cancels { Interval::ZERO } else { sum }
}

/// Scales with rates that are not zero, the fastest first.
#[derive(Clone, Debug, Default)]
pub struct Exponent(SmallVec<[(Scale, Interval); 2]>);

impl Exponent {
    pub fn power(power: Interval) -> Self {
        Self::default().with(Scale::LOG, power)
    }

    pub fn is_constant(&self) -> bool {
        self.0.is_empty()
    }

    fn with(mut self, scale: Scale, rate: Interval) -> Self {
        let at = self.0.iter().position(|&(known, _)| known <= scale).unwrap_or(self.0.len());
        let is_known = self.0.get(at).is_some_and(|&(known, _)| known == scale);
        let rate = if is_known { cancelling_sum(self.0.remove(at).1, rate) } else { rate };
        if rate != Interval::ZERO {
            self.0.insert(at, (scale, rate));
        }
        self
    }

    pub fn plus(&self, other: &Self) -> Self {
        other.0.iter().fold(self.clone(), |sum, &(scale, rate)| sum.with(scale, rate))
    }

    fn minus(&self, other: &Self) -> Self {
        other.0.iter().fold(self.clone(), |sum, &(scale, rate)| sum.with(scale, -rate))
    }

    pub fn scaled(&self, by: Interval) -> Self {
        Self(self.0.iter().map(|&(scale, rate)| (scale, rate * by)).collect())
    }

    /// Which of the two may be greater in the end. Equal only if they are the same.
    pub fn compare(&self, other: &Self) -> Ordering {
        let Some(&(scale, _)) = self.minus(other).0.first() else { return Ordering::Equal };
        if self.rate(scale).high >= other.rate(scale).high {
            Ordering::Greater
        } else {
            Ordering::Less
        }
    }

    fn rate(&self, scale: Scale) -> Interval {
        self.0.iter().find(|&&(known, _)| known == scale).map_or(Interval::ZERO, |&(_, rate)| rate)
    }

    /// The range of the exponent over a scale.
    fn over(&self, unit: Scale, start: Start) -> Interval {
        let Some(&(fastest, _)) = self.0.first() else { return Interval::ZERO };
        let share = |&(scale, rate): &(Scale, Interval)| rate * scale.over(fastest, start);
        self.0.iter().map(share).fold(Interval::ZERO, |a, b| a + b) * fastest.over(unit, start)
    }

    fn range(&self, start: Start) -> Interval {
        let Some(&(fastest, _)) = self.0.first() else { return Interval::ZERO };
        self.over(fastest, start) * fastest.range(start)
    }

    /// Terms that add up to the exponent.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.0.iter().map(|&(scale, rate)| match scale {
            Scale::LOG_LOG => Term::of(Scale::ROOT_LOG, rate * Interval::new(0.0, LOG_OVER_ROOT)),
            _ => Term::of(scale, rate),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Term {
    pub factor: Interval,
    pub exponent: Exponent,
}

impl Term {
    pub fn constant(factor: Interval) -> Self {
        Self { factor, exponent: Exponent::default() }
    }

    fn of(scale: Scale, factor: Interval) -> Self {
        let exponent = Exponent::power(Interval::point(scale.power));
        Self { factor, exponent: exponent.with(Scale::LOG_LOG, Interval::point(scale.logs)) }
    }

    pub fn times(&self, other: &Self) -> Self {
        Self { factor: self.factor * other.factor, exponent: self.exponent.plus(&other.exponent) }
    }

    pub fn range(&self, start: Start) -> Interval {
        self.factor * self.exponent.range(start).exp()
    }

    #[cfg(test)]
    pub fn at(&self, t: f64) -> Interval {
        let Start { log, log_log } = Start::new(t);
        let part = |&(scale, rate): &(Scale, Interval)| match scale {
            Scale::LOG_LOG => rate * log_log,
            Scale { power, logs } => {
                rate * (Interval::point(power) * log + Interval::point(logs) * log_log).exp()
            }
        };
        self.factor * self.exponent.0.iter().map(part).fold(Interval::ZERO, |a, b| a + b).exp()
    }

    /// Whether it may grow without bound.
    pub fn grows(&self) -> bool {
        self.exponent.0.first().is_some_and(|(_, rate)| rate.high >= 0.0)
    }

    /// The factor that this term has beside another's exponent.
    fn factor_beside(&self, exponent: &Exponent, start: Start) -> Interval {
        self.factor * self.exponent.minus(exponent).range(start).exp()
    }

    /// Takes in a term that is in the end no greater.
    pub fn absorb(&mut self, other: &Self, start: Start) {
        if !other.factor_beside(&self.exponent, start).is_bounded() {
            // A rate that varies is no yardstick, but its upper end is.
            for (_, rate) in self.exponent.0.iter_mut().filter(|(_, rate)| rate.width() > 0.0) {
                *rate = Interval::point(rate.high.max(f64::MIN));
                self.factor = self.factor * Interval::SHARE;
            }
            self.exponent.0.retain(|(_, rate)| *rate != Interval::ZERO);
        }
        self.factor = self.factor + other.factor_beside(&self.exponent, start);
    }

    /// A term that [grows](Self::grows), as an exponent.
    pub fn as_exponent(&self, start: Start) -> Exponent {
        let (power, logs) = (self.exponent.rate(Scale::LOG), self.exponent.rate(Scale::LOG_LOG));
        let own = Scale { power: power.low, logs: logs.low };
        let is_monomial = self
            .exponent
            .0
            .iter()
            .all(|&(scale, _)| scale == Scale::LOG || scale == Scale::LOG_LOG);
        let scale = if is_monomial && own > Scale::LOG_LOG { own } else { Scale::LINEAR };
        let rate = self.factor_beside(&Self::of(scale, Interval::ONE).exponent, start);
        Exponent::default().with(scale, rate)
    }

    /// The range of the powers of `t` that its exponent comes to.
    pub fn powers(&self, start: Start) -> Interval {
        self.exponent.over(Scale::LOG, start)
    }

    /// Its integral over `t` from the start on, or its sum at whole `t`.
    pub fn tail(&self, start: Start, over_integers: bool) -> Option<Interval> {
        let powers = self.powers(start);
        let decay = -(powers + Interval::ONE);
        let integral = (-decay * start.log).exp() * decay.recip().filter(|_| decay.low > 0.0)?;
        let first = (powers * start.log).exp() * Interval::SHARE;
        Some(self.factor * if over_integers { integral + first } else { integral })
    }
}
