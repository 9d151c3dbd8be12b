//! Unrolls an integrand's steps into a tape. The machine runs those that are constant.

use nalgebra::DMatrix;
use rustc_hash::FxHashMap;

use super::interval::Interval;
use super::tape::{Operation, Slot, Tape};
use crate::expr::{Function, Id, Integral, Op, Series, VarId};
use crate::numeric::ball::Ball;
use crate::numeric::fault::{Fault, Trouble};
use crate::numeric::machine::Machine;
use crate::numeric::point::Point;
use crate::numeric::program::Step;
use crate::numeric::scalar;

/// The most scalar operations of an integrand.
pub const MAX_OPERATIONS: usize = 20_000;
/// An inner integral is bounded on so many parts of its range.
const INNER_PARTS: u8 = 4;

type Slots = DMatrix<Slot>;

/// The integrand of `step`, with the values that the machine holds.
pub fn trace<B: Ball>(
    machine: &mut Machine<B>,
    step: &Step,
    integral: Integral,
    point: &Point,
) -> Result<Tape, Fault> {
    let (tape, varying, vars) = Default::default();
    let mut tracer = Tracer { machine, point, integral: step.node, tape, varying, vars };
    let variable = tracer.push(Operation::Variable);
    let result = tracer.body_at(step, integral.var, variable, integral.body)?;
    tracer.push(Operation::WholePower(result[0], 1));
    Ok(tracer.tape.pruned())
}

struct Tracer<'m, 'a, B: Ball> {
    machine: &'m mut Machine<'a, B>,
    point: &'m Point,
    integral: Id,
    tape: Tape,
    /// The steps that depend on the variable.
    varying: FxHashMap<Id, Slots>,
    /// The variables in force, the innermost last, and whether each is on the tape.
    vars: Vec<(VarId, bool)>,
}

impl<B: Ball> Tracer<'_, '_, B> {
    fn push(&mut self, operation: Operation) -> Slot {
        self.tape.operations.push(operation);
        self.tape.operations.len() - 1
    }

    fn number(&mut self, value: f64) -> Slot {
        self.push(Operation::Constant(Interval::point(value)))
    }

    fn is_zero(&self, slot: Slot) -> bool {
        self.tape.operations[slot] == Operation::Constant(Interval::ZERO)
    }

    fn add(&mut self, a: Slot, b: Slot) -> Slot {
        let other = [(a, b), (b, a)].into_iter().find(|it| self.is_zero(it.0));
        other.map_or_else(|| self.push(Operation::Add(a, b)), |it| it.1)
    }

    fn mul(&mut self, a: Slot, b: Slot) -> Slot {
        let product = if a == b { Operation::WholePower(a, 2) } else { Operation::Mul(a, b) };
        [a, b].into_iter().find(|&it| self.is_zero(it)).unwrap_or_else(|| self.push(product))
    }

    fn neg(&mut self, a: Slot) -> Slot {
        let minus_one = self.number(-1.0);
        self.mul(minus_one, a)
    }

    fn total(&mut self, terms: Vec<Slot>) -> Slot {
        terms.into_iter().reduce(|a, b| self.add(a, b)).unwrap_or_else(|| self.number(0.0))
    }

    fn unbounded(&self) -> Fault {
        Fault { trouble: Trouble::NoConvergence, node: self.integral }
    }

    fn operand(&mut self, id: Id) -> Result<Slots, Fault> {
        if let Some(slots) = self.varying.get(&id) {
            return Ok(slots.clone());
        }
        let ranges = self.machine.value(id)?.map(Interval::of);
        Ok(ranges.map(|range| self.push(Operation::Constant(range))))
    }

    /// An index or a limit, which must not depend on the variable.
    fn whole(&self, id: Id) -> Result<i64, Fault> {
        if self.varying.contains_key(&id) {
            return Err(self.unbounded());
        }
        let whole = scalar::whole(self.machine.value(id)?[0]);
        whole.map_err(|trouble| Fault { trouble, node: self.integral })
    }

    /// The body of a loop whose variable is on the tape.
    fn body_at(&mut self, step: &Step, var: VarId, at: Slot, body: Id) -> Result<Slots, Fault> {
        self.varying.insert(step.body[0], Slots::from_element(1, 1, at));
        self.body(step, (var, true), body)
    }

    /// The body of a loop whose variable is a whole number.
    fn term(&mut self, step: &Step, var: VarId, index: i64, body: Id) -> Result<Slots, Fault> {
        self.machine.bind(step, B::integer(index));
        self.body(step, (var, false), body)
    }

