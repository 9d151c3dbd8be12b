//! The one evaluator: it runs a program at a point, in balls of any precision.

use nalgebra::DMatrix;

use super::ball::Ball;
use super::fault::{Fault, Trouble};
use super::linear::{self, reshape};
use super::operation::{Meter, Operands};
use super::point::Point;
use super::program::{Phase, Program, Step};
use super::{quadrature, scalar};
use crate::expr::{Id, Integral, Op, Series};

/// The most arithmetic steps in one evaluation of both sides; a term of a sum takes about twenty.
pub const MAX_STEPS: u64 = 16_000_000;
/// The same, weighted by the cost of the precision.
const MAX_WEIGHTED_STEPS: u64 = 15 * MAX_STEPS;
/// What it costs to start a step, in multiplications.
const STEP_OVERHEAD: u64 = 4;

/// Holds a value for each step, and reuses the memory from trial to trial.
pub struct Machine<'a, B: Ball> {
    program: &'a Program<'a>,
    values: Vec<DMatrix<B>>,
    faults: Vec<Option<Fault>>,
    dims: Vec<usize>,
    meter: Meter<B>,
    /// The depth of the steps that run once.
    constant_depth: i64,
    /// While this is false, no step has a fault, and none is looked for.
    has_faults: bool,
    has_constant_faults: bool,
}

