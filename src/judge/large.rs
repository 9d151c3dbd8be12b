//! Tries sizes beyond the usual range: past the numbers that a link compares them with.

use super::session::{Plan, Session};
use crate::expr::{Function, Id, Op, Routine};
use crate::numeric::{Effort, Sizing, Style, TrialResult};

/// What an inequality or a branch is tried at beside its own numbers, while that stays cheap.
const LADDER: [i64; 8] = [8, 16, 32, 64, 256, 4096, 1 << 20, 1 << 40];
/// The ladder is left after a trial of this cost, in operations on `f64` balls.
const CHEAP: u64 = 40_000;
/// The whole search may cost this much.
const BUDGET: u64 = 8_000_000;
/// A smooth identity can hide a failure only behind a polynomial of such a degree.
const LARGEST_DEGREE: i64 = 16;
/// All ones and equal entries are where bounds on norms are tight.
const STYLES: [Style; 4] = [Style::Moderate, Style::Positive, Style::Bare, Style::Bare];

pub enum Reached {
    /// The session is at a point where the sides differ.
    Failure,
    /// The link compares a size with a number that no trial got past: the largest size tried.
    Only(i64),
    Enough,
}

pub fn search(session: &mut Session) -> Reached {
    let arena = session.arena;
    let open = session.space.sizes.iter().map(|&id| arena.size(id)).filter(|size| size.is_open);
    let Some(usual) = open.filter_map(|size| arena.polynomial(size.high).as_constant()).min()
    else {
        return Reached::Enough;
    };
    let ops = || session.program.steps.iter().map(|step| arena.op(step.node));
    let is_sharp = session.claim.relation.is_order()
        || ops().any(|op| {
            matches!(op, Op::Map(Function::Abs | Function::Sign, _) | Op::Routine(Routine::Rank, _))
        });
    let is_size = |&id: &Id| matches!(arena.op(id), Op::Size(_));
    let counts = session.program.has_routine(&[Routine::Rank])
        || ops().any(|op| op.binder().is_none() && op.children().iter().any(is_size))
        || [session.claim.left, session.claim.right].iter().any(is_size);
    let past = |op: &Op| match op {
        Op::Number(number) => Some((number.to_f64().value().abs() as i64).saturating_add(1)),
        _ => None,
    };
    let most = if is_sharp { LADDER[LADDER.len() - 1] } else { LARGEST_DEGREE };
    let own: Vec<_> =
        ops().filter_map(past).filter(|size| (usual + 1..=most).contains(size)).collect();
    let mut sizes = own.clone();
    sizes.extend(LADDER.into_iter().filter(|_| is_sharp));
    sizes.sort_unstable();
    sizes.dedup();

    let budget = session.tester.spent + BUDGET;
    let (mut reached, mut is_cheap) = (usual, true);
    for size in sizes {
        for style in STYLES {
            let (plan, before) = (Plan::new(Sizing::Beyond(size), style), session.tester.spent);
            if before > budget || !(is_cheap || own.contains(&size)) || session.draw(plan).is_err()
            {
                break;
            }
            match session.trial(Effort::Quick, plan) {
                TrialResult::Differs
                    if session.trial(Effort::Usual, plan) == TrialResult::Differs =>
                {
                    return Reached::Failure;
                }
                TrialResult::Agrees => {
                    let drawn = session.space.sizes.iter().map(|&id| session.points[0].size(id));
                    reached = drawn.fold(reached, i64::max);
                }
                _ => {}
            }
            is_cheap &= session.tester.spent - before < CHEAP || style != Style::Moderate;
        }
    }
    if is_sharp && counts && own.iter().any(|&size| size > reached) {
        Reached::Only(reached)
    } else {
        Reached::Enough
    }
}
