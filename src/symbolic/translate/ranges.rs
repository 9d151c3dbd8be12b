//! Written sums and products, brought to run from one to an extent.

use super::Translator;
use crate::expr::{Function, Id, Op, Series, VarId};
use crate::symbolic::algebra::Signs;
use crate::symbolic::algebra::constant_part;
use crate::symbolic::algebra::poly::{Atom, Poly, half, is_negative};
use crate::symbolic::algebra::{Attempt, Extent, Stuck};
use crate::symbolic::proof::Law;

/// The most terms that are added to or taken from either end of a range.
const MOST_END_TERMS: i64 = 3;

/// What is summed, given the node of the body.
type Summand<'a> = fn(&mut Translator<'a>, Id) -> Attempt<Poly>;

/// The terms of a series from `from` to `to`, with `var` set to the position less `shift`.
#[derive(Clone)]
struct Run<'a> {
    series: Series,
    summand: Summand<'a>,
    from: Poly,
    to: Poly,
    shift: Poly,
}

impl<'a> Translator<'a> {
    pub fn sum(&mut self, series: Series) -> Attempt<Poly> {
        // Terms apart, so that each can be shifted by itself, as a telescope needs.
        self.nested(|this| match *this.arena.op(series.body) {
            Op::Add(a, b) if this.offset(a, series.var) != this.offset(b, series.var) => Ok(this
                .sum(Series { body: a, ..series })?
                .plus(&this.sum(Series { body: b, ..series })?)),
            _ => this.total(series, Self::value),
        })
    }

    pub fn product(&mut self, series: Series) -> Attempt<Poly> {
        let (from, to) = (self.value(series.from)?, self.value(series.to)?);
        let count = to.minus(&from).plus(&Poly::one());
        let extent = self.algebra.keep(count.clone());
        if let Some(count) =
            self.algebra.short_extent(extent).filter(|&n| n <= 1 || self.algebra.entrywise)
        {
            let mut product = Poly::one();
            for step in 0..count {
                let at = from.plus(&Poly::integer(step));
                let factor = self.with_variable(series.var, &at, |this| this.value(series.body))?;
                product = self.algebra.mul(&product, &factor)?;
            }
            return Ok(product);
        }
        if !self.arena.is_scalar(series.body) {
            return Err(Stuck);
        }
        self.algebra.cite(Law::Products);
        if let Op::Scale(a, b) = *self.arena.op(series.body)
            && let (Some(x), Some(y)) = (self.offset(a, series.var), self.offset(b, series.var))
            && x != y
        {
            let left = self.nested(|this| this.product(Series { body: a, ..series }))?;
            let right = self.nested(|this| this.product(Series { body: b, ..series }))?;
            return self.algebra.mul(&left, &right);
        }
        if let Ok(logarithm) = self.total(series, Self::logarithm_of_positive) {
            return self.algebra.exp(&logarithm);
        }
        self.require_extent(&count)?;
        let (index, factor) = self.with_index(extent, |this, at| {
            let at = at.plus(&from).minus(&Poly::one());
            this.with_variable(series.var, &at, |this| this.factored(series.body))
        })?;
        self.algebra.product_over(index, &factor)
    }

    fn logarithm_of_positive(&mut self, id: Id) -> Attempt<Poly> {
        let factored = self.factored(id)?;
        match self.algebra.factored_signs(&factored).within(Signs::POSITIVE) {
            true => self.algebra.logarithm(&factored),
            false => Err(Stuck),
        }
    }

    pub fn require_extent(&self, count: &Poly) -> Attempt<()> {
        let is_extent = self.algebra.is_positive(count)
            && self.algebra.is_whole(count)
            && self.running_index(count).is_none();
        if is_extent { Ok(()) } else { Err(Stuck) }
    }

    fn running_index(&self, value: &Poly) -> Option<Atom> {
        let mut indices = self.algebra.support(value).indices.into_iter();
        indices.find(|&index| self.algebra.is_running(index))
    }

    /// The least `c` of the subscripts `var + c` under a node.
    fn offset(&self, body: Id, var: VarId) -> Option<i64> {
        let arena = self.arena;
        let offset = |id: Id| match *arena.op(id) {
            Op::Var(other) if other == var => Some(0),
            Op::Add(a, b) if *arena.op(a) == Op::Var(var) => arena.as_integer(b),
            Op::Add(a, b) if *arena.op(b) == Op::Var(var) => arena.as_integer(a),
            _ => None,
        };
        let subscripts = arena.ops_under(&[body]).flat_map(|op| match *op {
            Op::Symbol(_, ref indices) => indices.clone(),
            Op::Entry(_, row, col) => vec![row, col],
            _ => Vec::new(),
        });
        subscripts.filter_map(offset).min()
    }

    fn total(&mut self, series: Series, summand: Summand<'a>) -> Attempt<Poly> {
        let shift = Poly::integer(self.offset(series.body, series.var).unwrap_or(0));
        let (from, to) =
            (self.value(series.from)?.plus(&shift), self.value(series.to)?.plus(&shift));
        let count = to.minus(&from).plus(&Poly::one());
        if !from.is_one() || !shift.is_zero() {
            self.algebra.cite(Law::Ranges);
        }
        let run = Run { series, summand, from, to, shift };
        match count.as_integer() {
            Some(..=0) => return Ok(Poly::zero()),
            Some(1) => return self.term(&run, &run.from),
            _ if !self.algebra.is_at_most(&Poly::zero(), &count) => return Err(Stuck),
            _ => {}
        }
        let total = self.triangular(&run).or_else(|_| self.by_ends(&run, &count));
        if let Ok(total) = total.or_else(|_| self.tail(&run)) {
            return Ok(total);
        }
        self.require_extent(&count)?;
        let extent = self.algebra.keep(count);
        self.sum_over(extent, |this, at| this.term(&run, &at.plus(&run.from).minus(&Poly::one())))
    }

