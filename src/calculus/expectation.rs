//! Expectations, entropies and divergences under the named distributions.

use super::Rewritten;
use super::distribution::Distribution;
use super::formula::{formula, hidden_symbol, if_positive, mentions, unstack};
use super::integral::{by_quadrature, over_domain, series};
use super::moments::{Cumulants, MAX_DEGREE};
use super::polynomial::{Degrees, MAX_DEPTH, Opener, degree};
use super::terms::Binder;
use super::variable::Variable;
use crate::expr::{Arena, Domain, Id, Op, Series, SymbolId};

impl Distribution {
    /// The mean of `body` when `symbol`, which is no family, has this distribution.
    pub fn expectation(self, arena: &mut Arena, symbol: SymbolId, body: Id) -> Rewritten<Id> {
        // The parameters may themselves mention the symbol.
        let (symbol, body) = Variable::whole(symbol).isolate(arena, body);
        if let Some(moment) = self.of_polynomial(arena, symbol, &[], body) {
            return moment;
        }
        let x = arena.value_of(symbol);
        let density = self.density(arena, x);
        let weighted = arena.mul(density, body);
        match self {
            Self::MatrixNormal { mean, among_rows, among_columns } => {
                let stacked = Self::Normal {
                    mean: arena.vec(mean),
                    covariance: arena.kronecker(among_columns, among_rows),
                };
                let shape = arena.shape(mean);
                stacked.through(arena, symbol, body, |arena, column| unstack(arena, column, shape))
            }
            Self::LogNormal { mean, variance } => {
                Self::Normal { mean, covariance: variance }.through(arena, symbol, body, Arena::exp)
            }
            Self::Student { mean, precision, freedom } => {
                student(arena, symbol, body, [mean, precision, freedom])
            }
            Self::Uniform { low, high } => {
                let total = by_quadrature(arena, symbol, Some(low), Some(high), body)?;
                Ok(formula!(arena, div(total, sub(high, low))))
            }
            Self::Poisson { .. } => {
                let zero = arena.integer(0);
                series(arena, symbol, zero, weighted)
            }
            Self::Multinomial { trials, chances } if arena.as_integer(trials) == Some(1) => {
                let size = arena.shape(chances).rows;
                Self::Categorical { chances }
                    .through(arena, symbol, body, |arena, k| arena.unit_vector(size, k))
            }
            _ => {
                let support =
                    self.support(arena).ok_or("a multinomial expectation is of no polynomial")?;
                over_domain(arena, symbol, support, weighted)
            }
        }
    }

    /// The mean of `body` when `symbol` is a function of a draw.
    fn through(
        self,
        arena: &mut Arena,
        symbol: SymbolId,
        body: Id,
        function: impl FnOnce(&mut Arena, Id) -> Id,
    ) -> Rewritten<Id> {
        let (draw, value) = self.draw(arena);
        let value = function(arena, value);
        let body = arena.substitute_symbol(body, symbol, value);
        self.expectation(arena, draw, body)
    }

    fn draw(self, arena: &mut Arena) -> (SymbolId, Id) {
        let zero = arena.integer(0);
        // A count's bounds are never drawn from: they only mark it as whole.
        let domain = self.support(arena).unwrap_or(Domain::Integer(zero, zero));
        let symbol = hidden_symbol(arena, domain, self.shape(arena));
        (symbol, arena.value_of(symbol))
    }

    /// `None` if the body is no polynomial in the symbol, or the symbol is no sufficient statistic.
    fn of_polynomial(
        self,
        arena: &mut Arena,
        symbol: SymbolId,
        members: &[Binder],
        body: Id,
    ) -> Option<Rewritten<Id>> {
        if !mentions(arena, body, symbol) {
            return Some(Ok(body));
        }
        let body = Opener::new(symbol).open(arena, body);
        let degree = Degrees::new(symbol, &[]).of(arena, body).filter(|&d| d <= MAX_DEGREE)?;
        let generated = |arena: &mut Arena, generating: &dyn Fn(&mut Arena, Id) -> Id| {
            Cumulants::new(arena, &[symbol], |arena, duals| generating(arena, duals[0]))
        };
        let cumulants = match self {
            Self::Normal { mean, covariance } => {
                Ok(Cumulants::normal(arena, symbol, mean, covariance))
            }
            Self::Gamma { shape, rate } => {
                generated(arena, &|arena, t| formula!(arena, neg(mul(shape, ln(sub(rate, t))))))
            }
            Self::Poisson { rate } => {
                generated(arena, &|arena, t| formula!(arena, mul(rate, exp(t))))
            }
            Self::Binomial { trials, chance } => generated(arena, &|arena, t| {
                formula!(arena, mul(trials, ln(add(1, mul(chance, sub(exp(t), 1))))))
            }),
            Self::Multinomial { trials, chances } => generated(arena, &|arena, t| {
                formula!(arena, mul(trials, ln(inner_product(chances, exp(t)))))
            }),
            _ => return None,
        };
        Some(cumulants.and_then(|c| c.for_each_member(members).expectation(arena, body, degree)))
    }

