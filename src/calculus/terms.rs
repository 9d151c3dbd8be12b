//! An integrand as a sum of terms, each a polynomial times an exponential.

use super::formula::{formula, unit};
use super::jumps::has_spike_in;
use super::polynomial::{Degrees, MAX_DEPTH, Opener};
use crate::expr::{Arena, Function, Id, Op, Series, SymbolId, VarId};

/// An integrand that multiplies out to more is left to quadrature.
const MAX_TERMS: usize = 256;
/// Parts of one integrand that are looked at, shared ones each time.
const MAX_STEPS: usize = 10_000;
/// A sum to a higher power is not multiplied out.
const MAX_POWER: i64 = 8;

/// A variable with its first and last value.
pub type Binder = (VarId, Id, Id);

/// The sum over `binders`, innermost first, of `factor · exp(exponent)`.
#[derive(Clone, Debug)]
pub struct Term {
    pub binders: Vec<Binder>,
    pub factor: Id,
    pub exponent: Id,
}

pub fn sum_over(arena: &mut Arena, binders: &[Binder], body: Id) -> Id {
    binders.iter().fold(body, |body, &(var, from, to)| arena.sum(var, from, to, body))
}

/// What terms may look like.
pub struct Pattern<'a> {
    /// The functions of the variable that factors and exponents are polynomials in.
    pub atoms: &'a [Id],
    pub exponent_degree: u32,
    /// Whether a factor may be any function instead.
    pub any_factor: bool,
}

pub fn split(
    arena: &mut Arena,
    symbol: SymbolId,
    body: Id,
    pattern: &Pattern,
) -> Option<Vec<Term>> {
    if has_spike_in(arena, body, symbol) {
        return None;
    }
    let mut opener = Opener::new(symbol);
    let body = opener.open(arena, body);
    let (variable, degrees) = (arena.value_of(symbol), Degrees::new(symbol, pattern.atoms));
    Splitter { arena, pattern, variable, opener, degrees, steps: 0 }.split(body, 0)
}

struct Splitter<'a> {
    arena: &'a mut Arena,
    pattern: &'a Pattern<'a>,
    variable: Id,
    opener: Opener,
    degrees: Degrees,
    steps: usize,
}