    fn term(&mut self, run: &Run<'a>, at: &Poly) -> Attempt<Poly> {
        self.with_variable(run.series.var, &at.minus(&run.shift), |this| {
            (run.summand)(this, run.series.body)
        })
    }

    /// Runs work on terms that the sum as written may not have.
    fn beyond_range<T>(&mut self, is_beyond: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_unguarded = self.unguarded;
        self.unguarded |= is_beyond;
        let result = work(self);
        self.unguarded = was_unguarded;
        result
    }

    /// The sum from one to a near extent, with the terms at its ends put right.
    fn by_ends(&mut self, run: &Run<'a>, count: &Poly) -> Attempt<Poly> {
        let near = |end: &Poly, to: &Poly| {
            to.minus(end).as_integer().filter(|gap| gap.saturating_abs() <= MOST_END_TERMS)
        };
        let below = near(&run.from, &Poly::one()).ok_or(Stuck)?;
        let known = self.extents.iter().map(|&extent| (*self.algebra.poly(extent)).clone());
        let mut bare = run.to.minus(&Poly::constant(constant_part(&run.to)));
        if !bare.is_zero() && !self.algebra.is_positive(&bare) {
            bare.add(Poly::one());
        }
        let (end, above) = known
            .filter(|end| {
                !end.is_one()
                    && (end.as_constant().is_none() || *end == run.to || !self.algebra.entrywise)
            })
            .filter_map(|end| near(&end, &run.to).map(|gap| (end, gap)))
            .min_by_key(|(_, gap)| gap.abs())
            .or_else(|| near(&bare, &run.to).filter(|_| !bare.is_zero()).map(|gap| (bare, gap)))
            .unwrap_or((run.to.clone(), 0));
        self.require_extent(&end)?;
        let extent = self.algebra.keep(end.clone());
        let is_beyond = below < 0 || above < 0 || !self.algebra.is_positive(count);
        self.beyond_range(is_beyond, |this| {
            let mut total = this.sum_over(extent, |this, at| this.term(run, at))?;
            for (start, gap) in [(run.from.clone(), below), (end.plus(&Poly::one()), above)] {
                for step in gap.min(0)..gap.max(0) {
                    this.algebra.cite(Law::Ranges);
                    let term = this.term(run, &start.plus(&Poly::integer(step)))?;
                    total.add(if gap < 0 { term.negated() } else { term });
                }
            }
            Ok(total)
        })
    }

    /// A sum that starts at no fixed number, as the difference of two that start at one.
    fn tail(&mut self, run: &Run<'a>) -> Attempt<Poly> {
        let before = run.from.minus(&Poly::one());
        if before.as_constant().is_some() || !self.algebra.is_at_most(&Poly::zero(), &before) {
            return Err(Stuck);
        }
        self.beyond_range(true, |this| {
            let mut up_to = |to: &Poly| {
                this.by_ends(&Run { from: Poly::one(), to: to.clone(), ..run.clone() }, to)
            };
            Ok(up_to(&run.to)?.minus(&up_to(&before)?))
        })
    }

    /// A sum that ends at an outer index, as one over that index's whole range with weights.
    fn triangular(&mut self, run: &Run<'a>) -> Attempt<Poly> {
        let outer =
            self.running_index(&run.to).or_else(|| self.running_index(&run.from)).ok_or(Stuck)?;
        let extent = self.algebra.extent_of(outer);
        self.algebra.cite(Law::Ranges);
        self.beyond_range(true, |this| {
            this.sum_over(extent, |this, at| {
                let before = run.from.minus(&Poly::one());
                let weight =
                    this.at_most(at, &run.to, extent)?.minus(&this.at_most(at, &before, extent)?);
                let term = this.term(run, at)?;
                this.algebra.mul(&weight, &term)
            })
        })
    }

    /// One where the index is at most the limit, and zero elsewhere. Signs, being odd, let sums
    /// over `i < j` and `j < i` be compared.
    fn at_most(&mut self, index: &Poly, limit: &Poly, extent: Extent) -> Attempt<Poly> {
        let last = self.algebra.poly(extent);
        if !self.algebra.is_between(limit, &Poly::zero(), &last) || !self.algebra.is_whole(limit) {
            return Err(Stuck);
        }
        if limit.is_zero() || *limit == *last {
            return Ok(Poly::integer((!limit.is_zero()).into()));
        }
        let is_strict = is_negative(&constant_part(limit));
        let gap = limit.minus(index).plus(&Poly::integer(is_strict.into()));
        let (sign, tie) = (self.algebra.function(Function::Sign, &gap)?, self.algebra.delta(&gap));
        Ok(Poly::one()
            .plus(&sign)
            .plus(&if is_strict { tie.negated() } else { tie })
            .scaled(&half()))
    }
}