    /// The mean of `-ln other`, for a distribution of the same shape. With itself, the entropy.
    pub fn cross_entropy(self, arena: &mut Arena, other: Self) -> Rewritten<Id> {
        self.may_lie_within(arena, other)?;
        let (symbol, x) = self.draw(arena);
        let (base, kernel) = (other.log_base(arena, x), self.log_kernel_of(arena, other, x));
        let surprise = formula!(arena, neg(add(base, kernel)));
        self.expectation(arena, symbol, surprise)
    }

    /// The Kullback–Leibler divergence `KL(self ‖ other)`, of two distributions of one shape.
    pub fn divergence(self, arena: &mut Arena, other: Self) -> Rewritten<Id> {
        self.may_lie_within(arena, other)?;
        let (symbol, x) = self.draw(arena);
        let [own_base, other_base] = [self, other].map(|d| d.log_base(arena, x));
        let [own, theirs] = [self, other].map(|d| self.log_kernel_of(arena, d, x));
        let mut ratio = arena.sub(own, theirs);
        if own_base != other_base {
            ratio = formula!(arena, add(ratio, sub(own_base, other_base)));
        }
        self.expectation(arena, symbol, ratio)
    }

    /// The formula of a density goes on beyond its support, where the density itself is zero.
    fn may_lie_within(self, arena: &mut Arena, other: Self) -> Rewritten<()> {
        let counts = |it: Self| {
            matches!(
                it,
                Self::Binomial { .. }
                    | Self::Categorical { .. }
                    | Self::Multinomial { .. }
                    | Self::Poisson { .. }
            )
        };
        let is_coin = |it: Self| matches!(it, Self::Binomial { trials, .. } if arena.as_integer(trials) == Some(1));
        let is_beyond = counts(self) != counts(other)
            || (is_coin(other) && !is_coin(self))
            || match (self.support(arena), other.support(arena)) {
                (Some(Domain::Real), theirs) => theirs != Some(Domain::Real),
                (Some(Domain::Positive), theirs) => matches!(theirs, Some(Domain::Interval(..))),
                (None, theirs) => theirs.is_some(),
                _ => false,
            };
        if is_beyond {
            Err("one distribution has values that the other never takes".into())
        } else {
            Ok(())
        }
    }

    /// A uniform distribution's logarithm is undefined unless it covers this one's draws.
    fn log_kernel_of(self, arena: &mut Arena, other: Self, x: Id) -> Id {
        let kernel = other.log_kernel(arena, x);
        let Self::Uniform { low, high } = other else { return kernel };
        let covers = match self.support(arena) {
            Some(Domain::Interval(from, to)) => {
                [(low, from), (to, high)].map(|(lesser, greater)| {
                    let gap = if lesser == greater {
                        arena.integer(0)
                    } else {
                        arena.sub(greater, lesser)
                    };
                    formula!(arena, add(1, sign(gap)))
                })
            }
            _ => [arena.integer(0); 2],
        };
        let [lower, upper] = covers.map(|check| if_positive(arena, check));
        formula!(arena, mul(lower, upper, kernel))
    }
}

/// A polynomial's mean is that under a normal whose precision is scaled by a gamma variable.
fn student(
    arena: &mut Arena,
    symbol: SymbolId,
    body: Id,
    [mean, precision, freedom]: [Id; 3],
) -> Rewritten<Id> {
    let shape = formula!(arena, half(freedom));
    let mixing = Distribution::InverseGamma { shape, scale: shape };
    let (scaling, scale) = mixing.draw(arena);
    let covariance = formula!(arena, mul(scale, inverse(precision)));
    if let Some(inner) =
        (Distribution::Normal { mean, covariance }).of_polynomial(arena, symbol, &[], body)
    {
        // An odd moment vanishes by symmetry only where it exists.
        let order = degree(arena, symbol, body).unwrap_or(0);
        let order = arena.integer(order.into());
        let margin = arena.sub(freedom, order);
        let exists = if_positive(arena, margin);
        let moment = mixing.expectation(arena, scaling, inner?)?;
        return Ok(arena.mul(exists, moment));
    }
    if !arena.is_scalar(mean) {
        return Err("an expectation under a multivariate Student's t is of no polynomial".into());
    }
    let standard =
        Distribution::Student { mean: arena.integer(0), precision: arena.integer(1), freedom };
    let (unit, z) = standard.draw(arena);
    let x = formula!(arena, add(mean, div(z, sqrt(precision))));
    let (density, body) = (standard.density(arena, z), arena.substitute_symbol(body, symbol, x));
    let weighted = arena.mul(density, body);
    by_quadrature(arena, unit, None, None, weighted)
}

