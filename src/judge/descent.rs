//! Looks for a narrow place where a link fails, by walking to where an inequality's sides are
//! closest, and to where each condition turns.
//!
//! A false identity of smooth functions fails almost everywhere. These may fail only in a corner.

use super::session::{Plan, Session};
use crate::expr::{Domain, Id, SymbolId};
use crate::numeric::{Sizing, Style, below};

const WALKS_FOR_ORDERS: usize = 8;
const WALKS_FOR_SWITCHES: usize = 4;
/// A walk looks at so many points, along at most so many lines.
const QUICK_TRIALS: usize = 192;
const MOST_LINES: usize = 48;
/// How often the stretch on which a condition turns is halved.
const BISECTIONS: usize = 24;
/// The walks stop at this cost, in operations on `f64` balls.
const BUDGET_FOR_ORDERS: u64 = 20_000_000;
/// Those to conditions may cost this much, and half of what the trials did.
const LEAST_BUDGET: u64 = 100_000;
const GOLDEN_SHARE: f64 = 0.382;

/// What a walk makes small.
#[derive(Clone, Copy)]
enum Gauge {
    Difference,
    /// Of the sides, as a logarithm; their difference where they have not one sign.
    Ratio,
    /// A step's value, times the sign that it had at the start.
    Switch(Id, f64),
}

/// Why a walk ends early.
enum Stop {
    Differs,
    Done,
}

/// Whether a point was found at which the sides differ; the session is then at that point.
pub fn finds_a_failure(session: &mut Session) -> bool {
    let relation = session.claim.relation;
    let mut gauges = Vec::new();
    if relation.is_order() {
        gauges.extend([Gauge::Ratio, Gauge::Difference].repeat(WALKS_FOR_ORDERS / 2));
    }
    if !relation.needs_wrt() {
        let switches = session.program.switches().repeat(WALKS_FOR_SWITCHES);
        gauges.extend(switches.into_iter().map(|step| Gauge::Switch(step, 1.0)));
    }
    let spent = session.tester.spent;
    let budget =
        spent + if relation.is_order() { BUDGET_FOR_ORDERS } else { LEAST_BUDGET + spent / 2 };
    gauges.into_iter().enumerate().any(|(index, gauge)| {
        let plan = Plan::new(Sizing::Any, [Style::Moderate, Style::Wide][index / 2 % 2]);
        session.draw(plan).is_ok()
            && matches!(Walk { session, gauge, budget }.run(), Err(Stop::Differs))
    })
}

struct Walk<'a, 'b> {
    session: &'a mut Session<'b>,
    gauge: Gauge,
    budget: u64,
}

/// One coordinate as a function of a parameter, which is zero where the walk stands.
struct Line {
    coordinate: (SymbolId, usize),
    start: f64,
    /// The parameter scales the coordinate, which reaches its magnitudes; else it shifts it.
    is_geometric: bool,
    is_whole: bool,
}

impl Line {
    fn at(&self, parameter: f64) -> f64 {
        let value = match self.is_geometric {
            true => self.start * parameter.exp2(),
            false => self.start + self.start.abs().max(0.25) * parameter,
        };
        if self.is_whole { value.round() } else { value }
    }
}

impl Walk<'_, '_> {
    fn run(&mut self) -> Result<(), Stop> {
        let coordinates = self.session.coordinates();
        let mut height = self.quick_height()?;
        if let Gauge::Switch(_, sign) = &mut self.gauge {
            (*sign, height) = (height.signum(), height.abs());
        }
        let lines = if height.is_finite() { MOST_LINES.min(3 * coordinates.len()) } else { 0 };
        let first = below(&mut self.session.rng, coordinates.len() as u64) as usize;
        for index in 0..lines {
            let coordinate @ (symbol, position) = coordinates[(first + index) % coordinates.len()];
            let start = self.session.points[0].drawn(symbol).free[position];
            let is_geometric = index / coordinates.len() == 1 && start != 0.0;
            let is_whole = matches!(self.session.arena.symbol(symbol).domain, Domain::Integer(..));
            let line = Line { coordinate, start, is_geometric, is_whole };
            height = self.descend(&line, height, QUICK_TRIALS / lines)?;
        }
        Ok(())
    }

    /// Moves to the lowest point found: by ever longer strides, and then by golden sections.
    fn descend(&mut self, line: &Line, height: f64, trials: usize) -> Result<f64, Stop> {
        let mut stride = 0.5f64.powi(below(&mut self.session.rng, 4) as i32);
        let (mut best, mut least) = (0.0, height);
        // On each side of the best, the nearest parameter that is known to be no better.
        let (mut lower, mut upper): (Option<f64>, Option<f64>) = (None, None);
        for _ in 0..trials {
            let next = match (lower, upper) {
                (_, None) => best + stride,
                (None, _) => best - stride,
                (Some(lower), Some(upper)) => {
                    let further = if upper - best > best - lower { upper } else { lower };
                    best + (further - best) * GOLDEN_SHARE
                }
            };
            let height = self.height_at(line, next)?;
            if height < 0.0 {
                return self.close_in(line, best, next);
            }
            if height < least {
                *if next > best { &mut lower } else { &mut upper } = Some(best);
                (best, least, stride) = (next, height, 3.0 * stride);
            } else {
                *if next > best { &mut upper } else { &mut lower } = Some(next);
            }
        }
        self.session.set(line.coordinate, line.at(best));
        Ok(least)
    }

    /// Looks ever closer to where a condition turns, from both sides.
    fn close_in(&mut self, line: &Line, mut before: f64, mut after: f64) -> Result<f64, Stop> {
        for _ in 0..BISECTIONS {
            let middle = before.midpoint(after);
            *if self.height_at(line, middle)? < 0.0 { &mut after } else { &mut before } = middle;
        }
        Err(Stop::Done)
    }

    /// Infinite where the coordinate may not go.
    fn height_at(&mut self, line: &Line, parameter: f64) -> Result<f64, Stop> {
        let value = line.at(parameter);
        let has_moved = value.is_finite() && self.session.set(line.coordinate, value);
        if has_moved { self.quick_height() } else { Ok(f64::INFINITY) }
    }

    fn quick_height(&mut self) -> Result<f64, Stop> {
        if self.session.tester.spent > self.budget {
            return Err(Stop::Done);
        }
        if self.session.differs() {
            return Err(Stop::Differs);
        }
        let Session { tester, program, .. } = &*self.session;
        let side = |index: usize| tester.glimpse(program.results[index]);
        let height = match self.gauge {
            Gauge::Switch(step, sign) => tester.glimpse(step).map(|value| sign * value),
            gauge => side(0).zip(side(1)).map(|(left, right)| match gauge {
                Gauge::Ratio if left * right > 0.0 => (left / right).ln().abs(),
                _ => (left - right).abs(),
            }),
        };
        Ok(height.unwrap_or(f64::INFINITY))
    }
}
