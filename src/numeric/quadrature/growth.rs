//! The leading terms of a value as `t` grows without bound, with the rest taken into the last.
//!
//! This bounds an integrand all the way to an infinite limit, or to a singular one at `1/t`.

use std::cmp::Ordering;
use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, TAU};

use super::interval::Interval;
use super::tape::Enclosure;
use super::term::{Exponent, Start, Term, cancelling_sum};
use crate::expr::Function;

const HALF: Interval = Interval::point(0.5);
const MINUS_ONE: Interval = Interval::point(-1.0);

#[derive(Clone, Debug)]
pub struct Growth {
    /// The greatest first.
    terms: Vec<Term>,
    start: Start,
    most_terms: usize,
}

impl Growth {
    /// `t^power`, for `t` from `start` on.
    pub fn power_of_t(power: f64, start: f64, most_terms: usize) -> Self {
        let term =
            Term { factor: Interval::ONE, exponent: Exponent::power(Interval::point(power)) };
        Self { terms: vec![term], start: Start::new(start), most_terms }
    }

    /// The integral over `t`, or the sum at whole `t`, if it converges absolutely.
    pub fn tail(&self, over_integers: bool) -> Option<Interval> {
        let add = |sum, term: &Term| Some(sum + term.tail(self.start, over_integers)?);
        self.terms.iter().try_fold(Interval::ZERO, add)
    }

    /// Whether it stays above a multiple of `1/t`, or below a negative one.
    pub fn diverges(&self) -> bool {
        self.factored().is_some_and(|(lead, _)| lead.powers(self.start).low >= -1.0)
    }

    pub fn vanishes(&self) -> bool {
        let fades = |term: &Term| !term.grows() && !term.exponent.is_constant();
        self.terms.iter().all(|term| term.factor.is_bounded() && fades(term))
    }

    #[cfg(test)]
    pub fn at(&self, t: f64) -> Interval {
        self.terms.iter().fold(Interval::ZERO, |sum, term| sum + term.at(t))
    }

    fn sum(&self, terms: impl IntoIterator<Item = Term>) -> Self {
        let mut sorted: Vec<Term> = Vec::with_capacity(2 * self.most_terms);
        for term in terms {
            let orders = sorted.iter().map(|known| term.exponent.compare(&known.exponent));
            match orders.enumerate().find(|(_, order)| order.is_ge()) {
                Some((at, Ordering::Equal)) => {
                    sorted[at].factor = cancelling_sum(sorted[at].factor, term.factor);
                }
                Some((at, _)) => sorted.insert(at, term),
                None => sorted.push(term),
            }
        }
        sorted.retain(|term| term.factor != Interval::ZERO);
        for term in sorted.split_off(sorted.len().min(self.most_terms)) {
            sorted[self.most_terms - 1].absorb(&term, self.start);
        }
        Self { terms: sorted, ..*self }
    }

    fn range(&self) -> Interval {
        self.terms.iter().fold(Interval::ZERO, |sum, term| sum + term.range(self.start))
    }

    fn times_term(&self, factor: &Term) -> Self {
        self.sum(self.terms.iter().map(|term| term.times(factor)))
    }

    /// The value as its leading term times one plus a rest, which is above minus one.
    fn factored(&self) -> Option<(&Term, Self)> {
        let (lead, others) = self.terms.split_first()?;
        let inverse =
            Term { factor: lead.factor.recip()?, exponent: lead.exponent.scaled(MINUS_ONE) };
        let rest = self.sum(others.iter().map(|term| term.times(&inverse)));
        (rest.range().low > -1.0).then_some((lead, rest))
    }

    /// The sign that it has throughout.
    fn sign(&self) -> Option<Interval> {
        let range = self.factored().map_or_else(|| self.range(), |(lead, _)| lead.factor);
        (range.least() > 0.0).then(|| Interval::point(range.low.signum()))
    }

    /// `f(centre + self)` by Taylor's theorem, from the ranges of `f` and two derivatives.
    fn expand(
        &self,
        centre: Interval,
        derivative: impl Fn(u8, Interval) -> Option<Interval>,
    ) -> Option<Self> {
        let value = self.constant(derivative(0, centre)?);
        if self.terms.is_empty() {
            return Some(value);
        }
        let bend = derivative(2, centre + self.range().hull(Interval::ZERO))? * HALF;
        Some(value.plus(&self.scaled(derivative(1, centre)?)).plus(&self.squared().scaled(bend)))
    }

    /// A smooth function of a value that is bounded.
    fn near_its_limit(&self, function: Function) -> Option<Self> {
        let (limit, rest): (Vec<_>, Vec<_>) =
            self.terms.iter().cloned().partition(|term| term.exponent.is_constant());
        let centre = limit.first().map_or(Interval::ZERO, |term| term.factor);
        // A value that is nothing but rounding would hide the term that follows it.
        let derivative = |order, x: Interval| {
            let value = derivative(function, order, x)?;
            let is_wave = matches!(function, Function::Sin | Function::Cos) && x == centre;
            Some(if is_wave && cancelling_sum(value + x, -x) == Interval::ZERO {
                Interval::ZERO
            } else {
                value
            })
        };
        Self { terms: rest, ..*self }.expand(centre, derivative)
    }

    fn exp(&self) -> Option<Self> {
        let (growing, rest): (Vec<_>, Vec<_>) = self.terms.iter().cloned().partition(Term::grows);
        let add = |sum: Exponent, term: &Term| sum.plus(&term.as_exponent(self.start));
        let exponent = growing.iter().fold(Exponent::default(), add);
        let bounded = Self { terms: rest, ..*self }.near_its_limit(Function::Exp)?;
        Some(bounded.times_term(&Term { factor: Interval::ONE, exponent }))
    }

