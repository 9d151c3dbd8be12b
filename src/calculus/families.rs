//! Integrals and series that are normalisers of exponential families, and their moments.
//!
//! A term `P(T) exp(c + η · T)`, with `T` the family's statistics, comes to `exp(c + A(η)) E P`.
//! Only the log-normaliser `A` is written here: every moment comes from differentiating it.

use super::Rewritten;
use super::formula::{
    at_zero, formula, hidden_symbol, if_positive, if_positive_definite, mentions,
};
use super::moments::Cumulants;
use super::polynomial::{Degrees, MAX_DEPTH};
use super::special::{ln_beta, ln_multivariate_beta, ln_multivariate_gamma};
use super::terms::{Pattern, Term, split, sum_over};
use super::variable::{Variable, gradient};
use crate::expr::{Arena, Domain, Function, Id, Op, Rational, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `ln |X|` and `X`, over positive definite matrices or positive numbers.
    Gamma,
    /// `ln |X|` and `X⁻¹`.
    InverseGamma,
    /// `ln x` and `ln(1 - x)`, from 0 to 1.
    Beta,
    /// The logarithm of each entry, over the simplex.
    Dirichlet,
    /// `ln k!` and `k`, summed from 0 on: Poisson's weights, or geometric ones.
    Counting,
}

impl Family {
    /// `None` if the body is not a sum of this family's terms.
    pub fn integrate(self, arena: &mut Arena, symbol: SymbolId, body: Id) -> Option<Rewritten<Id>> {
        let x = arena.value_of(symbol);
        let statistics = self.statistics(arena, x);
        let mut atoms = statistics.clone();
        let reciprocal = match self {
            _ if arena.is_scalar(x) => None,
            Self::Gamma => Some(arena.inverse(x)),
            Self::InverseGamma => Some(x),
            _ => None,
        };
        atoms.extend(reciprocal);
        let pattern = Pattern { atoms: &atoms, exponent_degree: 1, any_factor: false };
        let mut degrees = Degrees::new(symbol, &atoms);
        let mut total = arena.zero(arena.shape(body));
        for term in split(arena, symbol, body, &pattern)? {
            let degree = degrees.of(arena, term.factor)?;
            let (symbols, term) = in_symbols(arena, &atoms, term);
            match self.of_term(
                arena,
                &symbols[..statistics.len()],
                symbols.get(statistics.len()),
                &term,
                degree,
            )? {
                Ok(value) => total = arena.add(total, value),
                failure => return Some(failure),
            }
        }
        Some(Ok(total))
    }

    fn statistics(self, arena: &mut Arena, x: Id) -> Vec<Id> {
        match self {
            Self::Gamma => vec![formula!(arena, ln(det(x))), x],
            Self::InverseGamma => vec![formula!(arena, ln(det(x))), arena.inverse(x)],
            Self::Beta => vec![arena.ln(x), formula!(arena, ln(sub(1, x)))],
            Self::Dirichlet => vec![arena.ln(x)],
            Self::Counting => vec![formula!(arena, ln_gamma(add(x, 1))), x],
        }
    }

