//! An inequality is met as an equation: a value is set equal to one that is drawn from its range.

use super::draws::Draws;
use super::meeting::{Meeting, Shift, compared};
use crate::calculus::{formula, mentions};
use crate::expr::{Arena, Comparison, Domain, Hypothesis, Id, Op, Relation, Shape, SymbolId};
use crate::judge::Screening;

#[derive(Clone, Copy)]
struct End {
    at: Id,
    is_included: bool,
}

/// Where a value is to lie. It has at least one end.
#[derive(Clone, Copy)]
struct Range {
    value: Id,
    low: Option<End>,
    high: Option<End>,
}

impl Range {
    /// The inequality as a range of its larger side, and of its smaller one.
    fn of(inequality: &Hypothesis) -> [Self; 2] {
        let end = |at| Some(End { at, is_included: inequality.comparison == Comparison::AtMost });
        [
            Self { value: inequality.high, low: end(inequality.low), high: None },
            Self { value: inequality.low, low: None, high: end(inequality.high) },
        ]
    }

    fn ends(&self) -> Vec<Id> {
        self.low.iter().chain(&self.high).map(|end| end.at).collect()
    }

    /// A value in the range. Of matrices, each eigenvalue of the distance to an end may be zero.
    fn drawn(&self, arena: &mut Arena, draws: &Draws) -> Id {
        let shape = arena.shape(self.value);
        let spread = |arena: &mut Arena, entry: &dyn Fn(&mut Arena, &Draws) -> Id| {
            if shape.is_scalar() {
                return entry(arena, draws);
            }
            let values = draws.column(arena, shape.rows, entry);
            let basis = draws.value(arena, Domain::Orthogonal, shape);
            formula!(arena, mul(basis, diag(values), transpose(basis)))
        };
        match (self.low, self.high) {
            (Some(low), Some(high)) => {
                let included = [low.is_included, high.is_included];
                let share = spread(arena, &|arena, draws| draws.share(arena, included));
                let (low, width) = (low.at, arena.sub(high.at, low.at));
                match shape.is_scalar() {
                    true => formula!(arena, add(low, mul(share, width))),
                    false => formula!(arena, add(low, mul(sqrt(width), share, sqrt(width)))),
                }
            }
            (Some(end), _) | (_, Some(end)) => {
                let gap = spread(arena, &|arena, draws| draws.gap(arena, end.is_included));
                if self.low.is_some() { arena.add(end.at, gap) } else { arena.sub(end.at, gap) }
            }
            (None, None) => self.value,
        }
    }

    /// With the ends that the kind of its value has, where it has none of its own.
    fn within(mut self, arena: &mut Arena, domain: Domain) -> Self {
        let open = |at| End { at, is_included: false };
        let (low, high) = match domain {
            Domain::Positive | Domain::Spd => (Some(arena.zero(arena.shape(self.value))), None),
            Domain::Interval(low, high) => (Some(low), Some(high)),
            _ => (None, None),
        };
        (self.low, self.high) = (self.low.or(low.map(open)), self.high.or(high.map(open)));
        self
    }
}

impl Meeting {
    /// Meets one bound on a single symbol, with the opposite bound if there is one.
    pub fn meet_a_bound(&mut self) -> bool {
        let inequalities =
            (0..self.pending.len()).filter(|&at| self.pending[at].comparison != Comparison::Equal);
        let mut ranges: Vec<_> = inequalities.flat_map(|at| self.ranges(at)).collect();
        ranges.sort_by_key(|(_, range)| range.ends().len() < 2);
        for (used, range) in ranges {
            let inequality = self.pending[used[0]].clone();
            if let Some((shift, range)) = self.set_into(range, &inequality.bound) {
                self.finish_range(&used, range, vec![shift]);
                return true;
            }
        }
        false
    }

    pub fn meet_first_inequality(&mut self) {
        let (inequality, mut ranges) = (self.pending[0].clone(), self.ranges(0));
        let ([low, high], seed) = (inequality.sides(), self.approach.seed);
        let arena = &mut self.arena;
        if let (Some(least), Op::Size(dim)) = (arena.as_integer(low), arena.op(high))
            && let Some(size) = arena.polynomial(*dim).as_size()
        {
            arena.raise_least(size, least + i64::from(inequality.comparison == Comparison::Less));
        }
        let holds = |arena: &Arena, a, b| {
            compared(arena, a, Relation::AtMost, b, seed) == Screening::Plausible
        };
        let is_unmet = arena.is_scalar(low) && !holds(arena, low, high);
        if is_unmet {
            let (zero, gap) = (arena.integer(0), arena.sub(high, low));
            // A norm is scaled into the part of its range that it can reach.
            if !arena.is_zero(high) && holds(arena, zero, low) {
                let low = Some(End { at: zero, is_included: false });
                ranges.push((vec![0], Range { low, ..Range::of(&inequality)[1] }));
            }
            ranges.sort_by_key(|(_, range)| range.ends().len() < 2);
            ranges
                .push((vec![0], Range::of(&inequality.with(zero, inequality.comparison, gap))[0]));
            let draws = Draws::over(arena, &inequality.bound);
            for (used, range) in ranges {
                if let Some(shifts) = self.solve_into(range, &inequality.bound, &draws) {
                    return self.finish_range(&used, range, shifts);
                }
            }
        }
        // The width of a range such as `0 \preceq C \preceq L I` is an order of scalars.
        let is_multiple = |&side: &Id| match *self.arena.op(side) {
            Op::Scale(_, matrix) => matches!(self.arena.op(matrix), Op::Identity(_)),
            ref op => matches!(op, Op::Identity(_) | Op::Zero(_)),
        };
        let compares_as_drawn = [low, high].iter().all(is_multiple);
        self.pending.remove(0);
        // Passing over trials never comes near the boundary of an order of matrices, and leaves
        // only the shortest sequences of those that must meet a bound at every index.
        let is_skewed = is_unmet && !inequality.bound.is_empty();
        if is_skewed || (!self.arena.is_scalar(low) && !compares_as_drawn) {
            if !self.approach.may_narrow {
                return self.leave_out(&inequality);
            }
            self.narrowed.get_or_insert(inequality.origin);
        }
        self.reject_unless(&inequality);
    }