/// A family of independent members, whose distribution may use their indices.
pub struct Independent {
    pub symbol: SymbolId,
    /// Variables that nothing else uses.
    pub members: Vec<Binder>,
    pub distribution: Distribution,
}

impl Independent {
    pub fn expectation(&self, arena: &mut Arena, body: Id) -> Rewritten<Id> {
        let mut steps = 0;
        self.by_linearity(arena, body, &mut steps)
    }

    /// Whether the mean of `body` depends on more than each member's own distribution.
    pub fn couples_members(&self, arena: &Arena, body: Id) -> bool {
        arena.reachable(&[body]).into_iter().any(|id| {
            mentions(arena, id, self.symbol)
                && !self.is_linear(arena, arena.op(id))
                && only_member(arena, self.symbol, id).is_none()
        })
    }

    fn is_linear(&self, arena: &Arena, op: &Op) -> bool {
        let varies = |id| mentions(arena, id, self.symbol);
        match *op {
            Op::Add(..)
            | Op::Neg(_)
            | Op::Transpose(_)
            | Op::Trace(_)
            | Op::Blocks(_)
            | Op::Columns { .. } => true,
            Op::Scale(a, b) | Op::Mul(a, b) => !(varies(a) && varies(b)),
            Op::Sum(Series { from, to, .. }) => !varies(from) && !varies(to),
            _ => false,
        }
    }

    fn by_linearity(&self, arena: &mut Arena, body: Id, steps: &mut usize) -> Rewritten<Id> {
        if let Some(moment) =
            self.distribution.of_polynomial(arena, self.symbol, &self.members, body)
        {
            return moment;
        }
        if let Some(member) = only_member(arena, self.symbol, body) {
            return self.of_member(arena, &member, body);
        }
        *steps += 1;
        let op = arena.op(body).clone();
        let varies = |id| mentions(arena, id, self.symbol);
        let passes_through = match op {
            Op::Product(Series { var, from, to, body }) => {
                let is_own =
                    |member: Variable| member.indices.iter().any(|&i| *arena.op(i) == Op::Var(var));
                !varies(from)
                    && !varies(to)
                    && only_member(arena, self.symbol, body).is_some_and(is_own)
            }
            _ => self.is_linear(arena, &op),
        };
        if !passes_through || *steps > MAX_DEPTH {
            return Err(
                "an expectation over several members of a family is of no polynomial".into()
            );
        }
        let means = op.children().into_iter().map(|child| self.by_linearity(arena, child, steps));
        let mut means = means.collect::<Rewritten<Vec<_>>>()?.into_iter();
        Ok(arena.make(op.map(|child| means.next().unwrap_or(child))))
    }

    fn of_member(&self, arena: &mut Arena, member: &Variable, body: Id) -> Rewritten<Id> {
        let (symbol, body) = member.isolate(arena, body);
        let mean = self.distribution.expectation(arena, symbol, body)?;
        let indices = self.members.iter().zip(&member.indices);
        Ok(indices.fold(mean, |mean, (&(var, ..), &index)| arena.substitute_var(mean, var, index)))
    }
}

/// The one member that the body uses, if its indices are bound outside.
pub(super) fn only_member(arena: &Arena, family: SymbolId, body: Id) -> Option<Variable> {
    let nodes = arena.reachable(&[body]);
    let mut uses = nodes.iter().filter(|&&id| arena.op(id).symbol() == Some(family));
    let (&member, None) = (uses.next()?, uses.next()) else { return None };
    let binds_index =
        |&id| arena.op(id).binder().is_some_and(|(var, _)| arena.free_vars(member).contains(&var));
    Variable::of(arena, member).filter(|_| !nodes.iter().any(binds_index))
}