    fn ln(&self) -> Option<Self> {
        let (lead, rest) = self.factored()?;
        let small = rest.expand(Interval::ONE, |order, x| derivative(Function::Ln, order, x))?;
        let constant = Term::constant(lead.factor.map(Function::Ln)?);
        Some(self.sum(lead.exponent.terms().chain([constant]).chain(small.terms)))
    }

    /// A power, from that of an interval which is given any exponent.
    fn power(
        &self,
        exponent: Interval,
        of_factor: impl Fn(Interval) -> Option<Interval>,
    ) -> Option<Self> {
        let (lead, rest) = self.factored()?;
        let lead =
            Term { factor: of_factor(lead.factor)?, exponent: lead.exponent.scaled(exponent) };
        let near_one = rest.expand(Interval::ONE, |order, x| {
            let lowered = |by: u8| exponent - Interval::point(by.into());
            Some((0..order).fold(x.real_power(lowered(order))?, |value, by| value * lowered(by)))
        })?;
        Some(near_one.times_term(&lead))
    }

    /// A function of a value that leaves every bound on one side.
    fn far_out(&self, function: Function) -> Option<Self> {
        let sign = self.sign()?;
        let size = self.scaled(sign);
        match function {
            Function::Atan => {
                let rest = size.recip()?.near_its_limit(function)?.scaled(MINUS_ONE);
                Some(rest.plus(&self.constant(Interval::about(FRAC_PI_2))).scaled(sign))
            }
            // 1 - erf x is exp(-x²)/(x√π) times a number between 1 - 1/(2x²) and 1.
            Function::Erf => {
                let inverse = size.recip()?;
                let share = inverse.squared().scaled(Interval::new(-0.5, 0.0));
                let gauss = size.squared().scaled(MINUS_ONE).exp()?.times(&inverse);
                let rest = gauss.times(&share.plus(&self.constant(Interval::ONE)));
                let rest = rest.scaled(-Interval::about(FRAC_2_SQRT_PI) * HALF);
                Some(rest.plus(&self.constant(Interval::ONE)).scaled(sign))
            }
            // Stirling's series, whose first term left out bounds the rest.
            Function::LnGamma => {
                let lead = self.plus(&self.constant(-HALF)).times(&self.ln()?);
                let rest = self.recip()?.scaled(Interval::new(0.0, 0.084));
                let constant = self.constant(Interval::about(TAU).ln() * HALF);
                Some(lead.plus(&self.scaled(MINUS_ONE)).plus(&constant).plus(&rest))
            }
            Function::Polygamma(0) => {
                Some(self.ln()?.plus(&self.recip()?.scaled(Interval::new(-1.0, -0.5))))
            }
            _ => None,
        }
    }
}

impl Enclosure for Growth {
    fn constant(&self, value: Interval) -> Self {
        self.sum([Term::constant(value)])
    }

    fn plus(&self, other: &Self) -> Self {
        self.sum(self.terms.iter().chain(&other.terms).cloned())
    }

    fn times(&self, other: &Self) -> Self {
        self.sum(self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| a.times(b))))
    }

    fn squared(&self) -> Self {
        match self.terms.as_slice() {
            [only] => self.sum([Term { factor: only.factor.square(), ..only.times(only) }]),
            _ => self.times(self),
        }
    }

    fn recip(&self) -> Option<Self> {
        self.power(MINUS_ONE, |factor| factor.recip())
            .or_else(|| Some(self.constant(self.range().recip()?)))
    }

    fn real_power(&self, exponent: Interval) -> Option<Self> {
        self.power(exponent, |factor| factor.real_power(exponent))
            .or_else(|| Some(self.constant(self.range().real_power(exponent)?)))
    }

    fn map(&self, function: Function) -> Option<Self> {
        let grows = self.terms.iter().any(Term::grows);
        let expansion = match function {
            Function::Exp => self.exp(),
            Function::Ln => self.ln(),
            Function::Abs => Some(self.scaled(self.sign().unwrap_or(Interval::within(1.0)))),
            Function::Sign => self.sign().map(|sign| self.constant(sign)),
            // In one term there is no room for how it nears its limit.
            Function::Erf | Function::Atan if self.most_terms == 1 => None,
            _ if grows => self.far_out(function),
            _ => self.near_its_limit(function),
        };
        expansion.or_else(|| Some(self.constant(self.range().map(function)?)))
    }
}

/// The range of a function, or of its first or second derivative.
fn derivative(function: Function, order: u8, x: Interval) -> Option<Interval> {
    let twice = x + x;
    match (function, order) {
        (_, 0) | (Function::Exp, _) => x.map(function),
        (Function::Ln, 1) => x.recip(),
        (Function::Ln, _) => Some(-x.square().recip()?),
        (Function::Sin, _) => derivative(Function::Cos, order - 1, x),
        (Function::Cos, _) => Some(-derivative(Function::Sin, order - 1, x)?),
        (Function::Atan, 1) => (Interval::ONE + x.square()).recip(),
        (Function::Atan, _) => Some(-twice * derivative(function, 1, x)?.square()),
        (Function::Erf, 1) => Some((-x.square()).exp() * Interval::about(FRAC_2_SQRT_PI)),
        (Function::Erf, _) => Some(-twice * derivative(function, 1, x)?),
        (Function::LnGamma, _) => x.map(Function::Polygamma(order - 1)),
        (Function::Polygamma(own), _) => x.map(Function::Polygamma(own.checked_add(order)?)),
        _ => None,
    }
}