    fn body(&mut self, step: &Step, var: (VarId, bool), body: Id) -> Result<Slots, Fault> {
        let program = self.machine.program();
        self.vars.push(var);
        for &id in &step.body[1..] {
            let inner = &program.steps[id.index()];
            let is_on_tape = |free: &VarId| {
                self.vars.iter().rfind(|(var, _)| var == free).is_some_and(|&(_, varies)| varies)
            };
            if program.arena.free_vars(inner.node).iter().any(is_on_tape) {
                let slots = self.step(inner)?;
                self.varying.insert(id, slots);
            } else {
                self.machine.run(&[id], self.point);
            }
        }
        self.vars.pop();
        if self.tape.operations.len() > MAX_OPERATIONS {
            return Err(Fault { trouble: Trouble::LongIntegrand, node: self.integral });
        }
        self.operand(body)
    }

    fn step(&mut self, step: &Step) -> Result<Slots, Fault> {
        let (rows, cols) = self.machine.shape(step);
        if rows.max(cols).pow(2) * rows.min(cols) > MAX_OPERATIONS {
            return Err(Fault { trouble: Trouble::LongIntegrand, node: self.integral });
        }
        let scalar = |slot| Slots::from_element(1, 1, slot);
        Ok(match step.op {
            Op::Add(a, b) => self.operand(a)?.zip_map(&self.operand(b)?, |a, b| self.add(a, b)),
            Op::Hadamard(a, b) => {
                self.operand(a)?.zip_map(&self.operand(b)?, |a, b| self.mul(a, b))
            }
            Op::Neg(a) => self.operand(a)?.map(|a| self.neg(a)),
            Op::Scale(a, b) | Op::Kronecker(a, b) => {
                let (a, b) = (self.operand(a)?, self.operand(b)?);
                let (height, width) = b.shape();
                Slots::from_fn(rows, cols, |i, j| {
                    self.mul(a[(i / height, j / width)], b[(i % height, j % width)])
                })
            }
            Op::Mul(a, b) => {
                let (a, b) = (self.operand(a)?, self.operand(b)?);
                self.product(&a, &b)
            }
            Op::Inverse(a) => self.operand(a).map(|a| self.eliminate(a).0)?,
            Op::Det(a) => scalar(self.operand(a).map(|a| self.eliminate(a).1)?),
            Op::Transpose(a) => self.operand(a)?.transpose(),
            Op::Vec(a) => Slots::from_column_slice(rows, cols, self.operand(a)?.as_slice()),
            Op::Trace(a) => {
                let a = self.operand(a)?;
                scalar(self.total((0..a.nrows()).map(|i| a[(i, i)]).collect()))
            }
            Op::Diag(a) => {
                let (a, zero) = (self.operand(a)?, self.number(0.0));
                Slots::from_fn(rows, cols, |i, j| if i == j { a[i] } else { zero })
            }
            Op::Map(function, a) => self.operand(a)?.map(|a| self.map(function, a)),
            Op::Power(base, exponent) if rows == 1 => scalar(self.power(base, exponent)?),
            Op::Entry(a, row, col) => {
                let position = |whole: i64| usize::try_from(whole - 1).unwrap_or(usize::MAX);
                let at = (position(self.whole(row)?), position(self.whole(col)?));
                let outside = Fault { trouble: Trouble::BadIndex, node: step.node };
                scalar(*self.operand(a)?.get(at).ok_or(outside)?)
            }
            Op::Blocks(ref lines) => self.blocks(lines, Slots::zeros(rows, cols))?,
            Op::Columns { var, body, .. } => {
                let mut entries = Vec::new();
                for col in 1..=cols {
                    entries.extend(self.term(step, var, col as i64, body)?.iter());
                }
                Slots::from_vec(rows, cols, entries)
            }
            Op::Sum(series) | Op::Product(series) => self.series(step, series)?,
            Op::Integral(inner) => scalar(self.inner_integral(step, inner)?),
            _ => return Err(self.unbounded()),
        })
    }

    /// The logarithm of a density is taken apart, since the density itself may underflow.
    fn map(&mut self, function: Function, a: Slot) -> Slot {
        let is_exp =
            |slot: Slot| matches!(self.tape.operations[slot], Operation::Map(Function::Exp, _));
        match (function, self.tape.operations[a]) {
            (Function::Ln, Operation::Map(Function::Exp, exponent)) => exponent,
            (Function::Ln, Operation::Mul(a, b)) if is_exp(a) || is_exp(b) => {
                let (a, b) = (self.map(function, a), self.map(function, b));
                self.add(a, b)
            }
            _ => self.push(Operation::Map(function, a)),
        }
    }

    fn power(&mut self, base: Id, exponent: Id) -> Result<Slot, Fault> {
        if self.varying.contains_key(&exponent) {
            return self.exponential(base, exponent);
        }
        let (base, exponent) = (self.operand(base)?[0], self.machine.value(exponent)?[0]);
        Ok(match exponent.as_integer() {
            Some(whole) => {
                let base = if whole < 0 { self.push(Operation::Recip(base)) } else { base };
                self.push(Operation::WholePower(base, whole.unsigned_abs()))
            }
            None => self.push(Operation::RealPower(base, Interval::of(exponent))),
        })
    }

