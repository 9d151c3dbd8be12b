//! Tries the values at which formulas break: their own constants, zero, whole numbers and halves.

use super::session::{Plan, Session};
use super::shrink::SIMPLE_VALUES;
use crate::expr::{Arena, Domain, Function, Id, Op};
use crate::numeric::{Sizing, Style, below};

const MOST_POINTS: usize = 512;
/// The search may cost this much, in operations on `f64` balls, and half of what the trials did.
const LEAST_BUDGET: u64 = 60_000;

/// Whether a point was found at which the sides differ; the session is then at that point.
pub fn find_a_failure(session: &mut Session) -> bool {
    let (arena, relation) = (session.arena, session.claim.relation);
    let nodes = || session.program.steps.iter().map(|step| step.node);
    if relation.needs_wrt() || !(relation.is_order() || nodes().any(|id| may_break(arena, id))) {
        return false;
    }
    let own = landmarks(arena, nodes());
    let budget = session.tester.spent + LEAST_BUDGET + session.tester.spent / 2;
    for index in 0..MOST_POINTS {
        let style = [Style::Plain, Style::Moderate][index % 2];
        if session.tester.spent > budget || session.draw(Plan::new(Sizing::Any, style)).is_err() {
            break;
        }
        let coordinates = session.coordinates();
        let pool = if own.is_empty() || index % 4 < 2 { &SIMPLE_VALUES[..] } else { &own };
        for &coordinate in &coordinates {
            let value = pool[below(&mut session.rng, pool.len() as u64) as usize];
            session.set(coordinate, value);
        }
        if session.differs() {
            return true;
        }
        // By then a link with few coordinates has met every choice several times.
        let choices = (SIMPLE_VALUES.len() + own.len()).saturating_pow(coordinates.len() as u32);
        if session.space.sizes.is_empty() && index >= choices.saturating_mul(12) {
            break;
        }
    }
    false
}

/// Whether the node can be defined at special values in a way that those nearby do not show.
fn may_break(arena: &Arena, node: Id) -> bool {
    match *arena.op(node) {
        Op::Map(Function::Abs | Function::Sign, _) => true,
        Op::Delta(..) => !arena.symbols_in(&[node]).is_empty(),
        Op::Power(base, exponent) if arena.as_number(exponent).is_none() => {
            arena.symbols_in(&[base]).into_iter().any(|symbol| {
                let domain = arena.symbol(symbol).domain;
                domain == Domain::Real || domain.bounds().is_some()
            })
        }
        _ => false,
    }
}

/// The written numbers with either sign, and what lies halfway between neighbours.
fn landmarks(arena: &Arena, nodes: impl Iterator<Item = Id>) -> Vec<f64> {
    let written = nodes.filter_map(|id| Some(arena.as_number(id)?.to_f64().value()));
    let mut values: Vec<f64> = written.filter(|x| x.is_finite()).flat_map(|x| [x, -x]).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let between: Vec<_> = values.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    values.extend(between);
    values
}