impl<'a, B: Ball> Machine<'a, B> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let meter = Meter::new(MAX_STEPS.min(MAX_WEIGHTED_STEPS / B::COST));
        let (values, faults, dims) = Default::default();
        Self {
            program,
            values,
            faults,
            dims,
            meter,
            constant_depth: 0,
            has_faults: false,
            has_constant_faults: false,
        }
    }

    pub fn evaluate(&mut self, point: &Point) {
        let program = self.program;
        self.dims.clear();
        self.dims.extend(program.dims.iter().map(|&dim| point.dim(program.arena, dim) as usize));
        self.meter.steps = 0;
        if self.values.is_empty() {
            let blank = |step: &Step| DMatrix::from_element(step.is_scalar().into(), 1, B::ZERO);
            self.values = program.steps.iter().map(blank).collect();
            self.faults.resize(program.steps.len(), None);
            self.run(&program.phases[Phase::Once as usize], point);
            (self.constant_depth, self.has_constant_faults) = (self.meter.depth, self.has_faults);
        }
        if self.has_faults && !self.has_constant_faults {
            self.faults.fill(None);
            self.has_faults = false;
        }
        self.meter.depth = self.constant_depth;
        self.run(&program.phases[Phase::EachTrial as usize], point);
        self.move_to(point);
    }

    /// Evaluates at a point that differs from the last only in the `wrt` symbols.
    pub fn move_to(&mut self, point: &Point) {
        self.run(&self.program.phases[Phase::EachPoint as usize], point);
    }

    /// The value of the program's `index`th root.
    pub fn result(&self, index: usize) -> Result<&DMatrix<B>, Fault> {
        self.value(self.program.results[index])
    }

    /// The value that a step last had.
    pub fn value(&self, step: Id) -> Result<&DMatrix<B>, Fault> {
        self.faults[step.index()].map_or(Ok(&self.values[step.index()]), Err)
    }

    pub(super) fn program(&self) -> &'a Program<'a> {
        self.program
    }

    pub(super) fn shape(&self, step: &Step) -> (usize, usize) {
        (self.dims[step.rows], self.dims[step.cols])
    }

    /// Sets the variable of a loop.
    #[inline]
    pub(super) fn bind(&mut self, step: &Step, value: B) {
        self.values[step.body[0].index()][0] = value;
    }

    /// What the last evaluation cost, in operations on `f64` balls.
    pub fn cost(&self) -> u64 {
        self.meter.steps.min(self.meter.limit) * B::COST
    }

    /// See [`Meter::depth`].
    pub fn depth(&self) -> i64 {
        self.meter.depth
    }

    pub(super) fn run(&mut self, steps: &[Id], point: &Point) {
        let program = self.program;
        for &id in steps {
            let step = &program.steps[id.index()];
            if self.has_faults {
                let faults = step.operands.iter().map(|operand| self.faults[operand.index()]);
                self.faults[id.index()] = faults.fold(None, Fault::worse);
                if self.faults[id.index()].is_some() {
                    continue;
                }
            }
            if let Err(fault) = self.execute(id, step, point) {
                (self.faults[id.index()], self.has_faults) = (Some(fault), true);
            }
        }
    }

    #[inline]
    fn execute(&mut self, id: Id, step: &Step, point: &Point) -> Result<(), Fault> {
        let here = |trouble| Fault { trouble, node: step.node };
        let (values, rest) = self.values.split_at_mut(id.index());
        let out = &mut rest[0];
        if !step.is_scalar() {
            let (rows, cols) = (self.dims[step.rows], self.dims[step.cols]);
            self.meter.charge((rows * cols) as u64).map_err(here)?;
            reshape(out, rows, cols);
        }
        // The limit is looked at by every step that could be slow.
        self.meter.steps += STEP_OVERHEAD;
        if !step.body.is_empty() {
            return self.execute_loop(id, step, point);
        }
        let operands = Operands { arena: self.program.arena, values, point };
        operands.compute(&step.op, out, &mut self.meter).map_err(here)
    }

    #[inline(never)]
    fn execute_loop(&mut self, id: Id, step: &Step, point: &Point) -> Result<(), Fault> {
        let mut out = std::mem::take(&mut self.values[id.index()]);
        let outcome = match step.op {
            Op::Columns { body, .. } => self.columns(step, body, &mut out, point),
            Op::Sum(series) | Op::Product(series) => self.series(step, series, &mut out, point),
            Op::Integral(integral) => self.integral(step, integral, point).map(|x| out[0] = x),
            _ => Ok(()),
        };
        self.values[id.index()] = out;
        outcome
    }

    /// Runs a loop's body with its variable at `value`.
    #[inline]
    pub(super) fn iterate(
        &mut self,
        step: &Step,
        body: Id,
        value: B,
        point: &Point,
    ) -> Result<(), Fault> {
        let cost = STEP_OVERHEAD + (self.dims[step.rows] * self.dims[step.cols]) as u64;
        let cost = if matches!(step.op, Op::Columns { .. }) { STEP_OVERHEAD } else { cost };
        self.meter.charge(cost).map_err(|trouble| Fault { trouble, node: step.node })?;
        self.bind(step, value);
        self.run(&step.body[1..], point);
        self.faults[body.index()].map_or(Ok(()), Err)
    }

    fn columns(
        &mut self,
        step: &Step,
        body: Id,
        out: &mut DMatrix<B>,
        point: &Point,
    ) -> Result<(), Fault> {
        let rows = out.nrows();
        for col in 0..out.ncols() {
            self.iterate(step, body, B::integer(col as i64 + 1), point)?;
            let column = self.values[body.index()].as_slice();
            out.as_mut_slice()[col * rows..][..rows].copy_from_slice(column);
        }
        Ok(())
    }

    fn series(
        &mut self,
        step: &Step,
        series: Series,
        out: &mut DMatrix<B>,
        point: &Point,
    ) -> Result<(), Fault> {
        let here = |trouble| Fault { trouble, node: step.node };
        let limit = |id: Id| scalar::whole(self.values[id.index()][0]).map_err(here);
        let (from, to) = (limit(series.from)?, limit(series.to)?);
        if to - from > MAX_STEPS as i64 {
            return Err(here(Trouble::TooMuchWork));
        }
        let is_sum = matches!(step.op, Op::Sum(_));
        if is_sum {
            out.as_mut_slice().fill(B::ZERO)
        } else {
            linear::set_identity(out)
        }
        for index in from..=to {
            self.iterate(step, series.body, B::integer(index), point)?;
            let term = &self.values[series.body.index()];
            if is_sum {
                for (total, &entry) in out.as_mut_slice().iter_mut().zip(term.as_slice()) {
                    *total = self.meter.add(*total, entry);
                }
            } else if out.len() == 1 {
                out[0] = out[0] * term[0];
            } else {
                self.meter.charge((out.len() * out.nrows()) as u64).map_err(here)?;
                *out = linear::product(out, term);
            }
        }
        Ok(())
    }

    /// Charges for work that is done beside the steps.
    pub(super) fn charge(&mut self, steps: u64) -> Result<(), Trouble> {
        self.meter.charge(steps)
    }

    fn integral(&mut self, step: &Step, integral: Integral, point: &Point) -> Result<B, Fault> {
        let depth = self.meter.depth;
        let value = quadrature::integrate(self, step, integral, point);
        // Far out in its tails, any integrand mixes scales.
        self.meter.depth = depth;
        value
    }
}
