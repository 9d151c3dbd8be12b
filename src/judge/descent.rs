//! Looks for the place where an inequality fails, by walking toward where its sides are closest.
//!
//! A false identity fails almost everywhere, but a false inequality may fail only in a corner.

use super::session::{Plan, Session};
use crate::expr::SymbolId;
use crate::numeric::{Effort, Outcome, Sizing, Style, below};

const WALKS: usize = 8;
const STEPS: usize = 64;
/// The walks stop at this cost, in operations on `f64` balls.
const BUDGET: u64 = 20_000_000;

/// Whether a point was found at which the sides differ; the session is then at that point.
pub fn finds_a_failure(session: &mut Session) -> bool {
    let budget = session.tester.spent + BUDGET;
    let symbols = session.space.symbols.clone();
    for walk in 0..if symbols.is_empty() { 0 } else { WALKS } {
        let plan = Plan::new(Sizing::Any, [Style::Moderate, Style::Wide][walk % 2]);
        let start = session.draw(plan).ok().and_then(|()| session.tester.slack(&session.points));
        let Some(mut slack) = start else { continue };
        for _ in 0..STEPS {
            if session.tester.spent > budget {
                return false;
            }
            let symbol = symbols[below(&mut session.rng, symbols.len() as u64) as usize];
            slack = step(session, symbol, slack);
            if slack < 0.0 {
                break;
            }
        }
        if slack < 0.0 && session.trial(Effort::Quick, plan) == Outcome::Differs {
            return true;
        }
    }
    false
}

/// Moves one entry of the symbol, one way or the other, if that lessens the slack. Returns the slack.
fn step(session: &mut Session, symbol: SymbolId, slack: f64) -> f64 {
    let Session { points, space, tester, rng, .. } = session;
    let drawn = points[0].drawn(symbol);
    let position = below(rng, drawn.free.len() as u64) as usize;
    let Some(&value) = drawn.free.get(position) else { return slack };
    let stride = value.abs().max(0.25) * 0.5f64.powi(below(rng, 6) as i32);
    for moved in [value - stride, value + stride] {
        if points[0].drawn_mut(symbol).set(position, moved)
            && space.admits(&points[0])
            && let Some(less) = tester.slack(points).filter(|&less| less < slack)
        {
            return less;
        }
    }
    points[0].drawn_mut(symbol).set(position, value);
    slack
}
