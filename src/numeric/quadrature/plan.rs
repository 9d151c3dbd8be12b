//! Cuts a range into pieces, on each of which the error of some rule is bounded and small.
//!
//! The piece with the greatest bound is cut first, so no mass can hide from the nodes.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::gauss::{self, FEWEST_POINTS_LOG2, SIZES};
use super::growth::Growth;
use super::interval::Interval;
use super::region::Region;
use super::tape::{Enclosure, Tape};
use crate::numeric::ball::{Ball, Fast, Magnitude};

/// The most pieces of one integral.
const MAX_PIECES: usize = 400;
/// The same for a sum, whose pieces may each have many terms.
const MAX_PIECES_OF_SUM: usize = 100;
/// No cut lies beyond this, or nearer to zero than its reciprocal.
const FURTHEST: f64 = (1u128 << 120) as f64;
/// Where only the leading terms of an integrand matter; a logarithm needs the second.
const FAR_OUT: [f64; 2] = [1e15, 1e300];
/// A tail that has no bound from here on is tried from further out, before it is cut again.
const LONG_TAIL: f64 = 1024.0;
/// Beyond this, a point without a value is taken for a pole only once the cuts have closed in on it.
const FAR_POLE: f64 = 32.0;
/// No piece is narrower than this share of its distance from the origin.
const NARROWEST: f64 = 4.0 * f64::EPSILON;
/// An expansion starts no sooner.
const FIRST_EXPANSION: f64 = 4.0;
/// The terms of an expansion. Of a ratio of factorials the first two or three cancel.
const TERMS_FOR_INTEGRALS: usize = 3;
const TERMS_FOR_SUMS: usize = 5;
/// The ellipses about a piece that are tried, each by the sum of its semi-axes.
const ELLIPSES: [f64; 2] = [3.0, 12.0];
/// What an operation costs on a piece, and in an expansion, beside one on `f64` balls.
const PIECE_COST: u64 = 25;
const EXPANSION_COST: u64 = 150;
/// A thread forgets its plans once they have so many operations and pieces in all.
const MOST_REMEMBERED: usize = 1 << 17;

/// The values `origin + step · u`, for `u` from 0 to 1 or without end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arm<T> {
    pub origin: T,
    pub step: T,
    pub is_endless: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub arm: usize,
    /// In `u`. A sum leaves out the upper end.
    pub from: f64,
    pub to: f64,
    /// The piece's whole value, from the integrand's range or expansion.
    enclosure: Interval,
    /// For each of [`ELLIPSES`], a bound of the integrand on it times the piece's length.
    bounds: [f64; ELLIPSES.len()],
    /// The least error of any method.
    least_error: f64,
    /// An estimate of the integral of the absolute value, which only sets the aim.
    mass: f64,
}

#[derive(Clone, Copy)]
pub enum Method {
    Enclosed(Interval),
    /// Gauss's rule with `SIZES[size]` nodes.
    Gauss {
        size: usize,
        error: f64,
    },
    TermByTerm,
}

#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Diverges,
    /// The integrand has no bound near this `u` of an arm.
    Unbounded {
        arm: usize,
        at: f64,
        /// The search has closed in on one point, and not just run out of pieces or of range.
        is_pole: bool,
    },
}

pub struct Plan {
    pub pieces: Result<Vec<(Piece, Method)>, Failure>,
    /// It failed, though the integrand has no pole and fades toward its infinite ends.
    pub is_merely_hard: bool,
    pub cost: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Planner {
    pub tape: Tape,
    pub arms: Vec<Arm<Interval>>,
    pub over_integers: bool,
    /// It aims at an error of `2^-bits` of the mass, and comes as near as its limits allow.
    pub bits: i32,
    /// In operations on `f64` balls.
    pub cost: u64,
}

impl Planner {
    /// A search meets one integral at one point in many variations of a link, so plans are kept.
    /// One that is recalled costs what it did at first, so that runs repeat.
    pub fn plan(&self) -> Rc<Plan> {
        thread_local!(static KEPT: RefCell<(FxHashMap<Planner, Rc<Plan>>, usize)> = RefCell::default());
        KEPT.with_borrow_mut(|(plans, size)| {
            if let Some(plan) = plans.get(self) {
                return Rc::clone(plan);
            }
            let mut planner = self.clone();
            let (pieces, cost) = (planner.cut(), std::mem::take(&mut planner.cost));
            let is_merely_hard =
                matches!(pieces, Err(Failure::Unbounded { is_pole: false, .. })) && planner.fades();
            if *size > MOST_REMEMBERED {
                (*plans, *size) = Default::default();
            }
            *size += self.tape.operations.len() + 2 * pieces.as_ref().map_or(1, Vec::len);
            let plan = Rc::new(Plan { pieces, is_merely_hard, cost });
            plans.insert(Self { cost: self.cost, ..planner }, Rc::clone(&plan));
            plan
        })
    }

