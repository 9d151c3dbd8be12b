//! Moves that solve an equation: for a symbol that it is affine in, or by scaling.

use std::collections::BTreeSet;

use super::draws::{Draws, indices_over};
use super::meeting::{Meeting, Shift, compared};
use super::windows::Window;
use crate::calculus::{degree, formula, mentions, unstack};
use crate::expr::{
    Arena, Dim, Domain, Function, Hypothesis, Id, Op, Relation, Shape, Symbol, SymbolId,
};
use crate::judge::Screening;

/// Symbols that are tried for one equation.
const MOST_UNKNOWNS: usize = 8;

/// A symbol, or the general member of a family, that an equation may be solved for.
pub struct Unknown {
    symbol: SymbolId,
    indices: Vec<SymbolId>,
    window: Option<Window>,
    /// Its value as it is drawn.
    pub own: Id,
}

impl Unknown {
    pub fn to(&self, value: Id, keeps_kind: bool) -> Shift {
        let (indices, window) = (self.indices.clone(), self.window.clone());
        Shift { symbol: self.symbol, indices, window, value, keeps_kind }
    }

    pub fn domain(&self, arena: &Arena) -> Domain {
        arena.symbol(self.symbol).domain
    }

    pub fn symbol(&self) -> SymbolId {
        self.symbol
    }
}

impl Meeting {
    pub fn meet_equation(&mut self, equation: &Hypothesis) {
        let sides = equation.sides();
        let is_met = self.agree(sides, &[]);
        // An equation with branches may hold on the few trials that chose a move, and fail on others.
        let is_branch =
            |id| matches!(self.arena.op(id), Op::Map(Function::Abs | Function::Sign, _));
        if is_met || self.arena.reachable(&sides).into_iter().any(is_branch) {
            self.reject_unless(equation);
        }
        if is_met {
            return;
        }
        // Where a kind has members of lower rank, Newton's step finds only the solutions of full rank.
        let is_built = |it: &SymbolId| matches!(self.arena.symbol(*it).domain, Domain::Built(_));
        let is_narrow =
            !self.arena.is_scalar(sides[0]) && self.arena.symbols_in(&sides).iter().any(is_built);
        if let Some(shift) = self.solved_outright(sides, &equation.bound) {
            return self.shift(vec![shift]);
        }
        let mut found = self.solutions(
            sides,
            &equation.bound,
            &BTreeSet::new(),
            self.approach.variant + 1,
            true,
        );
        if found.is_empty() && self.approach.may_narrow && self.unroll(equation).is_some() {
            return;
        }
        if found.is_empty() || (is_narrow && !self.approach.may_narrow) {
            return self.leave_out(equation);
        }
        self.narrowed = self.narrowed.or(is_narrow.then_some(equation.origin));
        self.has_variant |= found.len() > self.approach.variant;
        let chosen = if found.len() > self.approach.variant { self.approach.variant } else { 0 };
        self.shift(found.swap_remove(chosen));
    }

    /// Where a real symbol is a term of the equation, and nowhere else in it, that is its value.
    fn solved_outright(&mut self, [left, right]: [Id; 2], bound: &[SymbolId]) -> Option<Shift> {
        let residual = self.arena.sub(left, right);
        let terms = self.arena.signed_terms(residual);
        self.unknowns(&[left, right], bound).into_iter().find_map(|unknown| {
            let arena = &mut self.arena;
            let at = terms.iter().position(|term| term.0 == unknown.own)?;
            let mut value = arena.zero(arena.shape(residual));
            for (_, &(term, is_negated)) in terms.iter().enumerate().filter(|it| it.0 != at) {
                let is_added = is_negated != terms[at].1;
                value = if is_added { arena.add(value, term) } else { arena.sub(value, term) };
            }
            let is_free = !mentions(arena, value, unknown.symbol) && !arena.is_complex(value);
            let shift = unknown.to(value, false);
            (is_free
                && self.fits(&unknown, value)
                && self.agree([left, right], std::slice::from_ref(&shift)))
            .then_some(shift)
        })
    }