    /// A power whose exponent varies.
    fn exponential(&mut self, base: Id, exponent: Id) -> Result<Slot, Fault> {
        let (base, exponent) = (self.operand(base)?[0], self.operand(exponent)?[0]);
        let is_negative =
            matches!(self.tape.operations[base], Operation::Constant(it) if it.high < 0.0);
        let signs = self.signs(exponent, MAX_OPERATIONS.ilog2()).filter(|_| is_negative);
        let size = if signs.is_some() { self.neg(base) } else { base };
        let log = self.map(Function::Ln, size);
        let product = self.mul(log, exponent);
        let power = self.map(Function::Exp, product);
        let Some(signs) = signs else { return Ok(power) };
        let sign = self.push(Operation::Alternating(signs));
        Ok(self.mul(sign, power))
    }

    /// Minus one to a value that is whole, where the variable is even and where it is odd.
    fn signs(&self, slot: Slot, depth: u32) -> Option<[i8; 2]> {
        let signs = |slot| self.signs(slot, depth.checked_sub(1)?);
        let each = |a, b, join: fn(i8, i8) -> i8| {
            let (a, b) = (signs(a)?, signs(b)?);
            Some([join(a[0], b[0]), join(a[1], b[1])])
        };
        match self.tape.operations[slot] {
            Operation::Variable => Some([1, -1]),
            Operation::Constant(value) => {
                let whole = value.as_point().filter(|it| it.fract() == 0.0)?;
                Some([if whole % 2.0 == 0.0 { 1 } else { -1 }; 2])
            }
            Operation::Add(a, b) => each(a, b, |a, b| a * b),
            Operation::Mul(a, b) => each(a, b, i8::max),
            Operation::WholePower(a, 1..) => signs(a),
            _ => None,
        }
    }

    fn product(&mut self, a: &Slots, b: &Slots) -> Slots {
        Slots::from_fn(a.nrows(), b.ncols(), |i, j| {
            let terms = (0..a.ncols()).map(|k| self.mul(a[(i, k)], b[(k, j)])).collect();
            self.total(terms)
        })
    }

    /// The inverse and the determinant, without pivoting: no one order would suit a whole range.
    fn eliminate(&mut self, mut a: Slots) -> (Slots, Slot) {
        let n = a.nrows();
        let mut determinant = a[0];
        for k in 0..n {
            let pivot = a[(k, k)];
            determinant = if k == 0 { pivot } else { self.mul(determinant, pivot) };
            let scale = self.push(Operation::Recip(pivot));
            let others = || (0..n).filter(|&other| other != k);
            others().for_each(|j| a[(k, j)] = self.mul(a[(k, j)], scale));
            a[(k, k)] = scale;
            for i in others() {
                let factor = self.neg(a[(i, k)]);
                for j in 0..n {
                    let change = self.mul(factor, a[(k, j)]);
                    a[(i, j)] = if j == k { change } else { self.add(a[(i, j)], change) };
                }
            }
        }
        (a, determinant)
    }

    fn blocks(&mut self, lines: &[Vec<Id>], mut out: Slots) -> Result<Slots, Fault> {
        let mut top = 0;
        for line in lines {
            let (mut left, mut height) = (0, 0);
            for &id in line {
                let block = self.operand(id)?;
                out.view_mut((top, left), block.shape()).copy_from(&block);
                (left, height) = (left + block.ncols(), block.nrows());
            }
            top += height;
        }
        Ok(out)
    }

    fn series(&mut self, step: &Step, series: Series) -> Result<Slots, Fault> {
        let ((rows, cols), is_sum) = (self.machine.shape(step), matches!(step.op, Op::Sum(_)));
        let mut total = Slots::from_fn(rows, cols, |i, j| self.number((!is_sum && i == j).into()));
        for index in self.whole(series.from)?..=self.whole(series.to)? {
            let term = self.term(step, series.var, index, series.body)?;
            total = if is_sum {
                total.zip_map(&term, |a, b| self.add(a, b))
            } else {
                self.product(&total, &term)
            };
        }
        Ok(total)
    }

    /// An integral between finite limits is its length times a mean of its integrand.
    fn inner_integral(&mut self, step: &Step, inner: Integral) -> Result<Slot, Fault> {
        let (from, to) = inner.from.zip(inner.to).ok_or(self.unbounded())?;
        let (from, to) = (self.operand(from)?[0], self.operand(to)?[0]);
        let (back, share) = (self.neg(from), self.number(f64::from(INNER_PARTS).recip()));
        let length = self.add(to, back);
        let stride = self.mul(share, length);
        let mut parts = Vec::new();
        for part in (0..INNER_PARTS).map(f64::from) {
            let strides = self.push(Operation::Constant(Interval::new(part, part + 1.0)));
            let offset = self.mul(strides, stride);
            let at = self.add(from, offset);
            parts.push(self.body_at(step, inner.var, at, inner.body)?[0]);
        }
        let sum = self.total(parts);
        Ok(self.mul(stride, sum))
    }
}