    fn cut(&mut self) -> Result<Vec<(Piece, Method)>, Failure> {
        let mut pieces = Vec::new();
        for arm in 0..self.arms.len() {
            let end = if self.arms[arm].is_endless { FIRST_EXPANSION } else { 1.0 };
            pieces.push(self.piece(arm, 0.0, end)?);
            if self.arms[arm].is_endless {
                pieces.push(self.piece(arm, end, f64::INFINITY)?);
            }
        }
        let most = if self.over_integers { MAX_PIECES_OF_SUM } else { MAX_PIECES };
        // Cuts that come too near a singular end may lose the bound that there was before.
        let (mut best, mut best_error, mut best_aim) = (Vec::new(), f64::INFINITY, 0.0);
        let failure = loop {
            let mass: f64 = pieces.iter().map(|piece| piece.mass).sum();
            let aim = mass * 0.5f64.powi(self.bits) / pieces.len() as f64;
            // Of pieces without a bound the newest is taken, so that a hopeless one is soon found.
            let error = |&at: &usize| pieces[at].least_error;
            let at = (0..pieces.len()).max_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(0);
            let Piece { arm, from, to, least_error, .. } = pieces[at];
            if least_error.is_finite() && (least_error <= aim || least_error < best_error) {
                best.clone_from(&pieces);
                (best_error, best_aim) = (least_error, aim.max(least_error / best.len() as f64));
            }
            let cuts = cuts(from, to);
            if least_error <= aim || pieces.len() >= most || cuts.is_empty() {
                let at = from.midpoint(to.min(2.0 * from + 1.0));
                break Failure::Unbounded { arm, at, is_pole: cuts.is_empty() && to.is_finite() };
            }
            if from == LONG_TAIL && to.min(least_error).is_infinite() && self.is_hopeless(arm) {
                break Failure::Unbounded { arm, at: FAR_OUT[0], is_pole: false };
            }
            pieces.remove(at);
            let parts = cuts.windows(2).map(|ends| self.piece(arm, ends[0], ends[1]));
            match parts.collect::<Result<Vec<_>, _>>() {
                Ok(parts) => pieces.extend(parts),
                Err(failure) => break failure,
            }
        };
        if best.is_empty() {
            return Err(failure);
        }
        let settled = |piece: Piece| {
            let method = self.method(&piece, best_aim);
            // Terms that are added one by one must stay as sharp as the rest of their sum.
            let slack = if matches!(method, Method::TermByTerm) { best_error } else { best_aim };
            let is_open = !matches!(method, Method::Enclosed(_));
            let value = is_open.then(|| self.on_tape(&piece, method, slack)).flatten();
            (piece, value.map_or(method, Method::Enclosed))
        };
        Ok(best.into_iter().map(settled).collect())
    }

    /// The piece's value from the tape in `f64` balls, if their rounding is within the slack.
    fn on_tape(&mut self, piece: &Piece, method: Method, slack: f64) -> Option<Interval> {
        let Arm { origin, step, .. } = self.arms[piece.arm];
        let (origin, step, stride): (Fast, Fast, _) =
            (origin.to_ball(), step.to_ball(), self.stride(piece));
        let widest = Magnitude::of(slack / (piece.to - piece.from) / stride.high);
        let height = |u| {
            self.cost += self.tape.operations.len() as u64;
            self.tape.value(&(origin + step * u)).filter(|it| it.radius() <= widest).ok_or(())
        };
        let value = piece.value(method, stride.to_ball(), self.over_integers, height).ok()?;
        Some(Interval::of(value)).filter(|it| it.is_bounded())
    }

    /// Whether no start within reach shows the tail to be bounded, or to diverge.
    fn is_hopeless(&mut self, arm: usize) -> bool {
        let is_open = |start| {
            self.piece(arm, start, f64::INFINITY).is_ok_and(|it| !it.enclosure.is_bounded())
        };
        [LONG_TAIL.powi(2), LONG_TAIL.powi(5), FURTHEST].into_iter().all(is_open)
    }

