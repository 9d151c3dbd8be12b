//! Exact directional derivatives, by the chain rule from the leaves up.

use rustc_hash::FxHashMap;

use super::Rewritten;
use super::formula::{entrywise, formula, unstack};
use super::guards::{if_defined, may_diverge, singular_where_zero};
use super::jumps::{spike, spike_at, turns_of_quotient};
use crate::expr::{
    Application, Arena, Function, Id, Integral, Op, Rational, Routine, Series, SymbolId,
};

/// Each derivative multiplies the size of an expression, so this bounds their order too.
pub const MAX_NODES: usize = 100_000;

/// How one symbol, or one member of a family, moves.
#[derive(Clone, Debug)]
pub struct Motion {
    pub symbol: SymbolId,
    pub indices: Vec<Id>,
    /// Of the symbol's shape.
    pub direction: Id,
}

impl Motion {
    pub fn new(symbol: SymbolId, direction: Id) -> Self {
        Self { symbol, indices: Vec::new(), direction }
    }
}

/// The rate at which `root` changes under all the motions at once.
pub fn directional(arena: &mut Arena, root: Id, motions: &[Motion]) -> Rewritten<Id> {
    // Fresh stand-ins keep the binders under `root` from capturing the motions' variables.
    let mut motions = motions.to_vec();
    let mut stand_ins = Vec::new();
    for part in motions.iter_mut().flat_map(|m| m.indices.iter_mut().chain([&mut m.direction])) {
        for var in arena.free_vars(*part).to_vec() {
            let fresh = arena.fresh_var();
            let stand_in = arena.var(fresh);
            *part = arena.substitute_var(*part, var, stand_in);
            stand_ins.push((fresh, arena.var(var)));
        }
    }
    let may_move = |id| motions.iter().any(|motion| arena.may_mention(id, motion.symbol));
    let nodes = arena.reachable_through(&[root], may_move);
    let mut pass = Pass { arena, motions: &motions, rates: FxHashMap::default() };
    for id in nodes {
        if pass.arena.node_count() > MAX_NODES {
            return Err(format!("a derivative takes more than {MAX_NODES} operations").into());
        }
        if let Some(rate) = pass.rate_of(id)?.filter(|&rate| !pass.arena.is_zero(rate)) {
            pass.rates.insert(id, rate);
        }
    }
    let rate = pass.rate_or_zero(root);
    Ok(stand_ins
        .into_iter()
        .fold(rate, |rate, (fresh, var)| arena.substitute_var(rate, fresh, var)))
}

struct Pass<'a> {
    arena: &'a mut Arena,
    motions: &'a [Motion],
    /// Nodes that stand still are left out.
    rates: FxHashMap<Id, Id>,
}

