//! One-dimensional integrals and infinite sums, with their error enclosed.
//!
//! The integrand is [traced](trace) to scalar operations, which are run on whole ranges to
//! [plan] pieces: Gauss's rule where it is analytic, its range where it is not, and its
//! [leading terms](growth) toward an infinite or singular end. The nodes' values come from the
//! same operations in `f64` balls, and from the machine where those are too wide.

mod gauss;
mod growth;
mod interval;
mod plan;
mod region;
mod tape;
mod term;
#[cfg(test)]
mod tests;
mod trace;

use super::ball::Ball;
use super::fault::{Fault, Trouble};
use super::machine::Machine;
use super::point::Point;
use super::program::Step;
use super::scalar;
use crate::expr::Integral;
use interval::Interval;
use plan::{Arm, Failure, Planner};
use tape::Tape;
pub use trace::MAX_OPERATIONS as MAX_INTEGRAND;

/// The relative error that is aimed at, in bits.
const FAST_ACCURACY: i32 = 25;
const LONG_ACCURACY: i32 = 42;

/// The value of the integral that `step` computes.
pub fn integrate<B: Ball>(
    machine: &mut Machine<B>,
    step: &Step,
    integral: Integral,
    point: &Point,
) -> Result<B, Fault> {
    let here = |trouble| Fault { trouble, node: step.node };
    let limit = |id: Option<_>| id.map(|id| machine.value(id).map(|limit| limit[0])).transpose();
    let (from, to) = (limit(integral.from)?, limit(integral.to)?);
    let over_integers = integral.over_integers;
    let first = from.filter(|_| over_integers).map(scalar::whole).transpose().map_err(here)?;
    let length = from.zip(to).map(|(from, to)| to - from);
    if length.is_some_and(B::is_zero) {
        return Ok(B::ZERO);
    }
    let mut tape = trace::trace(machine, step, integral, point)?;
    if let Some((from, length)) = from.zip(length).filter(|(_, length)| !length.excludes_zero()) {
        let mean = tape.value(&Interval::of(from.widened(length.upper())));
        let mean = mean.filter(|mean| mean.is_bounded()).ok_or(here(Trouble::Unsure))?;
        return Ok(length * mean.to_ball());
    }
    let (sign, from, to) =
        if length.is_some_and(B::is_negative) { (-B::ONE, to, from) } else { (B::ONE, from, to) };
    let arms = if let Some(first) = first.filter(|_| tape.alternates()) {
        tape = tape.paired(first);
        vec![Arm { origin: B::integer(first), step: B::integer(2), is_endless: true }]
    } else if !over_integers && is_singular_at_zero(&tape, from, to) {
        [arms(from, Some(B::ZERO)), arms(Some(B::ZERO), to)].concat()
    } else {
        arms(from, to)
    };

    let bits = if B::BITS > 64 { LONG_ACCURACY } else { FAST_ACCURACY };
    let ranges = arms.iter().map(Arm::range).collect();
    let planner = Planner { tape, arms: ranges, over_integers, bits, cost: 0 };
    let (plan, tape) = (planner.plan(), &planner.tape);
    machine.charge(plan.cost / B::COST).map_err(here)?;
    let mut height = |arm: usize, u: B| {
        let x = arms[arm].origin + arms[arm].step * u;
        // The machine knows `(-1)^k` at whole numbers alone.
        if tape.first_of_pair.is_some() {
            let pair = tape.value(&Interval::of(x)).ok_or(here(Trouble::Unresolved))?;
            return Ok(pair.to_ball());
        }
        machine.iterate(step, integral.body, x, point)?;
        machine.value(integral.body).map(|value| value[0])
    };
    let pieces = plan.pieces.as_ref().map_err(|failure| match *failure {
        Failure::Diverges => here(Trouble::Diverges),
        Failure::Unbounded { arm, at, .. } => {
            let cause = height(arm, B::exact(if over_integers { at.floor() } else { at })).err();
            let is_no_pole =
                |it: &Fault| it.trouble.is_certain() && it.trouble != Trouble::Singular;
            let trouble =
                if plan.is_merely_hard { Trouble::Unresolved } else { Trouble::NoConvergence };
            cause.filter(is_no_pole).unwrap_or(here(trouble))
        }
    })?;
    let mut total = B::ZERO;
    for &(piece, method) in pieces {
        let stride = if over_integers { B::ONE } else { arms[piece.arm].step.abs() };
        total = total + piece.value(method, stride, over_integers, |u| height(piece.arm, u))?;
    }
    Ok(sign * total)
}

/// Whether the range holds zero, and the integrand has no value there, as `sin x / x` has none.
fn is_singular_at_zero<B: Ball>(tape: &Tape, from: Option<B>, to: Option<B>) -> bool {
    from.is_none_or(B::is_negative)
        && to.is_none_or(B::is_positive)
        && tape.value(&Interval::ZERO).is_none()
}

/// Arms that cover the range. Each finite limit is an origin, since it may be singular.
fn arms<B: Ball>(from: Option<B>, to: Option<B>) -> Vec<Arm<B>> {
    let endless = |origin, step| Arm { origin, step, is_endless: true };
    match (from, to) {
        (Some(from), Some(to)) => {
            let half = (to - from).scaled(-1);
            let arm = |origin, step| Arm { origin, step, is_endless: false };
            vec![arm(from, half), arm(to, -half)]
        }
        (Some(from), None) => vec![endless(from, B::ONE)],
        (None, Some(to)) => vec![endless(to, -B::ONE)],
        (None, None) => vec![endless(B::ZERO, B::ONE), endless(B::ZERO, -B::ONE)],
    }
}

impl<B: Ball> Arm<B> {
    fn range(&self) -> Arm<Interval> {
        let (origin, step) = (Interval::of(self.origin), Interval::of(self.step));
        Arm { origin, step, is_endless: self.is_endless }
    }
}