impl Splitter<'_> {
    fn split(&mut self, id: Id, depth: usize) -> Option<Vec<Term>> {
        self.steps += 1;
        if depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return None;
        }
        let op = self.arena.op(id).clone();
        // A power of the variable joins the exponent, where it counts toward convergence.
        let base = if let Op::Power(base, _) = op { base } else { id };
        if base == self.variable
            && let Some(term) = self.exponential(id)
        {
            return Some(vec![term]);
        }
        // So does one in a product, as the `x` of `x/2`, where logarithms are statistics.
        let may_hold_power = matches!(op, Op::Scale(..) | Op::Neg(_))
            && !self.pattern.atoms.is_empty()
            && self.arena.is_scalar(self.variable);
        if self.degrees.of(self.arena, id).is_some_and(|degree| degree == 0 || !may_hold_power) {
            return Some(vec![self.plain(id)]);
        }
        if let Some(terms) = self.take_apart(id, &op, depth + 1) {
            return (terms.len() <= MAX_TERMS).then_some(terms);
        }
        let whole = self.exponential(id);
        whole.or_else(|| self.pattern.any_factor.then(|| self.plain(id))).map(|term| vec![term])
    }

    fn plain(&mut self, factor: Id) -> Term {
        Term { binders: Vec::new(), factor, exponent: self.arena.integer(0) }
    }

    fn exponential(&mut self, id: Id) -> Option<Term> {
        if !self.arena.is_scalar(id) {
            return None;
        }
        let exponent = self.opener.log(self.arena, id, 0);
        let fits = self.degrees.of(self.arena, exponent)? <= self.pattern.exponent_degree;
        fits.then(|| Term { binders: Vec::new(), factor: self.arena.integer(1), exponent })
    }

    fn take_apart(&mut self, id: Id, op: &Op, depth: usize) -> Option<Vec<Term>> {
        match *op {
            Op::Add(a, b) => match self.exponential(id) {
                Some(term) => Some(vec![term]),
                None => Some([self.split(a, depth)?, self.split(b, depth)?].concat()),
            },
            Op::Scale(a, b) | Op::Mul(a, b) => self.product(a, b, Arena::mul, depth),
            Op::Kronecker(a, b) => self.product(a, b, Arena::kronecker, depth),
            Op::Hadamard(a, b) => self.product(a, b, Arena::hadamard, depth),
            Op::Entry(whole, ..) if whole == self.variable => None,
            Op::Neg(a)
            | Op::Transpose(a)
            | Op::Trace(a)
            | Op::Diag(a)
            | Op::Vec(a)
            | Op::Entry(a, ..) => {
                self.require_constant(&op.children()[1..])?;
                let mut terms = self.split(a, depth)?;
                for term in &mut terms {
                    let factor = op.map(|child| if child == a { term.factor } else { child });
                    term.factor = self.arena.make(factor);
                }
                Some(terms)
            }
            Op::Sum(Series { var, from, to, body }) => {
                self.require_constant(&[from, to])?;
                self.series((var, from, to), body, depth)
            }
            Op::Power(base, exponent) => self.power(id, base, exponent, depth),
            Op::Symbol(..) | Op::Map(Function::Exp, _) | Op::Columns { .. } => {
                self.entry_by_entry(id, op, depth)
            }
            _ => None,
        }
    }

    fn require_constant(&mut self, ids: &[Id]) -> Option<()> {
        ids.iter().all(|&id| self.degrees.is_constant(self.arena, id)).then_some(())
    }

    fn product(
        &mut self,
        a: Id,
        b: Id,
        times: fn(&mut Arena, Id, Id) -> Id,
        depth: usize,
    ) -> Option<Vec<Term>> {
        let (left, right) = (self.split(a, depth)?, self.split(b, depth)?);
        if left.len() * right.len() > MAX_TERMS {
            return None;
        }
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
        let term = |(a, b): (&Term, &Term)| Term {
            binders: [a.binders.as_slice(), &b.binders].concat(),
            factor: times(self.arena, a.factor, b.factor),
            exponent: self.arena.add(a.exponent, b.exponent),
        };
        Some(pairs.map(term).collect())
    }

    fn power(&mut self, id: Id, base: Id, exponent: Id, depth: usize) -> Option<Vec<Term>> {
        let times = self.arena.as_integer(exponent).filter(|n| (2..=MAX_POWER).contains(n))?;
        if let Some(term) = self.exponential(id).filter(|_| self.is_positive(base)) {
            return Some(vec![term]);
        }
        let rest = self.arena.powi(base, times - 1);
        self.product(base, rest, Arena::mul, depth)
    }

    fn is_positive(&self, id: Id) -> bool {
        matches!(self.arena.op(id), Op::Map(Function::Exp, _) | Op::Add(..) | Op::Entry(..))
    }

    /// The binder is renamed, since terms of several sums may be multiplied.
    fn series(&mut self, (var, from, to): Binder, body: Id, depth: usize) -> Option<Vec<Term>> {
        let fresh = self.arena.fresh_var();
        let index = self.arena.var(fresh);
        let body = self.arena.substitute_var(body, var, index);
        let mut terms = self.split(body, depth)?;
        terms.iter_mut().for_each(|term| term.binders.push((fresh, from, to)));
        Some(terms)
    }

    /// A matrix whose entries have different exponents is a sum over its entries or columns.
    fn entry_by_entry(&mut self, id: Id, op: &Op, depth: usize) -> Option<Vec<Term>> {
        let arena = &mut *self.arena;
        let (shape, one) = (arena.shape(id), arena.integer(1));
        if let Op::Columns { var, count, body } = *op {
            let index = arena.var(var);
            let place = arena.unit_vector(count, index);
            let (body, last) =
                (formula!(arena, mul(body, transpose(place))), arena.size_value(count));
            return self.series((var, one, last), body, depth);
        }
        if shape.is_scalar() || !shape.is_column() {
            return None;
        }
        let var = arena.fresh_var();
        let index = arena.var(var);
        let entry = match *op {
            Op::Symbol(..) => arena.component(id, index),
            Op::Map(_, exponents) => formula!(arena, exp(component(exponents, index))),
            _ => return None,
        };
        let place = unit(arena, shape, index, one);
        let (body, last) = (arena.mul(entry, place), arena.size_value(shape.rows));
        self.series((var, one, last), body, depth)
    }
}