    /// The ranges that a pending inequality gives its sides, with the inequalities that each meets.
    fn ranges(&self, at: usize) -> Vec<(Vec<usize>, Range)> {
        let own = &self.pending[at];
        let with_opposite = |range: Range| {
            let is_opposite = |(other, it): &(usize, &Hypothesis)| {
                let side = if range.low.is_some() { it.low } else { it.high };
                *other != at
                    && it.comparison != Comparison::Equal
                    && it.bound == own.bound
                    && side == range.value
            };
            let opposite = self.pending.iter().enumerate().find(is_opposite).map(|(other, it)| {
                let [above, below] = Range::of(it);
                (
                    vec![at, other],
                    Range {
                        low: range.low.or(above.low),
                        high: range.high.or(below.high),
                        ..range
                    },
                )
            });
            opposite.into_iter().chain([(vec![at], range)])
        };
        let has_symbols = |range: &Range| !self.arena.symbols_in(&[range.value]).is_empty();
        Range::of(own).into_iter().filter(has_symbols).flat_map(with_opposite).collect()
    }

    /// Puts a symbol, or each entry of a vector, into its range.
    fn set_into(&mut self, range: Range, bound: &[SymbolId]) -> Option<(Shift, Range)> {
        let vector = self.vector_with_entry(range.value, bound);
        let own = vector.unwrap_or(range.value);
        let is_drawn =
            matches!(self.arena.op(own), Op::Symbol(it, _) if !self.arena.symbol(*it).hidden);
        let unknown =
            is_drawn.then(|| self.unknowns(&[own], if vector.is_some() { &[] } else { bound }))?;
        let unknown = unknown.into_iter().find(|it| it.own == own)?;
        let ends = range.ends();
        let is_apart = !ends.iter().any(|&end| mentions(&self.arena, end, unknown.symbol()));
        (is_apart && self.may_move(unknown.symbol(), &ends)).then_some(())?;
        ends.iter().all(|&end| self.fits(&unknown, end)).then_some(())?;
        let arena = &mut self.arena;
        let range = range.within(arena, unknown.domain(arena));
        let draws = Draws::over(arena, bound);
        let mut value = range.drawn(arena, &draws);
        if vector.is_some() {
            let (var, count) = (arena.fresh_var(), arena.shape(own).rows);
            let index = arena.var(var);
            value = arena.substitute_symbol(value, bound[0], index);
            value = arena.column_of(var, count, value);
        }
        Some((unknown.to(value, false), range))
    }

    /// The column symbol of which the value is the entry at the one bound index.
    fn vector_with_entry(&mut self, value: Id, bound: &[SymbolId]) -> Option<Id> {
        let arena = &mut self.arena;
        let (&Op::Entry(vector, row, _), &[index]) = (arena.op(value), bound) else { return None };
        let Shape { rows, cols } = arena.shape(vector);
        let whole = (arena.integer(1), arena.size_value(rows));
        let is_general =
            row == arena.value_of(index) && arena.symbol(index).domain.bounds() == Some(whole);
        let is_plain = matches!(arena.op(vector), Op::Symbol(_, at) if at.is_empty());
        (is_general && is_plain && Shape::column(rows) == Shape::new(rows, cols)).then_some(vector)
    }

    /// Moves that leave the ends where they are.
    fn solve_into(
        &mut self,
        range: Range,
        bound: &[SymbolId],
        draws: &Draws,
    ) -> Option<Vec<Shift>> {
        let target = range.drawn(&mut self.arena, draws);
        let fixed = self.arena.symbols_in(&[target]);

        self.solutions([range.value, target], bound, &fixed, 1, false).pop()
    }

    /// Makes the moves. A range with two ends must not be empty, which is left to be met.
    fn finish_range(&mut self, used: &[usize], range: Range, shifts: Vec<Shift>) {
        let inequality = self.pending[used[0]].clone();
        let mut at = 0..;
        self.pending.retain(|_| at.next().is_some_and(|at| !used.contains(&at)));
        if let (Some(low), Some(high)) = (range.low, range.high) {
            let is_closed = low.is_included && high.is_included;
            let comparison = if is_closed { Comparison::AtMost } else { Comparison::Less };
            let width = inequality.with(low.at, comparison, high.at);
            if used.len() > 1 { self.pending.insert(0, width) } else { self.reject_unless(&width) }
        }
        self.shift(shifts);
    }
}