    /// Whether the value is symmetric if the unknown must be. Guards see to the rest of its kind.
    pub fn fits(&mut self, unknown: &Unknown, value: Id) -> bool {
        let mirrored = self.arena.transpose(value);
        !unknown.domain(&self.arena).is_symmetric() || self.agree([value, mirrored], &[])
    }

    /// Up to `most` moves that make the sides equal, each of other symbols than the `fixed` ones.
    pub fn solutions(
        &mut self,
        sides: [Id; 2],
        bound: &[SymbolId],
        fixed: &BTreeSet<SymbolId>,
        most: usize,
        shuns_zero: bool,
    ) -> Vec<Vec<Shift>> {
        let (mut unknowns, mut found) = (self.unknowns(&sides, bound), Vec::new());
        unknowns.retain(|it| !fixed.contains(&it.symbol));
        unknowns.truncate(MOST_UNKNOWNS);
        for unknown in &unknowns {
            let ways = ways(&mut self.arena, unknown, sides, bound).into_iter();
            // Zero meets every homogeneous equation, and anything would hold there.
            let way = ways.map(|shift| vec![shift]).find(|way| {
                let zero = self.arena.zero(self.arena.shape(unknown.own));
                self.agree(sides, way)
                    && self.fits(unknown, way[0].value)
                    && !(shuns_zero && self.agree([way[0].value, zero], &[]))
            });
            found.extend(way);
            if found.len() == most {
                return found;
            }
        }
        if found.is_empty() {
            found.extend(self.scaled_together(&unknowns, sides));
        }
        found
    }

    /// Meets `x^2 + y^2 = 1`. The factor is a new symbol until all are scaled, and so keeps its value.
    fn scaled_together(&mut self, unknowns: &[Unknown], sides: [Id; 2]) -> Option<Vec<Shift>> {
        let [own, target] = sides_to_scale(&self.arena, sides)?;
        let is_scaled = |it: &&Unknown| {
            matches!(it.domain(&self.arena), Domain::Real | Domain::Positive)
                && !mentions(&self.arena, target, it.symbol)
        };
        let scaled: Vec<_> = unknowns.iter().filter(is_scaled).collect();

        let is_indexed =
            |it: &Unknown| it.indices.iter().any(|&index| mentions(&self.arena, own, index));
        (scaled.len() > 1 && !scaled.iter().any(|it| is_indexed(it))).then_some(())?;
        factors(&mut self.arena, own, target).into_iter().find_map(|factor| {
            let arena = &mut self.arena;
            let holder = Draws::default().positive(arena);
            let mut way: Vec<_> =
                scaled.iter().map(|it| it.to(arena.mul(holder, it.own), true)).collect();
            let symbol = arena.op(holder).symbol()?;
            way.push(Shift {
                symbol,
                indices: Vec::new(),
                window: None,
                value: factor,
                keeps_kind: false,
            });
            self.agree(sides, &way).then_some(way)
        })
    }

    /// Whether the sides seem equal after these moves, and some trial passes their guards.
    pub fn agree(&mut self, sides: [Id; 2], shifts: &[Shift]) -> bool {
        let arena = &mut self.arena;
        let [left, right] = shifts.iter().fold(sides, |sides, shift| {
            let guard = shift.guard(arena);
            sides.map(|side| {
                let moved = shift.apply(arena, side);
                arena.mul(guard, moved)
            })
        });
        compared(arena, left, Relation::Equal, right, self.approach.seed) == Screening::Plausible
    }

