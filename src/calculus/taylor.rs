//! Laurent series in one small scalar, with expressions for coefficients.

use rustc_hash::FxHashMap;

use super::folding::{folded_at_zero, plus, times};
use super::formula::{formula, if_positive};
use super::guards::{
    NO_PASSAGE, NO_SERIES, if_defined, if_invertible, if_off_the_cut, if_smooth_under_binders,
};
use super::variable::{Variable, gradient};
use super::{Provided, Proviso, Rewritten};
use crate::expr::{Arena, Function, Id, Op, Rational, Routine, Shape, SymbolId};
use crate::obstacle::Obstacle;

/// The lengths of series that are tried in turn, since cancellation uses up terms.
pub const LENGTHS: [usize; 4] = [4, 7, 11, 16];
const MOST_NODES: usize = 60_000;
const HIGHEST_POWER: i64 = 64;

/// The coefficients from the power `low` on. Those of higher powers are not known.
#[derive(Clone, Debug)]
pub struct Series {
    pub low: i64,
    pub coefficients: Vec<Id>,
    shape: Shape,
}

impl Series {
    fn new(arena: &Arena, low: i64, mut coefficients: Vec<Id>, shape: Shape) -> Self {
        let zeros = coefficients.iter().take_while(|&&it| arena.is_zero(it)).count();
        coefficients.drain(..zeros);
        Self { low: low + zeros as i64, coefficients, shape }
    }

    /// The first power whose coefficient is not known.
    pub fn end(&self) -> i64 {
        self.low + self.coefficients.len() as i64
    }

    pub fn at(&self, arena: &mut Arena, power: i64) -> Id {
        let known = usize::try_from(power - self.low).ok().and_then(|at| self.coefficients.get(at));
        known.copied().unwrap_or_else(|| arena.zero(self.shape))
    }

    /// The sum of the coefficients of the powers below `end`.
    pub fn head(&self, arena: &mut Arena, end: i64) -> Id {
        (self.low..end).fold(arena.zero(self.shape), |sum, power| {
            let coefficient = self.at(arena, power);
            plus(arena, sum, coefficient)
        })
    }

    fn map(&self, arena: &mut Arena, shape: Shape, each: impl Fn(&mut Arena, Id) -> Id) -> Self {
        let coefficients = self.coefficients.iter().map(|&it| each(arena, it)).collect();
        Self::new(arena, self.low, coefficients, shape)
    }

    fn plus(&self, arena: &mut Arena, other: &Self) -> Self {
        let low = self.low.min(other.low);
        let sum = |power| {
            let (a, b) = (self.at(arena, power), other.at(arena, power));
            plus(arena, a, b)
        };
        let coefficients = (low..self.end().min(other.end())).map(sum).collect();
        Self::new(arena, low, coefficients, self.shape)
    }

    fn times(&self, arena: &mut Arena, other: &Self, shape: Shape) -> Self {
        let (a, b) = (&self.coefficients, &other.coefficients);
        let product = |k| convolved(arena, &a[..=k], &b[..=k], shape);
        let coefficients = (0..a.len().min(b.len())).map(product).collect();
        Self::new(arena, self.low + other.low, coefficients, shape)
    }

    fn inverse(&self, arena: &mut Arena) -> Rewritten<Self> {
        let (&first, rest) = self.coefficients.split_first().ok_or(VANISHES)?;
        let mut inverse = vec![arena.inverse(first)];
        for k in 1..=rest.len() {
            let sum = convolved(arena, &rest[..k], &inverse, self.shape);
            let product = times(arena, inverse[0], sum);
            inverse.push(arena.neg(product));
        }
        Ok(Self::new(arena, -self.low, inverse, self.shape))
    }
}

pub const VANISHES: &str = "it divides by something that vanishes to every order tried";

pub struct Expansion {
    small: SymbolId,
    /// The small scalar is positive.
    is_one_sided: bool,
    length: usize,
    /// Each is one where the series are right, and undefined elsewhere. A coefficient's being
    /// undefined would not do, since a power of the small scalar can shift it out of sight.
    guards: Vec<Id>,
    inverted: Vec<Id>,
    /// It failed for want of a leading coefficient, which a longer series may have.
    pub is_too_short: bool,
    done: FxHashMap<Id, Series>,
}