    fn of_term(
        self,
        arena: &mut Arena,
        statistics: &[SymbolId],
        reciprocal: Option<&SymbolId>,
        term: &Term,
        degree: u32,
    ) -> Option<Rewritten<Id>> {
        let natural =
            statistics.iter().map(|&s| gradient(arena, term.exponent, &Variable::whole(s)).ok());
        let natural: Vec<_> = natural.collect::<Option<_>>()?;
        if !self.may_converge(arena, &natural)
            || self == Self::Counting && !is_free_of(arena, term.factor, statistics[0])
        {
            return None;
        }
        let mut factor = term.factor;
        if self == Self::Counting {
            factor = at_zero(arena, factor, &statistics[..1]);
        }
        if let Some(&reciprocal) = reciprocal {
            if mentions(arena, term.exponent, reciprocal)
                || degree > 1 && mentions(arena, factor, reciprocal)
            {
                return None;
            }
            let mean = self.mean_reciprocal(arena, &natural);
            factor = arena.substitute_symbol(factor, reciprocal, mean);
        }
        let (constant, normaliser) = (
            at_zero(arena, term.exponent, statistics),
            self.log_normaliser(arena, &natural, &natural),
        );
        let mut mass = if self == Self::Counting {
            let first = exponential(arena, constant, 0);
            formula!(arena, mul(first, exp(normaliser)))
        } else {
            formula!(arena, exp(add(constant, normaliser)))
        };
        if matches!(self, Self::Gamma | Self::InverseGamma) {
            let (_, rate) = self.shape_and_rate(arena, &natural);
            let converges = if_positive_definite(arena, rate);
            mass = arena.mul(converges, mass);
        }
        let cumulants = Cumulants::new(arena, statistics, |arena, duals| {
            let moved: Vec<_> = natural.iter().zip(duals).map(|(&a, &t)| arena.add(a, t)).collect();
            self.log_normaliser(arena, &moved, &natural)
        });
        Some(cumulants.and_then(|c| c.expectation(arena, factor, degree)).map(|moment| {
            let value = arena.mul(mass, moment);
            sum_over(arena, &term.binders, value)
        }))
    }

    /// A term that plainly diverges may cancel against another, which quadrature can tell.
    fn may_converge(self, arena: &mut Arena, natural: &[Id]) -> bool {
        let exceeds = |arena: &Arena, id, bound: i64| {
            arena.as_number(id).is_none_or(|value| *value > Rational::from(bound))
        };
        match self {
            Self::Gamma | Self::InverseGamma => {
                let (shape, _) = self.shape_and_rate(arena, natural);
                !arena.is_zero(natural[1]) && exceeds(arena, shape, 0)
            }
            Self::Beta | Self::Dirichlet => natural.iter().all(|&power| exceeds(arena, power, -1)),
            Self::Counting => matches!(arena.as_integer(natural[0]), Some(-1 | 0)),
        }
    }

    /// Undefined where the integral diverges. `unmoved` are the parameters as they were written.
    fn log_normaliser(self, arena: &mut Arena, natural: &[Id], unmoved: &[Id]) -> Id {
        let (first, last) = (natural[0], natural[natural.len() - 1]);
        match self {
            Self::Gamma | Self::InverseGamma => {
                let (shape, rate) = self.shape_and_rate(arena, natural);
                let size = arena.size_value(arena.shape(rate).rows);
                let gamma = ln_multivariate_gamma(arena, size, shape);
                formula!(arena, sub(gamma, mul(shape, ln(det(rate)))))
            }
            Self::Beta => {
                let [a, b] = [first, last].map(|power| {
                    let count = formula!(arena, add(power, 1));
                    collected(arena, count)
                });
                ln_beta(arena, a, b)
            }
            Self::Dirichlet => {
                let ones = arena.ones(arena.shape(first));
                let counts = arena.add(first, ones);
                ln_multivariate_beta(arena, counts)
            }
            Self::Counting if arena.is_zero(unmoved[0]) => {
                let (ratio, written) =
                    (exponential(arena, last, 0), exponential(arena, unmoved[1], 0));
                let margin = formula!(arena, sub(1, abs(written)));
                let converges = if_positive(arena, margin);
                formula!(arena, neg(mul(converges, ln(sub(1, ratio)))))
            }
            Self::Counting => exponential(arena, last, 0),
        }
    }

    /// The `s` and `B` of `|Y|^(s - (D + 1)/2) exp(-tr BY)`, where `Y` is `X` or its inverse.
    fn shape_and_rate(self, arena: &mut Arena, natural: &[Id]) -> (Id, Id) {
        let (power, linear) = (natural[0], natural[1]);
        let size = arena.size_value(arena.shape(linear).rows);
        let shape = formula!(arena, add(power, half(add(size, 1))));
        let shape = if self == Self::InverseGamma { arena.neg(shape) } else { shape };
        let shape = collected(arena, shape);
        if arena.is_scalar(linear) {
            return (shape, arena.neg(linear));
        }
        (shape, formula!(arena, neg(half(add(linear, transpose(linear))))))
    }