impl Pass<'_> {
    fn rate(&self, id: Id) -> Option<Id> {
        self.rates.get(&id).copied()
    }

    fn rate_or_zero(&mut self, id: Id) -> Id {
        self.rate(id).unwrap_or_else(|| self.arena.zero(self.arena.shape(id)))
    }

    fn total(&mut self, terms: impl IntoIterator<Item = Option<Id>>) -> Option<Id> {
        terms.into_iter().flatten().reduce(|a, b| self.arena.add(a, b))
    }

    fn rate_of(&mut self, id: Id) -> Rewritten<Option<Id>> {
        let op = self.arena.op(id).clone();
        if let Op::Symbol(symbol, indices) = &op {
            self.require_still(indices)?;
            return Ok(self.of_symbol(*symbol, indices));
        }
        // A spike's own slope is zero too, and as its square it is no impulse that an integral takes.
        if let Some(rate) = spike_at(self.arena, &op).and_then(|at| self.rate(at)) {
            let arena = &mut *self.arena;
            return Ok(Some(formula!(arena, mul(id, id, rate))));
        }
        if op.children().iter().all(|&child| self.rate(child).is_none()) {
            return Ok(None);
        }
        Ok(match op {
            Op::Apply(call) => self.of_application(&call),
            Op::Scale(a, b) | Op::Mul(a, b) => {
                let terms = [self.bilinear(a, b, Arena::mul), self.of_hidden_jumps(id)];
                self.total(terms)
            }
            Op::Kronecker(a, b) => self.bilinear(a, b, Arena::kronecker),
            Op::Hadamard(a, b) => self.bilinear(a, b, Arena::hadamard),
            Op::Inverse(a)
                if self.arena.is_scalar(a)
                    && matches!(self.arena.op(a), Op::Map(Function::Sign, _)) =>
            {
                self.rate(a)
            }
            Op::Inverse(a) => {
                let (rate, arena) = (self.rates[&a], &mut *self.arena);
                Some(formula!(arena, neg(mul(id, rate, id))))
            }
            Op::Det(a) => {
                let (rate, arena) = (self.rates[&a], &mut *self.arena);
                Some(formula!(arena, mul(id, trace(mul(inverse(a), rate)))))
            }
            Op::Power(base, exponent) if self.arena.is_scalar(base) => {
                self.of_scalar_power(id, base, exponent)
            }
            Op::Power(base, exponent) => Some(self.of_matrix_power(base, exponent)?),
            Op::Map(function, a) => self.of_function(function, a)?,
            Op::Routine(routine, a) => Some(self.of_routine(routine, a)?),
            Op::Entry(a, row, col) => {
                self.require_still(&[row, col])?;
                Some(self.arena.entry(self.rates[&a], row, col))
            }
            Op::Sum(Series { var, from, to, body }) => {
                self.require_still(&[from, to])?;
                Some(self.arena.sum(var, from, to, self.rates[&body]))
            }
            Op::Product(series) => Some(self.of_product(series)?),
            Op::Integral(integral) => self.of_integral(id, integral)?,
            Op::Delta(a, b) => self.require_still(&[a, b]).map(|()| None)?,
            _ => {
                let linear = op.map(|child| self.rate_or_zero(child));
                Some(self.arena.make(linear))
            }
        })
    }

    fn require_still(&self, whole_numbers: &[Id]) -> Rewritten<()> {
        if whole_numbers.iter().any(|&id| self.rate(id).is_some()) {
            return Err("a derivative is taken by something that serves as an index".into());
        }
        Ok(())
    }

    fn of_symbol(&mut self, symbol: SymbolId, indices: &[Id]) -> Option<Id> {
        let arena = &mut *self.arena;
        let moving = self.motions.iter().filter(|motion| motion.symbol == symbol);
        let rates: Vec<_> = moving
            .map(|motion| {
                let pairs = indices.iter().zip(&motion.indices).filter(|(a, b)| a != b);
                let rate = pairs
                    .fold(motion.direction, |d, (&a, &b)| formula!(arena, mul(delta(a, b), d)));
                Some(rate)
            })
            .collect();
        self.total(rates)
    }

    fn bilinear(&mut self, a: Id, b: Id, times: fn(&mut Arena, Id, Id) -> Id) -> Option<Id> {
        let left = self.rate(a).map(|rate| times(self.arena, rate, b));
        let right = self.rate(b).map(|rate| times(self.arena, a, rate));
        self.total([left, right])
    }

    /// How high a quotient jumps is not known, so its spike is squared, and no integral takes it.
    fn of_hidden_jumps(&mut self, id: Id) -> Option<Id> {
        let turns = turns_of_quotient(self.arena, id, |it| it == id || self.rate(it).is_some());
        let term = |at| {
            let (rate, arena) = (self.rate(at)?, &mut *self.arena);
            let spike = spike(arena, at);
            Some(formula!(arena, mul(spike, spike, rate, id)))
        };
        let terms: Vec<_> = turns.into_iter().map(term).collect();
        self.total(terms)
    }

    /// A derivative of a function moves with its point, and is linear in each list of directions.
    fn of_application(&mut self, call: &Application) -> Option<Id> {
        let mut terms = Vec::new();
        for (place, list) in call.directions.iter().chain([&call.arguments]).enumerate() {
            if list.iter().all(|&id| self.rate(id).is_none()) {
                continue;
            }
            let rates = list.iter().map(|&id| self.rate_or_zero(id)).collect();
            let mut term = call.clone();
            match term.directions.get_mut(place) {
                Some(directions) => *directions = rates,
                None => term.directions.push(rates),
            }
            terms.push(Some(self.arena.make(Op::Apply(term))));
        }
        self.total(terms)
    }

    fn of_scalar_power(&mut self, id: Id, base: Id, exponent: Id) -> Option<Id> {
        let rates =
            (self.rate(base).filter(|_| !self.arena.is_zero(exponent)), self.rate(exponent));
        let arena = &mut *self.arena;
        let by_base =
            rates.0.map(|rate| formula!(arena, mul(exponent, power(base, sub(exponent, 1)), rate)));
        let by_exponent = rates.1.map(|rate| formula!(arena, mul(id, ln(base), rate)));
        self.total([by_base, by_exponent])
    }

    fn of_matrix_power(&mut self, base: Id, exponent: Id) -> Rewritten<Id> {
        if self.rate(exponent).is_some() {
            return Err("a matrix power is differentiated by its exponent".into());
        }
        let (rate, arena) = (self.rates[&base], &mut *self.arena);
        match arena.as_number(exponent).filter(|value| !value.is_int()) {
            None => Ok(whole_power_rate(arena, base, rate, exponent)),
            Some(value) if (value * Rational::from(2)).is_int() => {
                // The root R of A has R dR + dR R = dA, a linear system in the stacked columns.
                let shape = arena.shape(base);
                let (root, one) = (arena.sqrt(base), arena.identity(shape.rows));
                let system = formula!(arena, add(kronecker(one, root), kronecker(root, one)));
                let stacked = formula!(arena, mul(inverse(system), vec(rate)));
                let root_rate = unstack(arena, stacked, shape);
                let doubled = formula!(arena, mul(2, exponent));
                Ok(whole_power_rate(arena, root, root_rate, doubled))
            }
            Some(_) => {
                Err("a root of a matrix, other than the square root, is differentiated".into())
            }
        }
    }

    fn of_function(&mut self, function: Function, a: Id) -> Rewritten<Option<Id>> {
        let (rate, arena) = (self.rates[&a], &mut *self.arena);
        let slope = match function {
            Function::Abs if arena.is_complex(a) => {
                let reciprocal = entrywise(arena, a, |arena, z| formula!(arena, inverse(abs(z))));
                return Ok(Some(formula!(
                    arena,
                    hadamard(reciprocal, real_part(hadamard(conjugate(a), rate)))
                )));
            }
            Function::Sign if arena.is_complex(a) => {
                return Err("the sign of a complex number is differentiated".into());
            }
            Function::Sign => entrywise(arena, a, spike),
            Function::Exp => arena.exp(a),
            Function::Ln => entrywise(arena, a, Arena::inverse),
            // The sign's reciprocal is the sign, but undefined at the corner.
            Function::Abs => entrywise(arena, a, |arena, x| formula!(arena, inverse(sign(x)))),
            Function::Sin => formula!(arena, cos(a)),
            Function::Cos => formula!(arena, neg(sin(a))),
            Function::Atan => {
                entrywise(arena, a, |arena, x| formula!(arena, inverse(add(1, square(x)))))
            }
            Function::Erf => formula!(arena, mul(div(2, sqrt(pi())), exp(neg(hadamard(a, a))))),
            Function::LnGamma => arena.map(Function::Polygamma(0), a),
            Function::Polygamma(order) => {
                let next =
                    order.checked_add(1).ok_or("a polygamma function's order is too high")?;
                arena.map(Function::Polygamma(next), a)
            }
        };
        Ok(Some(arena.hadamard(slope, rate)))
    }

    fn of_routine(&mut self, routine: Routine, a: Id) -> Rewritten<Id> {
        let (rate, arena) = (self.rates[&a], &mut *self.arena);
        match routine {
            Routine::Angle => {
                let [x, y] = [formula!(arena, component(a, 1)), formula!(arena, component(a, 2))];
                let turn =
                    formula!(arena, sub(mul(x, component(rate, 2)), mul(y, component(rate, 1))));
                Ok(formula!(arena, div(turn, add(square(x), square(y)))))
            }
            // The rate stands above the diagonal in the exponential of `[A, dA; 0, A]`.
            Routine::Exp => {
                let (shape, zero) = (arena.shape(a), arena.zero(arena.shape(a)));
                let joint = arena.blocks(vec![vec![a, rate], vec![zero, a]]);
                let exponential = arena.routine(routine, joint);
                Ok(arena.quarter(exponential, shape, 0, 1))
            }
            _ => Err("a rank, a pseudo-inverse or an eigenvalue is differentiated".into()),
        }
    }

    fn of_product(&mut self, Series { var, from, to, body }: Series) -> Rewritten<Id> {
        self.require_still(&[from, to])?;
        let (rate, arena) = (self.rates[&body], &mut *self.arena);
        let moving = arena.fresh_var();
        let k = arena.var(moving);
        let (previous, next) = (formula!(arena, sub(k, 1)), formula!(arena, add(k, 1)));
        let before = arena.product(var, from, previous, body);
        let after = arena.product(var, next, to, body);
        let rate = arena.substitute_var(rate, var, k);
        let term = formula!(arena, mul(before, rate, after));
        Ok(arena.sum(moving, from, to, term))
    }

    /// Leibniz's rule, which does not hold across a jump that moves.
    fn of_integral(&mut self, id: Id, integral: Integral) -> Rewritten<Option<Id>> {
        let Integral { var, from, to, body, over_integers } = integral;
        let moves = |id| self.rate(id).is_some() && self.arena.free_vars(id).contains(&var);
        let is_moving_pole = |id| singular_where_zero(self.arena, id).is_some_and(moves);
        let is_moving_jump = |id| match *self.arena.op(id) {
            Op::Map(Function::Sign, a) | Op::Routine(Routine::Angle, a) => moves(a),
            Op::Map(Function::Atan, a) => {
                self.arena.reachable(&[a]).into_iter().any(is_moving_pole)
            }
            _ => false,
        };
        if self.arena.reachable(&[body]).into_iter().any(is_moving_jump) {
            return Err("an integral is differentiated across a jump of its integrand".into());
        }
        let with = |body| Op::Integral(Integral { body, ..integral });
        let inside = self.rate(body).map(|rate| self.arena.make(with(rate)));
        // The derivative's terms may converge where the terms themselves do not.
        let converges = may_diverge(self.arena, integral).then(|| if_defined(self.arena, id));
        let guarded = |arena: &mut Arena, rate| converges.map_or(rate, |it| arena.mul(it, rate));
        if over_integers {
            self.require_still(from.as_slice())?;
            return Ok(inside.map(|rate| guarded(self.arena, rate)));
        }
        let [lower, upper] = [from, to].map(|limit| {
            let rate = self.rate(limit?)?;
            let height = self.arena.substitute_var(body, var, limit?);
            Some(self.arena.mul(height, rate))
        });
        let lower = lower.map(|term| self.arena.neg(term));
        Ok(self.total([inside, upper, lower]).map(|rate| guarded(self.arena, rate)))
    }
}

/// Each factor moves in turn. Of the two sums, the exponent's sign leaves one empty.
fn whole_power_rate(arena: &mut Arena, base: Id, rate: Id, exponent: Id) -> Id {
    let var = arena.fresh_var();
    let k = arena.var(var);
    let last = formula!(arena, sub(exponent, 1));
    let term = formula!(arena, mul(power(base, k), rate, power(base, sub(last, k))));
    let (zero, minus_one) = (arena.integer(0), arena.integer(-1));
    let (rising, falling) =
        (arena.sum(var, zero, last, term), arena.sum(var, exponent, minus_one, term));
    arena.sub(rising, falling)
}