    /// The symbols that may be moved, the freest first. Under `bound` indices, only a family that
    /// is used once, at those, can be.
    pub fn unknowns(&mut self, sides: &[Id], bound: &[SymbolId]) -> Vec<Unknown> {
        let mut symbols: Vec<_> = self.arena.symbols_in(sides).into_iter().collect();
        symbols.retain(|&it| self.may_move(it, sides));
        let arena = &mut self.arena;
        symbols.sort_by_key(|&id| {
            let Symbol { shape, domain, hidden, .. } = *arena.symbol(id);
            (hidden, domain != Domain::Real, shape.is_column(), shape.is_scalar())
        });
        let nodes = arena.reachable(sides);
        let unknown = |symbol| {
            let arena = &mut self.arena;
            let Symbol { domain, family, .. } = arena.symbol(symbol).clone();
            let is_movable = matches!(
                domain,
                Domain::Real
                    | Domain::Positive
                    | Domain::Interval(..)
                    | Domain::Symmetric
                    | Domain::Spd
            );
            let uses: Vec<_> =
                nodes.iter().filter(|&&id| arena.op(id).symbol() == Some(symbol)).collect();
            let Op::Symbol(_, at) = arena.op(**uses.first().filter(|_| is_movable)?).clone() else {
                return None;
            };
            let (own, is_used_once) = (*uses[0], uses.len() == 1);
            if let (&[index], &[position], true) = (bound, &at[..], is_used_once)
                && (arena.op(position).symbol().is_none()
                    || arena.symbol(index).domain.bounds() != family.first().copied())
            {
                let window = Some(self.window(symbol, position, index)?);
                return Some(Unknown { symbol, indices: vec![index], window, own });
            }
            let indices = match bound {
                [] => indices_over(arena, &family),
                _ => {
                    let indices: Vec<_> =
                        at.iter().map(|&it| arena.op(it).symbol()).collect::<Option<_>>()?;
                    let ranges = indices.iter().map(|&it| arena.symbol(it).domain.bounds());
                    let is_whole = ranges.eq(family.iter().copied().map(Some))
                        && indices.len() == bound.len()
                        && bound.iter().all(|it| indices.contains(it));
                    (is_used_once && is_whole).then_some(indices)?
                }
            };
            let at = indices.iter().map(|&index| arena.value_of(index)).collect();
            Some(Unknown { symbol, indices, window: None, own: arena.make(Op::Symbol(symbol, at)) })
        };
        symbols.into_iter().filter_map(unknown).collect()
    }
}

fn sides_to_scale(arena: &Arena, [left, right]: [Id; 2]) -> Option<[Id; 2]> {
    let is_fixed = arena.symbols_in(&[left]).is_empty();
    let sides = if is_fixed { [right, left] } else { [left, right] };
    (arena.is_scalar(left) && !arena.is_zero(sides[1])).then_some(sides)
}

/// What takes `own` to `target`, if that is homogeneous of degree one or two.
fn factors(arena: &mut Arena, own: Id, target: Id) -> [Id; 2] {
    // Both are undefined for a negative ratio, which no norm can follow.
    let root = formula!(arena, sqrt(div(target, own)));
    [formula!(arena, square(root)), root]
}

/// Moves of one symbol that may make the sides equal, the likeliest first.
fn ways(arena: &mut Arena, unknown: &Unknown, sides: [Id; 2], bound: &[SymbolId]) -> Vec<Shift> {
    let (own, domain, shape) = (unknown.own, unknown.domain(arena), arena.shape(unknown.own));
    let residual = arena.sub(sides[0], sides[1]);
    let is_affine = degree(arena, unknown.symbol, residual) == Some(1);
    let mut values = Vec::new();
    if !arena.is_scalar(residual) {
        if is_affine && (unknown.indices.is_empty() || !bound.is_empty()) {
            values.extend(newton_steps(arena, unknown, residual, bound));
        }
        if arena.shape(residual) == shape && is_affine {
            let half = formula!(arena, half(residual));
            values.extend([arena.sub(own, half), arena.add(own, half)]);
        }
        values.extend(orthonormalised(arena, own, sides));
        return values.into_iter().map(|value| unknown.to(value, false)).collect();
    }
    let scalable =
        sides_to_scale(arena, sides).filter(|it| !mentions(arena, it[1], unknown.symbol));
    if let Some([side, target]) = scalable {
        values.extend(factors(arena, side, target).map(|factor| arena.mul(factor, own)));
    }
    if is_affine {
        let direction = match shape.is_scalar() && (unknown.indices.is_empty() || !bound.is_empty())
        {
            true => arena.integer(1),
            false => {
                let domain = if domain.is_symmetric() { Domain::Symmetric } else { Domain::Real };
                Draws::over(arena, &unknown.indices).value(arena, domain, shape)
            }
        };
        let step = unknown.to(arena.add(own, direction), false);
        let moved = step.apply(arena, residual);
        let value = formula!(arena, add(own, mul(div(residual, sub(residual, moved)), direction)));
        // Scaling keeps the signs, which is what all but real symbols need.
        values.insert(if domain == Domain::Real { 0 } else { values.len() }, value);
    }
    values.into_iter().map(|value| unknown.to(value, false)).collect()
}

