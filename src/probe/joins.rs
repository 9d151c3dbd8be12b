//! Whether the pieces of a differentiated function join. If they do, the spikes in its derivative
//! weigh nothing, and the link need not assume that it stays away from them.

use super::follow::compared;
use crate::assumption::Assumption;
use crate::calculus::{formula, hidden_symbol, if_positive, jumps};
use crate::expr::{Arena, Domain, Function, Id, Op, Shape};
use crate::judge::Screening;
use crate::lower::Reading;

/// Parts of a condition that are looked at for one to solve it for.
const MOST_PARTS: usize = 16;
/// Conditions are read one part in so many beside the place where they turn.
const BESIDE: u64 = 1 << 20;

/// The reading's assumptions, without that about jumps if it has none.
pub fn assumptions(reading: &Reading, seed: u64) -> Vec<Assumption> {
    let is_needless =
        |it: &&Assumption| **it == Assumption::AwayFromJumps && all_join(reading, seed);
    reading.assumptions.iter().filter(|it| !is_needless(it)).cloned().collect()
}

fn all_join(reading: &Reading, seed: u64) -> bool {
    let mut arena = reading.arena.clone();
    let height = hidden_symbol(&mut arena, Domain::Positive, Shape::SCALAR);
    let height = arena.value_of(height);
    [reading.claim.left, reading.claim.right].into_iter().all(|side| {
        jumps::spikes(&arena, &[side]).into_iter().all(|at| {
            let zero = arena.integer(0);
            let sides = [height, zero].map(|value| with_spike(&mut arena, side, at, value));
            solutions(&mut arena, at).into_iter().any(|(part, values)| {
                values.into_iter().all(|value| agree_at(&mut arena, sides, part, value, seed))
            })
        })
    })
}

/// The side with a value for one of its spikes, and zero for the others.
fn with_spike(arena: &mut Arena, side: Id, at: Id, value: Id) -> Id {
    arena.rewrite(side, |arena, op| {
        jumps::spike_at(arena, op).map(|own| if own == at { value } else { arena.integer(0) })
    })
}

/// The innermost parts of a scalar, each with all the values of it that make the scalar zero.
fn solutions(arena: &mut Arena, scalar: Id) -> Vec<(Id, Vec<Id>)> {
    let (mut pending, mut found) = (vec![(scalar, vec![arena.integer(0)])], Vec::new());
    for _ in 0..MOST_PARTS {
        let Some((part, values)) = pending.pop() else { break };
        let op = arena.op(part).clone();
        let mut enter = |arena: &mut Arena, inner: Id, undo: &dyn Fn(&mut Arena, Id) -> Vec<Id>| {
            pending.push((inner, values.iter().flat_map(|&it| undo(arena, it)).collect()));
        };
        match op {
            _ if arena.symbols_in(&[part]).is_empty() => {}
            Op::Add(a, b) => {
                enter(arena, a, &|arena, it| vec![arena.sub(it, b)]);
                enter(arena, b, &|arena, it| vec![arena.sub(it, a)]);
            }
            Op::Neg(a) => enter(arena, a, &|arena, it| vec![arena.neg(it)]),
            Op::Scale(by, a) if arena.as_number(by).is_some() => {
                enter(arena, a, &|arena, it| vec![arena.div(it, by)]);
            }
            Op::Map(Function::Abs, a) if !arena.is_complex(a) => enter(arena, a, &either_sign),
            _ if arena.reachable(&values).contains(&part) => {}
            _ => found.push((part, values)),
        }
    }
    found
}

/// What has this modulus; undefined where nothing has.
fn either_sign(arena: &mut Arena, modulus: Id) -> Vec<Id> {
    let exists = if_positive(arena, modulus);
    let value = arena.mul(exists, modulus);
    vec![value, arena.neg(value)]
}

/// Whether the sides agree where the part has the value, while the signs that turn there are on
/// their way. Before and after, a weight such as `u (1 - u)` would not show.
fn agree_at(arena: &mut Arena, sides: [Id; 2], part: Id, value: Id, seed: u64) -> bool {
    let beside = [-1, 1].map(|way| {
        let step = arena.fraction(way, BESIDE);
        arena.add(value, step)
    });
    [2, 6].into_iter().all(|sevenths| {
        let share = arena.fraction(sevenths, 7);
        let sides = sides.map(|side| {
            let turning = arena.rewrite(side, |arena, op| {
                let Op::Map(Function::Sign, of) = *op else { return None };
                let [below, above] = beside.map(|it| put_in(arena, of, part, it));
                let turn = formula!(arena, sub(sign(above), sign(below)));
                Some(formula!(arena, add(sign(below), mul(share, turn))))
            });
            put_in(arena, turning, part, value)
        });
        compared(arena, sides, seed) == Screening::Plausible
    })
}

/// The value's indices are those of the sums that the part stands under.
fn put_in(arena: &mut Arena, root: Id, part: Id, value: Id) -> Id {
    let own = arena.op(part).clone();
    arena.rewrite(root, |_, op| (*op == own).then_some(value))
}