    /// Whether the integrand is shown to fade fast enough toward each infinite end.
    fn fades(&mut self) -> bool {
        (0..self.arms.len()).all(|arm| {
            let is_endless = self.arms[arm].is_endless;
            let is_bounded = |start| {
                self.piece(arm, start, f64::INFINITY).is_ok_and(|it| it.enclosure.is_bounded())
            };
            !is_endless || FAR_OUT.into_iter().any(is_bounded) || self.fades_roughly(arm)
        })
    }

    /// The same by one term alone, since several may not be told apart if their rates are blurred.
    fn fades_roughly(&self, arm: usize) -> bool {
        let (Arm { origin, step, .. }, t) =
            (self.arms[arm], Growth::power_of_t(1.0, FAR_OUT[0], 1));
        let value = self.tape.value(&t.scaled(step).plus(&t.constant(origin)));
        self.tape.first_of_pair.is_none()
            && value.and_then(|it| it.tail(self.over_integers)).is_some_and(Interval::is_bounded)
    }

    /// The cheapest method that meets the aim, or else the best.
    fn method(&self, piece: &Piece, aim: f64) -> Method {
        let aim = aim.max(piece.least_error);
        if piece.enclosure.width() <= aim {
            return Method::Enclosed(piece.enclosure);
        }
        let mut rules = (0..SIZES.len()).map(|size| (size, piece.error(size)));
        let rule = rules.find(|&(_, error)| error <= aim);
        rule.map_or(Method::TermByTerm, |(size, error)| Method::Gauss { size, error })
    }

    fn piece(&mut self, arm: usize, from: f64, to: f64) -> Result<Piece, Failure> {
        let (enclosure, bounds) = (Interval::ALL, [f64::INFINITY; ELLIPSES.len()]);
        let mut piece = Piece { arm, from, to, enclosure, bounds, least_error: 0.0, mass: 0.0 };
        if to.is_finite() {
            self.survey(&mut piece)?;
        }
        let is_singular = from == 0.0 && !self.over_integers && piece.bounds[0].is_infinite();
        if to.is_infinite() || (is_singular && to * FIRST_EXPANSION <= 1.0) {
            piece.enclosure = piece.enclosure.meet(self.expansion(&piece)?);
            piece.mass = piece.mass.max(piece.enclosure.least());
        }
        if !self.is_short_sum(&piece) {
            piece.least_error = piece.enclosure.width().min(piece.error(SIZES.len() - 1));
        }
        Ok(piece)
    }

    /// The measure of a unit of `u`.
    fn stride(&self, piece: &Piece) -> Interval {
        if self.over_integers { Interval::ONE } else { self.arms[piece.arm].step.abs() }
    }

    fn is_short_sum(&self, piece: &Piece) -> bool {
        self.over_integers && piece.to - piece.from < f64::from(1 << FEWEST_POINTS_LOG2)
    }

    /// Bounds the integrand on a finite piece, and on the ellipses about it.
    fn survey(&mut self, piece: &mut Piece) -> Result<(), Failure> {
        self.cost += PIECE_COST * self.tape.operations.len() as u64;
        let Arm { origin, step, .. } = self.arms[piece.arm];
        let (middle, half) = (piece.from.midpoint(piece.to), (piece.to - piece.from) / 2.0);
        let length = Interval::point(2.0 * half) * self.stride(piece);
        match self.tape.value(&(origin + step * Interval::point(middle))) {
            Some(value) if value.is_bounded() => piece.mass = (value * length).most(),
            // A short sum is added up in balls, which reach further.
            _ if self.is_short_sum(piece) => {}
            value => {
                // Far out, a value is rather lost to the range of `f64`.
                let is_near = piece.from < FAR_POLE || 2.0 * half <= piece.to / FAR_POLE.powi(4);
                let is_pole = value.is_none() && is_near && !self.over_integers;
                return Err(Failure::Unbounded { arm: piece.arm, at: middle, is_pole });
            }
        }
        // A whole number stands for the unit about it.
        let shift = Interval::point(if self.over_integers { 0.5 } else { 0.0 });
        let line = Interval::new(piece.from, (Interval::point(piece.to) - shift - shift).high);
        let Some(on_line) = self.tape.values(&(origin + step * line), &[]) else { return Ok(()) };
        piece.enclosure = on_line.last().map_or(Interval::ALL, |&range| range * length);
        if self.is_short_sum(piece) {
            return Ok(());
        }
        for (bound, ellipse) in piece.bounds.iter_mut().zip(ELLIPSES) {
            let axis = |sign: f64| Interval::about((ellipse + sign / ellipse) * half / 2.0).high;
            let real = Interval::point(middle) - shift + Interval::within(axis(1.0));
            let region =
                Region::new(origin + step * real, (step * Interval::point(axis(-1.0))).most());
            let values = self.tape.values(&region, &on_line);
            let Some(value) = values.and_then(|mut values| values.pop()) else { break };
            *bound = (value.size * length).high;
        }
        Ok(())
    }