/// Meets `Q^\top Q = I` or `Q Q^\top = I`.
fn orthonormalised(arena: &mut Arena, own: Id, [left, right]: [Id; 2]) -> Vec<Id> {
    let is_identity = |side| matches!(arena.op(side), Op::Identity(_));
    let gram = match (is_identity(left), is_identity(right)) {
        (false, true) => left,
        (true, false) => right,
        _ => return Vec::new(),
    };
    let (exponent, shape, size) = (arena.fraction(-1, 2), arena.shape(own), arena.shape(gram).rows);
    let root = arena.power(gram, exponent);
    let after = (size == shape.cols).then(|| arena.mul(own, root));
    after.into_iter().chain((size == shape.rows).then(|| arena.mul(root, own))).collect()
}

/// Where an affine residual is zero. The symbol moves within a random space that has one dimension
/// for each equation.
fn newton_steps(arena: &mut Arena, unknown: &Unknown, residual: Id, bound: &[SymbolId]) -> Vec<Id> {
    let (own, shape, residual) = (unknown.own, arena.shape(unknown.own), arena.vec(residual));
    let (count, draws) = (arena.shape(residual).rows, Draws::over(arena, bound));
    let entries = arena.dim_product(shape.rows, shape.cols);
    let mut random = |rows, cols| draws.value(arena, Domain::Real, Shape::new(rows, cols));
    let one = Dim::ONE;
    let (across, down, any) =
        (random(one, shape.cols), random(shape.rows, one), random(entries, count));
    let is_symmetric = unknown.domain(arena).is_symmetric();
    let spreads = |arena: &mut Arena, column: Id| {
        let mut spreads = Vec::new();
        if count == entries {
            spreads.push(unstack(arena, column, shape));
        }
        if count != entries && count == shape.rows {
            spreads.push(arena.mul(column, across));
        }
        if count != entries && count == shape.cols {
            spreads.push(formula!(arena, mul(down, transpose(column))));
        }
        if spreads.is_empty() && !shape.is_scalar() {
            let mixed = arena.mul(any, column);
            spreads.push(unstack(arena, mixed, shape));
        }
        for spread in spreads.iter_mut().filter(|_| is_symmetric) {
            let plain = *spread;
            *spread = formula!(arena, add(plain, transpose(plain)));
        }
        spreads
    };
    let var = arena.fresh_var();
    let index = arena.var(var);
    let unit = arena.unit_vector(count, index);
    let step = |(at, probe): (usize, Id), arena: &mut Arena| {
        let moved = arena.add(own, probe);
        let moved = arena.substitute_node(residual, own, moved);
        let slope = arena.sub(moved, residual);
        let slopes = arena.columns(var, count, slope);
        let correction = formula!(arena, mul(inverse(slopes), residual));
        let correction = spreads(arena, correction)[at];
        arena.sub(own, correction)
    };
    spreads(arena, unit).into_iter().enumerate().map(|probe| step(probe, arena)).collect()
}
