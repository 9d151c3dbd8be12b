//! The expectation of a polynomial, from the derivatives of a cumulant-generating function.
//!
//! With `κₖ(∂)` the `k`th cumulant applied to `k` derivatives, `E P = exp(Σₖ κₖ(∂) / k!) P` at the
//! mean, for `k ≥ 2`. The series ends at the degree of `P`.

use super::Rewritten;
use super::derivative::{Motion, directional};
use super::formula::{at_zero, formula, hidden_symbol, replace_members, unit};
use super::terms::{Binder, sum_over};
use super::variable::{Variable, gradient};
use crate::expr::{Arena, Dim, Domain, Id, SymbolId};

/// The highest moment that is worked out exactly.
pub const MAX_DEGREE: u32 = 8;

/// The joint distribution of some statistics.
pub struct Cumulants {
    statistics: Vec<SymbolId>,
    /// The arguments `t` of the generating function `ln E exp(t · statistics)`.
    duals: Vec<SymbolId>,
    /// Its gradient.
    means: Vec<Id>,
    /// For statistics that are families of independent members, the indices that `means` uses.
    members: Vec<Binder>,
}

impl Cumulants {
    /// From the generating function, to which any constant may be added.
    pub fn new(
        arena: &mut Arena,
        statistics: &[SymbolId],
        generating: impl FnOnce(&mut Arena, &[Id]) -> Id,
    ) -> Rewritten<Self> {
        let duals: Vec<_> = statistics.iter().map(|&statistic| dual_of(arena, statistic)).collect();
        let arguments: Vec<_> = duals.iter().map(|&dual| arena.value_of(dual)).collect();
        let generating = generating(arena, &arguments);
        let means = duals.iter().map(|&dual| gradient(arena, generating, &Variable::whole(dual)));
        let means = means.collect::<Rewritten<_>>()?;
        Ok(Self { statistics: statistics.to_vec(), duals, means, members: Vec::new() })
    }

    /// The generating function is `tᵀm + tᵀSt/2`.
    pub fn normal(arena: &mut Arena, symbol: SymbolId, mean: Id, covariance: Id) -> Self {
        let dual = dual_of(arena, symbol);
        let means = vec![formula!(arena, add(mean, mul(covariance, value_of(dual))))];
        Self { statistics: vec![symbol], duals: vec![dual], means, members: Vec::new() }
    }

    pub fn for_each_member(self, members: &[Binder]) -> Self {
        Self { members: members.to_vec(), ..self }
    }

    pub fn expectation(&self, arena: &mut Arena, polynomial: Id, degree: u32) -> Rewritten<Id> {
        if degree > MAX_DEGREE {
            return Err(format!("a moment of an order above {MAX_DEGREE} is needed").into());
        }
        // The part `Gₙ` of the series with `n` derivatives has `n Gₙ = Σₖ κₖ(∂) Gₙ₋ₖ / (k - 1)!`.
        let zero = arena.zero(arena.shape(polynomial));
        let mut parts = vec![polynomial, zero];
        for n in 2..=degree as usize {
            let (mut part, mut divisor) = (zero, n as u64);
            for k in 2..=n {
                divisor *= k as u64 - 1;
                let term = self.apply_cumulant(arena, k, parts[n - k])?;
                if !arena.is_zero(term) {
                    let weight = arena.fraction(1, divisor);
                    part = formula!(arena, add(part, mul(weight, term)));
                }
            }
            parts.push(part);
        }
        let series = parts.into_iter().fold(zero, |sum, part| arena.add(sum, part));
        Ok(self.at_mean(arena, series))
    }

    fn at_mean(&self, arena: &mut Arena, root: Id) -> Id {
        self.statistics.iter().zip(&self.means).fold(root, |root, (&statistic, &mean)| {
            let mean = at_zero(arena, mean, &self.duals);
            if self.members.is_empty() {
                return arena.substitute_symbol(root, statistic, mean);
            }
            replace_members(arena, root, statistic, |arena, indices| {
                self.of_member(arena, mean, indices)
            })
        })
    }

    fn of_member(&self, arena: &mut Arena, value: Id, indices: &[Id]) -> Id {
        let pairs = self.members.iter().zip(indices);
        pairs.fold(value, |value, (&(var, ..), &index)| arena.substitute_var(value, var, index))
    }

    /// Independent members have no joint cumulants, so the members' own are just summed.
    fn apply_cumulant(&self, arena: &mut Arena, order: usize, polynomial: Id) -> Rewritten<Id> {
        let binders: Vec<_> =
            self.members.iter().map(|&(_, from, to)| (arena.fresh_var(), from, to)).collect();
        let indices: Vec<_> = binders.iter().map(|&(var, ..)| arena.var(var)).collect();
        let means: Vec<_> =
            self.means.iter().map(|&m| self.of_member(arena, m, &indices)).collect();
        let term = self.contract(arena, order, polynomial, &means, &indices)?;
        Ok(if arena.is_zero(term) { term } else { sum_over(arena, &binders, term) })
    }

    /// Differentiates the polynomial and the means along each entry in turn, `order - 1` times;
    /// what is left of the means is the last direction.
    fn contract(
        &self,
        arena: &mut Arena,
        order: usize,
        polynomial: Id,
        means: &[Id],
        indices: &[Id],
    ) -> Rewritten<Id> {
        let motion = |symbol, direction| Motion { symbol, indices: indices.to_vec(), direction };
        let mut total = arena.zero(arena.shape(polynomial));
        if arena.is_zero(polynomial) || means.iter().all(|&mean| arena.is_zero(mean)) {
            return Ok(total);
        }
        if order == 1 {
            let pairs = self.statistics.iter().zip(means);
            let motions: Vec<_> = pairs
                .map(|(&symbol, &mean)| motion(symbol, at_zero(arena, mean, &self.duals)))
                .collect();
            return directional(arena, polynomial, &motions);
        }
        for (&statistic, &dual) in self.statistics.iter().zip(&self.duals) {
            let (binders, direction) = each_entry(arena, statistic);
            let rate = directional(arena, polynomial, &[motion(statistic, direction)])?;
            let along = [Motion::new(dual, direction)];
            let means = means.iter().map(|&mean| directional(arena, mean, &along));
            let means = means.collect::<Rewritten<Vec<_>>>()?;
            let term = self.contract(arena, order - 1, rate, &means, indices)?;
            if !arena.is_zero(term) {
                let sum = sum_over(arena, &binders, term);
                total = arena.add(total, sum);
            }
        }
        Ok(total)
    }
}

fn dual_of(arena: &mut Arena, statistic: SymbolId) -> SymbolId {
    hidden_symbol(arena, Domain::Real, arena.symbol(statistic).shape)
}

/// The unit direction of each entry of a symbol, and the binders that run over them.
fn each_entry(arena: &mut Arena, symbol: SymbolId) -> (Vec<Binder>, Id) {
    let (shape, one) = (arena.symbol(symbol).shape, arena.integer(1));
    let mut binders = Vec::new();
    let [row, col] = [shape.rows, shape.cols].map(|size| {
        if size == Dim::ONE {
            return one;
        }
        let var = arena.fresh_var();
        binders.push((var, one, arena.size_value(size)));
        arena.var(var)
    });
    (binders, unit(arena, shape, row, col))
}