    /// The value of a piece that reaches to infinity, where `u = t`, or to zero, where `u = 1/t`.
    fn expansion(&mut self, piece: &Piece) -> Result<Interval, Failure> {
        self.cost += EXPANSION_COST * self.tape.operations.len() as u64;
        let Arm { origin, step, .. } = self.arms[piece.arm];
        let (power, start) =
            if piece.to.is_finite() { (-1.0, piece.to.recip()) } else { (1.0, piece.from) };
        let terms = if self.over_integers { TERMS_FOR_SUMS } else { TERMS_FOR_INTEGRALS };
        let [u, slope] = [power, power - 1.0].map(|power| Growth::power_of_t(power, start, terms));
        let values = self.tape.values(&u.scaled(step).plus(&u.constant(origin)), &[]);
        // The pairs of 1 - 1 + 1 - … have a sum, though the series has none.
        let settles =
            |all: &Vec<Growth>| self.tape.first_of_pair.is_none_or(|at| all[at].vanishes());
        let Some(mut values) = values.filter(settles) else { return Ok(Interval::ALL) };
        let Some(value) = values.pop().map(|it| it.times(&slope)) else { return Ok(Interval::ALL) };
        if value.diverges() {
            return Err(Failure::Diverges);
        }
        // A pair has no common scale where the rates of its terms are lost in rounding.
        let term_by_term = || {
            let (first, second) = (&values[self.tape.first_of_pair?], values.last()?);
            Some(first.tail(true)? + second.tail(true)?)
        };
        let tail =
            value.tail(self.over_integers).filter(|it| it.is_bounded()).or_else(term_by_term);
        Ok(tail.map_or(Interval::ALL, |tail| tail * self.stride(piece)))
    }
}

impl Piece {
    /// Its share of the integral, where a unit of `u` has the length `stride`.
    pub fn value<B: Ball, E>(
        &self,
        method: Method,
        stride: B,
        over_integers: bool,
        mut height: impl FnMut(B) -> Result<B, E>,
    ) -> Result<B, E> {
        let (from, length) = (B::exact(self.from), self.to - self.from);
        match method {
            Method::Enclosed(value) => Ok(value.to_ball()),
            Method::TermByTerm => (0..length as i64)
                .try_fold(B::ZERO, |sum, index| Ok(sum + height(from + B::integer(index))?)),
            Method::Gauss { size, error } => {
                let half = B::exact(length / 2.0);
                let middle = from + half - B::exact(f64::from(over_integers) / 2.0);
                let rule = gauss::rule(size, over_integers.then(|| (length as u128).ilog2()));
                let sum = rule.iter().try_fold(B::ZERO, |sum, (node, weight)| {
                    Ok(sum + B::from_widest(weight) * height(middle + half * B::from_widest(node))?)
                })?;
                Ok((sum * half * stride).widened(Magnitude::of(error)))
            }
        }
    }

    /// A rule with `n` nodes is exact to degree `2n - 1` and has positive weights, and a function
    /// that is at most `M` on the ellipse `ρ` is within `2M ρ^-d / (ρ - 1)` of degree `d`.
    fn error(&self, size: usize) -> f64 {
        let on = |(bound, ellipse): (&f64, f64)| {
            let share = 4.001 / (ellipse - 1.0) / ellipse.powi(2 * SIZES[size] as i32 - 1);
            (Interval::point(share) * Interval::new(0.0, *bound)).high
        };
        self.bounds.iter().zip(ELLIPSES).map(on).fold(f64::INFINITY, f64::min)
    }
}

/// The ends of the pieces that replace one, whose lengths stay powers of two. None past the limits.
fn cuts(from: f64, to: f64) -> Vec<f64> {
    if to.is_infinite() {
        if 4.0 * from > FURTHEST { Vec::new() } else { vec![from, 2.0 * from, 4.0 * from, to] }
    } else if to - from <= NARROWEST * to || to * FURTHEST <= 1.0 {
        Vec::new()
    } else {
        vec![from, from.midpoint(to), to]
    }
}