    /// `E Y⁻¹` is no statistic's mean, but the density's gradient in `Y` integrates to zero.
    fn mean_reciprocal(self, arena: &mut Arena, natural: &[Id]) -> Id {
        let (shape, rate) = self.shape_and_rate(arena, natural);
        let size = arena.size_value(arena.shape(rate).rows);
        let power = formula!(arena, sub(shape, half(add(size, 1))));
        let exists = if_positive(arena, power);
        formula!(arena, mul(div(exists, power), rate))
    }
}

/// The term with a symbol of its own for each atom.
fn in_symbols(arena: &mut Arena, atoms: &[Id], mut term: Term) -> (Vec<SymbolId>, Term) {
    let symbols: Vec<_> =
        atoms.iter().map(|&atom| hidden_symbol(arena, Domain::Real, arena.shape(atom))).collect();
    let mut outermost_first: Vec<_> = atoms.iter().zip(&symbols).collect();
    outermost_first.sort_by_key(|&(&atom, _)| std::cmp::Reverse(atom));
    for (&atom, &symbol) in outermost_first {
        let value = arena.value_of(symbol);
        for part in [&mut term.factor, &mut term.exponent] {
            *part = arena.substitute_node(*part, atom, value);
        }
    }
    (symbols, term)
}

/// `exp` of a sum of logarithms, without them: a power series holds for negative numbers too.
fn exponential(arena: &mut Arena, exponent: Id, depth: usize) -> Id {
    let op = arena.op(exponent).clone();
    let of = |arena: &mut Arena, part| exponential(arena, part, depth + 1);
    match op {
        _ if depth > MAX_DEPTH => arena.exp(exponent),
        Op::Map(Function::Ln, value) => value,
        Op::Add(a, b) => {
            let (a, b) = (of(arena, a), of(arena, b));
            arena.mul(a, b)
        }
        Op::Neg(a) => {
            let value = of(arena, a);
            arena.inverse(value)
        }
        Op::Scale(times, a) | Op::Scale(a, times) if arena.as_integer(times).is_some() => {
            let base = of(arena, a);
            arena.power(base, times)
        }
        _ => arena.exp(exponent),
    }
}

/// A scalar sum with its numbers added up, since a result may quote it.
fn collected(arena: &mut Arena, sum: Id) -> Id {
    let (mut pending, mut terms, mut numbers) = (vec![(sum, false)], Vec::new(), Vec::new());
    while let Some((id, is_negated)) = pending.pop() {
        match *arena.op(id) {
            _ if pending.len() + terms.len() + numbers.len() > MAX_DEPTH => return sum,
            Op::Add(a, b) => pending.extend([(b, is_negated), (a, is_negated)]),
            Op::Neg(a) => pending.push((a, !is_negated)),
            Op::Number(_) => numbers.push((id, is_negated)),
            _ => terms.push((id, is_negated)),
        }
    }
    let [rest, number] = [terms, numbers].map(|parts| {
        parts.into_iter().fold(arena.integer(0), |total, (part, is_negated)| {
            if is_negated { arena.sub(total, part) } else { arena.add(total, part) }
        })
    });
    arena.add(rest, number)
}

/// Also where a scalar symbol cancels, as `ln k!` does in a ratio of two Poisson densities.
fn is_free_of(arena: &mut Arena, root: Id, symbol: SymbolId) -> bool {
    let rate = gradient(arena, root, &Variable::whole(symbol));
    rate.is_ok_and(|rate| {
        let rate = at_zero(arena, rate, &[]);
        arena.is_zero(rate)
    })
}