impl Expansion {
    pub fn new(small: SymbolId, is_one_sided: bool, length: usize) -> Self {
        Self {
            small,
            is_one_sided,
            length,
            guards: Vec::new(),
            inverted: Vec::new(),
            is_too_short: false,
            done: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, arena: &mut Arena, root: Id) -> Rewritten<Series> {
        for id in dependents(arena, root, self.small) {
            if arena.node_count() > MOST_NODES {
                return Err(Obstacle::limit(format!(
                    "its series is past the limit of {MOST_NODES} operations"
                )));
            }
            if !self.done.contains_key(&id) {
                let series = self.step(arena, id)?;
                self.done.insert(id, series);
            }
        }
        Ok(self.known(arena, root))
    }

    pub fn require(&mut self, guard: Id) {
        if !self.guards.contains(&guard) {
            self.guards.push(guard);
        }
    }

    /// The matrices among the leading coefficients. Whole kinds of them are singular.
    pub fn inverted(&self) -> &[Id] {
        &self.inverted
    }

    pub fn guards(&self) -> &[Id] {
        &self.guards
    }

    /// The leading coefficient, which must not be a zero in disguise.
    fn leading(&mut self, arena: &mut Arena, series: &Series) -> Rewritten<Id> {
        self.is_too_short = series.coefficients.is_empty();
        let leading = *series.coefficients.first().ok_or(VANISHES)?;
        self.require(if_invertible(arena, leading));
        self.inverted.extend((!arena.is_scalar(leading)).then_some(leading));
        Ok(leading)
    }

    fn inverse(&mut self, arena: &mut Arena, series: &Series) -> Rewritten<Series> {
        self.leading(arena, series)?;
        series.inverse(arena)
    }

    /// A logarithm or a root of a complex series is smooth only off the negative axis.
    fn require_branch(&mut self, arena: &mut Arena, series: &Series, leading: Id) {
        if series.shape.is_scalar() && series.coefficients.iter().any(|&it| arena.is_complex(it)) {
            self.require(if_off_the_cut(arena, leading));
        }
    }

    fn known(&self, arena: &mut Arena, id: Id) -> Series {
        self.done.get(&id).cloned().unwrap_or_else(|| self.monomial(arena, id, 0))
    }

    fn monomial(&self, arena: &mut Arena, coefficient: Id, power: i64) -> Series {
        let shape = arena.shape(coefficient);
        let mut coefficients = vec![arena.zero(shape); self.length];
        coefficients[0] = coefficient;
        Series::new(arena, power, coefficients, shape)
    }

    fn step(&mut self, arena: &mut Arena, id: Id) -> Rewritten<Series> {
        let (op, shape) = (arena.op(id).clone(), arena.shape(id));
        if op.binder().is_some() {
            return self.under_binder(arena, id);
        }
        let parts: Vec<Series> = op.children().iter().map(|&it| self.known(arena, it)).collect();
        match op {
            Op::Symbol(symbol, _) if symbol == self.small => {
                let one = arena.integer(1);
                Ok(self.monomial(arena, one, 1))
            }
            Op::Symbol(..) | Op::Delta(..) => Err("an index varies in it".into()),
            Op::Add(..) => Ok(parts[0].plus(arena, &parts[1])),
            Op::Neg(_) => Ok(parts[0].map(arena, shape, Arena::neg)),
            Op::Scale(..) | Op::Mul(..) => Ok(parts[0].times(arena, &parts[1], shape)),
            Op::Inverse(_) => self.inverse(arena, &parts[0]),
            Op::Power(_, exponent) if !self.done.contains_key(&exponent) => {
                self.power(arena, &parts[0], exponent)
            }
            Op::Power(..) if shape.is_scalar() => {
                let logarithm = self.function(arena, Function::Ln, &parts[0])?;
                let exponent = logarithm.times(arena, &parts[1], shape);
                self.function(arena, Function::Exp, &exponent)
            }
            Op::Map(function, _) if shape.is_scalar() => self.function(arena, function, &parts[0]),
            Op::Routine(Routine::Exp, _) if parts[0].low > 0 => {
                Ok(self.matrix_exp(arena, &parts[0]))
            }
            Op::Map(Function::Abs | Function::Sign, _) | Op::Routine(..) => Err(NO_SERIES.into()),
            _ => self.smooth(arena, &parts, |arena, values| {
                let mut values = values.iter().copied();
                arena.make(op.map(|child| values.next().unwrap_or(child)))
            }),
        }
    }

    fn power(&mut self, arena: &mut Arena, base: &Series, exponent: Id) -> Rewritten<Series> {
        if let Some(whole) = arena.as_integer(exponent).filter(|it| it.abs() <= HIGHEST_POWER) {
            let base = if whole < 0 { self.inverse(arena, base)? } else { base.clone() };
            let one = arena.identity(base.shape.rows);
            let one = self.monomial(arena, one, 0);
            return Ok((0..whole.abs()).fold(one, |power, _| power.times(arena, &base, base.shape)));
        }
        let low = arena.integer(base.low);
        let low = times(arena, low, exponent);
        let low = arena.as_integer(low).filter(|&it| it == 0 || self.is_one_sided);
        let low = low.filter(|_| !base.coefficients.is_empty()).ok_or(NO_SERIES)?;
        let leading = self.leading(arena, base)?;
        self.require_branch(arena, base, leading);
        let regular = [Series { low: 0, ..base.clone() }];
        let power = self.smooth(arena, &regular, |arena, it| arena.power(it[0], exponent))?;
        Ok(Series { low: power.low + low, ..power })
    }

    fn function(
        &mut self,
        arena: &mut Arena,
        function: Function,
        of: &Series,
    ) -> Rewritten<Series> {
        let leading = of.coefficients.first().copied();
        match (function, leading) {
            (Function::Abs | Function::Sign, Some(leading))
                if (self.is_one_sided || of.low % 2 == 0) && !arena.is_complex(leading) =>
            {
                self.leading(arena, of)?;
                let sign = formula!(arena, div(leading, abs(leading)));
                let sign = self.monomial(arena, sign, 0);
                Ok(if function == Function::Abs { sign.times(arena, of, of.shape) } else { sign })
            }
            (Function::Abs | Function::Sign, _) => Err(NO_SERIES.into()),
            (Function::Ln, _) if of.low != 0 => Err(NO_SERIES.into()),
            (Function::Exp, Some(leading)) if of.low < 0 && self.is_one_sided => {
                let decay = arena.neg(leading);
                self.require(if_positive(arena, decay));
                Ok(Series { low: self.length as i64, coefficients: Vec::new(), shape: of.shape })
            }
            (Function::Atan, Some(_)) if of.low < 0 => {
                let (sign, inverse) =
                    (self.function(arena, Function::Sign, of)?, self.inverse(arena, of)?);
                let right_angle = formula!(arena, half(pi()));
                let turned = sign.map(arena, of.shape, |arena, it| times(arena, right_angle, it));
                let rest =
                    self.function(arena, function, &inverse)?.map(arena, of.shape, Arena::neg);
                Ok(turned.plus(arena, &rest))
            }
            _ => {
                let centre = of.at(arena, 0);
                if function == Function::Ln {
                    self.require_branch(arena, of, centre);
                } else if function == Function::Atan {
                    let critical = formula!(arena, add(1, square(centre)));
                    self.require_branch(arena, of, critical);
                }
                self.smooth(arena, std::slice::from_ref(of), |arena, it| arena.map(function, it[0]))
            }
        }
    }

    fn matrix_exp(&self, arena: &mut Arena, small: &Series) -> Series {
        let one = arena.identity(small.shape.rows);
        let mut term = self.monomial(arena, one, 0);
        (1..self.length as u64).fold(term.clone(), |sum, k| {
            let share = arena.fraction(1, k);
            let next = term.times(arena, small, small.shape);
            term = next.map(arena, small.shape, |arena, it| times(arena, share, it));
            sum.plus(arena, &term)
        })
    }

    /// Of a smooth function of series without poles.
    fn smooth(
        &mut self,
        arena: &mut Arena,
        parts: &[Series],
        function: impl FnOnce(&mut Arena, &[Id]) -> Id,
    ) -> Rewritten<Series> {
        let end = parts.iter().map(Series::end).fold(self.length as i64, i64::min);
        if parts.iter().any(|part| part.low < 0) || end <= 0 {
            return Err(NO_SERIES.into());
        }
        let small = arena.value_of(self.small);
        let polynomial = |part: &Series| {
            (0..end).rev().fold(arena.zero(part.shape), |higher, power| {
                let (raised, own) = (times(arena, small, higher), part.at(arena, power));
                arena.add(own, raised)
            })
        };
        let values: Vec<Id> = parts.iter().map(polynomial).collect();
        let value = function(arena, &values);
        let is_partial = matches!(
            arena.op(value),
            Op::Power(..) | Op::Map(Function::Ln | Function::LnGamma | Function::Polygamma(_), _)
        );
        let series = self.by_derivatives(arena, value, end, folded_at_zero)?;
        if is_partial {
            let centre = series.at(arena, 0);
            self.require(if_defined(arena, centre));
        }
        Ok(series)
    }

    /// A limit passes into a finite sum or a proper integral of something smooth, and no further.
    fn under_binder(&mut self, arena: &mut Arena, id: Id) -> Rewritten<Series> {
        for guard in if_smooth_under_binders(arena, id, self.small)? {
            self.require(guard);
        }
        let series =
            self.by_derivatives(arena, id, self.length as i64, |arena, value, small| {
                let zero = arena.integer(0);
                arena.substitute_symbol(value, small, zero)
            })?;
        let is_pole = |id| matches!(*arena.op(id), Op::Inverse(of) if arena.is_zero(of));
        if arena.reachable(&series.coefficients).into_iter().any(is_pole) {
            return Err(NO_PASSAGE.into());
        }
        for &coefficient in &series.coefficients {
            self.require(if_defined(arena, coefficient));
        }
        Ok(series)
    }

    fn by_derivatives(
        &self,
        arena: &mut Arena,
        mut value: Id,
        end: i64,
        at_zero: fn(&mut Arena, Id, SymbolId) -> Id,
    ) -> Rewritten<Series> {
        let (shape, mut share, mut coefficients) = (arena.shape(value), Rational::ONE, Vec::new());
        for order in 0..end {
            if order > 0 {
                value = gradient(arena, value, &Variable::whole(self.small))?;
                share /= Rational::from(order);
            }
            let (share, rate) = (arena.number(share.clone()), at_zero(arena, value, self.small));
            coefficients.push(times(arena, share, rate));
            if arena.node_count() > MOST_NODES {
                break;
            }
        }
        Ok(Series::new(arena, 0, coefficients, shape))
    }

    /// A value that was taken from its series.
    pub fn provide(&self, value: Id) -> Provided {
        Provided::new(value, self.guards.iter().copied().map(Proviso::Tested))
    }
}

/// The nodes that depend on the symbol, children first, but none from within a binder.
fn dependents(arena: &Arena, root: Id, symbol: SymbolId) -> Vec<Id> {
    let mut depends = vec![false; root.index() + 1];
    let nodes = arena.reachable(&[root]);
    for &id in &nodes {
        let op = arena.op(id);
        depends[id.index()] = matches!(op, Op::Symbol(own, _) if *own == symbol)
            || op.children().iter().any(|child| depends[child.index()]);
    }
    let mut is_wanted = vec![false; root.index() + 1];
    is_wanted[root.index()] = true;
    for &id in nodes.iter().rev() {
        if is_wanted[id.index()] && arena.op(id).binder().is_none() {
            arena.op(id).children().iter().for_each(|child| is_wanted[child.index()] = true);
        }
    }
    nodes.into_iter().filter(|id| depends[id.index()] && is_wanted[id.index()]).collect()
}

fn convolved(arena: &mut Arena, a: &[Id], b: &[Id], shape: Shape) -> Id {
    a.iter().zip(b.iter().rev()).fold(arena.zero(shape), |sum, (&a, &b)| {
        let product = times(arena, a, b);
        plus(arena, sum, product)
    })
}
