//! One-dimensional integrals, by a double-exponential rule that is centred on the integrand's peak.
//!
//! The range is first stretched over the whole line of `u`, on which a convergent integrand dies
//! away at both ends. A scan finds its peak `c` and width `w`; then `u = c + w sinh t`, and the
//! trapezoid rule in `t` is refined until it settles. What does not die away or settle has no
//! value.

use super::ball::Magnitude;
use super::{Ball, Trouble};

/// Where the scan looks, on both sides of zero: from the unit scale to far beyond any that is
/// drawn.
const PROBES: [f64; 15] =
    [0.5, 1.5, 2.5, 4.0, 6.0, 9.0, 12.0, 16.0, 20.0, 25.0, 31.0, 40.0, 60.0, 120.0, 600.0];
/// No ordinary integrand is highest beyond this `u`.
const FAR: f64 = 18.0;
/// Keeps nodes off round numbers, where an integrand such as `sin x / x` has no value.
const SKEW: f64 = 0.037_109_4;
/// A peak is resolved when its neighbours are at most this many bits lower.
const SHOULDER: i64 = 4;
const MAX_ZOOMS: usize = 150;
/// The first step in `t`, which is then halved.
const FIRST_STEP: f64 = 0.5;
const MAX_HALVINGS: usize = 8;
/// The furthest `t`. A tail that has not died away by then is taken to diverge.
const MAX_REACH: f64 = 30.0;
/// A binary exponent below this one is an underflow even in long balls.
const UNDERFLOW: i64 = -(1 << 48);

/// The integral of `body`, with the estimate of its error in the radius. A missing limit is
/// infinite.
pub fn integrate<B: Ball>(
    from: Option<B>,
    to: Option<B>,
    body: &mut dyn FnMut(B) -> Result<B, Trouble>,
) -> Result<B, Trouble> {
    if let (Some(from), Some(to)) = (from, to)
        && !(to - from).excludes_zero()
    {
        let length = to - from;
        return if length.is_zero() { Ok(length) } else { Ok(length * body(from + length)?) };
    }
    let mut integrand = Integrand { from, to, body };
    let scan = integrand.scan()?;
    let (centre, width) = integrand.peak(&scan)?;
    let mut rule = Rule { integrand, centre, width, sum: B::ZERO, mass: Magnitude::ZERO };
    rule.settle(&scan)
}

/// The relative error that is aimed at and claimed, in bits. The true one is far smaller.
fn accuracy<B: Ball>() -> i64 {
    if B::BITS > 64 { 42 } else { 27 }
}

struct Integrand<'a, B> {
    from: Option<B>,
    to: Option<B>,
    body: &'a mut dyn FnMut(B) -> Result<B, Trouble>,
}

/// A point of the line, and how large the integrand certainly is there.
#[derive(Clone, Copy)]
struct Probe {
    u: f64,
    size: Magnitude,
    is_known: bool,
}

impl Probe {
    fn new<B: Ball>(u: f64, value: Option<B>) -> Self {
        Self { u, size: value.map_or(Magnitude::ZERO, B::lower), is_known: value.is_some() }
    }
}

