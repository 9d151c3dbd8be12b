//! A hypothesis about `y_{s+1}` speaks of only some members of the family, and a recurrence of each
//! in terms of those before it.

use super::meeting::{Meeting, Shift};
use crate::calculus::formula;
use crate::expr::{Arena, Comparison, Domain, Hypothesis, Id, Op, SymbolId};

/// Members at each end of a family that a window may leave out.
const MOST_LEFT_OUT: i64 = 2;
/// Steps of a recurrence that are taken. Trials with a longer sequence are passed over.
const MOST_STEPS: i64 = 3;

/// The members at `index + offset`, as the index runs through its range.
#[derive(Clone)]
pub struct Window {
    index: SymbolId,
    offset: i64,
    left_out: Vec<Id>,
}

impl Window {
    /// The family's member at a position, where `moved` gives it for a value of the index.
    pub fn member(
        &self,
        arena: &mut Arena,
        family: SymbolId,
        at: Id,
        moved: impl FnOnce(&mut Arena, Id) -> Id,
    ) -> Id {
        let domain = arena.symbol(self.index).domain;
        if let Some((index, offset)) = shifted(arena, at)
            && offset == self.offset
            && arena.symbol(index).domain == domain
        {
            let index = arena.value_of(index);
            return moved(arena, index);
        }
        let (zero, back) = (arena.integer(0), arena.integer(-self.offset));
        let outside =
            self.left_out.iter().fold(zero, |sum, &it| formula!(arena, add(sum, delta(at, it))));
        let (inside, first) =
            (formula!(arena, sub(1, outside)), domain.bounds().map_or(zero, |it| it.0));
        // Outside the window the moved value counts for nothing, but must exist.
        let index = formula!(arena, add(mul(inside, add(at, back)), mul(outside, first)));
        let (new, old) = (moved(arena, index), arena.make(Op::Symbol(family, vec![at])));
        formula!(arena, add(mul(inside, new), mul(outside, old)))
    }
}

/// The symbol and the number of `s` or `s + 1`.
fn shifted(arena: &Arena, at: Id) -> Option<(SymbolId, i64)> {
    let plain = |id| match arena.op(id) {
        Op::Symbol(symbol, indices) if indices.is_empty() => Some(*symbol),
        _ => None,
    };
    match *arena.op(at) {
        Op::Add(a, b) => [(a, b), (b, a)]
            .into_iter()
            .find_map(|(index, offset)| plain(index).zip(arena.as_integer(offset))),
        _ => Some((plain(at)?, 0)),
    }
}

impl Meeting {
    /// The members of the family that a use of it under this index reaches.
    pub fn window(&mut self, family: SymbolId, at: Id, index: SymbolId) -> Option<Window> {
        let (_, offset) = shifted(&self.arena, at).filter(|it| it.0 == index)?;
        let (from, to) = self.arena.symbol(index).domain.bounds()?;
        let &[(first, last)] = &self.arena.symbol(family).family[..] else { return None };
        let mut left_out = Vec::new();
        for (end, own, inward) in [(first, from, 1), (last, to, -1)] {
            let plus = |arena: &mut Arena, value: Id, step: i64| {
                let step = arena.integer(step);
                arena.add(value, step)
            };
            let reached = plus(&mut self.arena, own, offset);
            let count = (0..=MOST_LEFT_OUT).find(|count| {
                let inner = plus(&mut self.arena, end, inward * count);
                self.agree([inner, reached], &[])
            })?;
            left_out.extend((0..count).map(|step| plus(&mut self.arena, end, inward * step)));
        }
        Some(Window { index, offset, left_out })
    }

    /// Meets `x_{s+1} = g(x_s)` for short sequences: each round settles one more member.
    pub fn unroll(&mut self, equation: &Hypothesis) -> Option<()> {
        let &[index] = &equation.bound[..] else { return None };
        let (from, to) = self.arena.symbol(index).domain.bounds()?;
        let [low, high] = equation.sides();
        let shift = [(low, high), (high, low)].into_iter().find_map(|(own, value)| {
            let Op::Symbol(symbol, at) = self.arena.op(own).clone() else { return None };
            let window = self.window(symbol, *at.first()?, index)?;
            let is_earlier = |op: &Op| match op {
                Op::Symbol(other, at) if *other == symbol => shifted(&self.arena, at[0])
                    .is_some_and(|it| it.0 == index && it.1 < window.offset),
                _ => true,
            };
            let is_plain = self.arena.symbol(symbol).domain == Domain::Real;
            (is_plain
                && self.may_move(symbol, &[value])
                && self.arena.ops_under(&[value]).all(is_earlier))
            .then(|| Shift {
                symbol,
                indices: vec![index],
                window: Some(window),
                value,
                keeps_kind: true,
            })
        })?;
        let steps = self.arena.integer(MOST_STEPS);
        let longest = self.arena.add(from, steps);
        self.reject_unless(&Hypothesis {
            bound: Vec::new(),
            ..equation.with(to, Comparison::Less, longest)
        });
        self.shift(vec![shift; MOST_STEPS as usize]);
        self.narrowed.get_or_insert(equation.origin);
        Some(())
    }
}