impl<B: Ball> Integrand<'_, B> {
    /// The body times `dx/du`, from `exp u`.
    fn at(&mut self, growth: B) -> Result<B, Trouble> {
        let (x, slope) = match (self.from, self.to) {
            (Some(from), None) => (from + growth, growth),
            (None, Some(to)) => (to - growth, growth),
            (None, None) => {
                let decay = growth.recip();
                (growth - decay, growth + decay)
            }
            (Some(from), Some(to)) => {
                let share = (B::ONE + growth).recip();
                let to_end = (to - from) * share;
                // Measured from the nearer end, a node keeps its distance from a singularity there.
                let x = if B::ONE.outweighs(growth) { from + to_end * growth } else { to - to_end };
                (x, to_end * (growth * share))
            }
        };
        let finite = |value: B| if value.is_finite() { Ok(value) } else { Err(Trouble::Overflow) };
        finite((self.body)(finite(x)?)? * slope)
    }

    /// `None` where the balls cannot tell, as happens far out.
    fn look(&mut self, u: f64) -> Result<Option<B>, Trouble> {
        match self.at(B::exact(u).exp()) {
            Err(
                Trouble::Unsure | Trouble::Overflow | Trouble::NoConvergence | Trouble::Diverges,
            ) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn scan(&mut self) -> Result<Vec<Probe>, Trouble> {
        let (mut probes, mut underflows) = (Vec::new(), false);
        for u in PROBES.iter().rev().map(|u| SKEW - u).chain(PROBES.map(|u| SKEW + u)) {
            let value = self.look(u)?;
            let is_lost = |value: B| B::BITS <= 64 || value.upper().log2() < UNDERFLOW;
            underflows |= value.is_some_and(|value| !value.is_zero() && is_lost(value));
            probes.push(Probe::new(u, value));
        }
        // A peak may lie between probes that all underflowed.
        if underflows && probes.iter().all(|probe| probe.size.is_zero()) {
            return Err(Trouble::NoConvergence);
        }
        Ok(probes)
    }

    /// Closes in on the highest probe, until both its neighbours are nearly as high.
    fn peak(&mut self, scan: &[Probe]) -> Result<(f64, f64), Trouble> {
        let higher = |best: usize, i: usize| if scan[i].size > scan[best].size { i } else { best };
        let best = (0..scan.len()).fold(0, higher);
        if scan[best].size.is_zero() {
            return Ok((SKEW, 1.0));
        }
        let outward = if scan[best].u < 0.0 { best.wrapping_sub(1) } else { best + 1 };
        let is_last = scan.get(outward).is_none_or(|next| !next.is_known);
        if is_last && scan[best].u.abs() > FAR {
            return Err(Trouble::Diverges);
        }
        let (mut top, mut flanks) = (scan[best], [scan[best - 1], scan[best + 1]]);
        for _ in 0..MAX_ZOOMS {
            let gaps = flanks.map(|flank| (flank.u - top.u).abs());
            let steep = flanks.map(|flank| flank.size.scaled(SHOULDER) < top.size);
            let side = match steep {
                [false, false] => return Ok((top.u, gaps[0].max(gaps[1]).min(1.0))),
                _ => usize::from(gaps[1] > gaps[0]),
            };
            let u = top.u.midpoint(flanks[side].u);
            let probe = Probe::new(u, self.look(u)?);
            if u == top.u || u == flanks[side].u {
                break;
            } else if probe.size > top.size {
                (flanks[1 - side], top) = (top, probe);
            } else {
                flanks[side] = probe;
            }
        }
        Err(Trouble::NoConvergence)
    }
}

struct Rule<'a, B> {
    integrand: Integrand<'a, B>,
    centre: f64,
    width: f64,
    /// Of all terms so far, and of their absolute values.
    sum: B,
    mass: Magnitude,
}

impl<B: Ball> Rule<'_, B> {
    fn settle(&mut self, scan: &[Probe]) -> Result<B, Trouble> {
        self.add_node(0.0)?;
        let (below, lower_tail) = self.walk(-1.0, scan)?;
        let (above, upper_tail) = self.walk(1.0, scan)?;
        let (mut step, mut last_change) = (FIRST_STEP, Magnitude::INFINITE);
        for _ in 0..MAX_HALVINGS {
            let coarse = self.sum.scaled(1);
            for node in 0..((above + below) / step) as usize {
                self.add_node((node as f64 + 0.5) * step - below)?;
            }
            step /= 2.0;
            let change = (self.sum - coarse).lower();
            let error = self.mass.scaled(-accuracy::<B>());
            // The good bits double with each halving: one small change alone could be luck.
            if change <= error && last_change <= self.mass.scaled(-accuracy::<B>() / 3) {
                let total = self.sum.widened(error + (self.sum - coarse).radius());
                return Ok((total * B::exact(step)).widened(lower_tail + upper_tail));
            }
            last_change = change.scaled(1);
        }
        Err(Trouble::NoConvergence)
    }

    fn add_node(&mut self, t: f64) -> Result<Magnitude, Trouble> {
        let offset = self.width * t.sinh();
        let u = self.centre + offset;
        // Beside a wide peak, the rounding of an `f64` moves a node by nothing that matters.
        let growth = if self.width > 0.1 && u.abs() < 30.0 {
            B::exact(u.exp())
        } else {
            (B::exact(self.centre) + B::exact(offset)).exp()
        };
        let term = self.integrand.at(growth)? * B::exact(self.width * t.cosh());
        self.sum = self.sum + term;
        self.mass = self.mass + term.upper();
        Ok(term.upper())
    }

    /// Adds nodes outward, past all that the scan saw, until two in a row are negligible.
    /// Returns how far that was, and a bound on what lies beyond.
    fn walk(&mut self, direction: f64, scan: &[Probe]) -> Result<(f64, Magnitude), Trouble> {
        let (mut reach, mut last) = (0.0, Magnitude::INFINITE);
        while reach < MAX_REACH {
            let negligible = self.mass.scaled(-accuracy::<B>() - 4);
            let u = self.centre + direction * self.width * f64::sinh(reach);
            let is_ahead =
                |probe: &Probe| direction * (probe.u - u) > 0.0 && probe.size > negligible;
            let has_faded = last <= negligible && !scan.iter().any(is_ahead);
            match self.add_node(direction * (reach + FIRST_STEP)) {
                Ok(size) if has_faded && size <= negligible => {
                    return Ok((reach + FIRST_STEP, size));
                }
                Ok(size) => (reach, last) = (reach + FIRST_STEP, size),
                Err(
                    Trouble::Unsure
                    | Trouble::Overflow
                    | Trouble::NoConvergence
                    | Trouble::Diverges,
                ) if has_faded => {
                    return Ok((reach, last));
                }
                Err(trouble) => return Err(trouble),
            }
        }
        Err(Trouble::NoConvergence)
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::super::ball::{Fast, Long192};
    use super::super::scalar::{apply, power, recip};
    use super::*;
    use crate::expr::Function::{Exp, Ln};

    type Body<B> = fn(B) -> Result<B, Trouble>;
    const INF: f64 = f64::INFINITY;

    fn integral<B: Ball>(from: f64, to: f64, mut body: Body<B>) -> Result<B, Trouble> {
        let [from, to] = [from, to].map(|limit| limit.is_finite().then(|| B::exact(limit)));
        integrate(from, to, &mut body)
    }

    fn bump<B: Ball>(x: B, centre: f64, sharpness: f64) -> Result<B, Trouble> {
        apply(Exp, -((x - B::exact(centre)) * B::exact(sharpness)).powi(2))
    }

    fn convergent<B: Ball>() -> Vec<(f64, f64, Body<B>, f64)> {
        vec![
            (0.0, 3.0, |x| Ok(x * x), 9.0),
            (3.0, 0.0, |x| Ok(x * x), -9.0),
            (0.0, 20.0, |x| Ok(x.cos()), 20f64.sin()),
            (0.0, 1.0, |x| apply(Ln, x), -1.0),
            (0.0, 1.0, |x| power(x, B::exact(-1.0 + 1.0 / 1024.0)), 1024.0),
            (-1.0, 1.0, |x| power(B::ONE - x * x, B::exact(-0.5)), PI),
            (1.0, INF, |x| power(x, B::exact(-1.125)), 8.0),
            (-INF, 0.0, |x| apply(Exp, x), 1.0),
            (-INF, INF, |x| recip(B::ONE + x * x), PI),
            (-INF, INF, |x| bump(x, 0.0, 1.0), PI.sqrt()),
            (-INF, INF, |x| bump(x, 1000.0, 1000.0), PI.sqrt() / 1000.0),
            (0.0, 1.0, |x| bump(x, 0.3, 1e6), PI.sqrt() / 1e6),
            (
                0.0,
                INF,
                |x| Ok(bump(x, 0.0, 1.0)? + bump(x, 0.0, 1e-6)? * B::exact(1e-6)),
                PI.sqrt(),
            ),
        ]
    }

    fn assert_encloses<B: Ball>(case: usize, value: B, truth: f64) {
        let truth = B::exact(truth).widened(Magnitude::of(truth * 1e-15));
        assert!(!(value - truth).excludes_zero(), "case {case}: {value:?}");
    }

    #[test]
    fn long_balls_enclose_narrowly() {
        for (case, (from, to, body, truth)) in convergent::<Long192>().into_iter().enumerate() {
            let value = integral(from, to, body).unwrap_or_else(|t| panic!("case {case}: {t:?}"));
            assert_encloses(case, value, truth);
            assert!(value.radius() < Magnitude::of(truth * 1e-10), "case {case}: {value:?}");
        }
    }

    #[test]
    fn fast_balls_enclose_or_give_up() {
        let mut settled = 0;
        for (case, (from, to, body, truth)) in convergent::<Fast>().into_iter().enumerate() {
            if let Ok(value) = integral(from, to, body) {
                assert_encloses(case, value, truth);
                settled += 1;
            }
        }
        assert!(settled >= 8, "{settled}");
    }

    #[test]
    fn a_divergent_integral_has_no_value() {
        fn check<B: Ball>() {
            let divergent: [(f64, f64, Body<B>); 7] = [
                (0.0, 1.0, recip),
                (1.0, INF, recip),
                (-1.0, 1.0, recip),
                (-1.0, 2.0, |x| recip(x * x)),
                (0.0, INF, |x| Ok(x.sin())),
                (-INF, INF, |x| Ok(x * recip(B::ONE + x * x)?)),
                (2.0, INF, |x| recip(x * apply(Ln, x)?)),
            ];
            for (case, (from, to, body)) in divergent.into_iter().enumerate() {
                let value = integral(from, to, body);
                assert!(value.is_err(), "case {case}: {value:?}");
            }
        }
        check::<Fast>();
        check::<Long192>();
        // Only long balls, which every pass needs, can look past a valley this deep.
        let hidden: Body<Long192> = |x| Ok(apply(Exp, -x)? + Long192::exact(1e-40));
        assert!(integral(0.0, INF, hidden).is_err());
    }
}
